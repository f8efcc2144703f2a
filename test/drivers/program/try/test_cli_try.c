/* flag try: variants that are right, and files that do not build. */
#include "support/program/listed.h"
#include "support/program/workbench.h"

TEST(a_right_variant_is_timed_beside_the_built_in_ones)
{
    write_variant("chol", CHOL_UPDATES);
    const cli_result result = try_variant(0, "--op chol -n 40 --nb 8,16");
    assert_contains(result.messages, "v passes all");
    assert_null(strstr(result.messages, "warning"));
    assert_string_equal(column_of(result.json, "variant"),
                        "v v " CHOL_VARIANTS(TWICE, SKIP_VARIANT) "default");
    assert_contains(column_of(result.json, "nb"), "8 16 8 16 8 16 8 16 -");

    const json_t *own = json_array_get(result.json, 0),
                 *last = json_array_get(result.json, json_array_size(result.json) - 1);
    assert_that(!truth_of(own, "builtin") && truth_of(last, "builtin"));
    assert_that(truth_of(own, "passed") && is_null(own, "fault"));
    assert_that(number_of(own, "seconds") > 0 && number_of(own, "residual") > 0);
    assert_string_equal(text_of(own, "device"), FLAG_Get_info(FLAG_INFO_DEVICE));
}

TEST(an_unblocked_variant_may_run_backward)
{
    write_variant(
        "trinv --unblocked --direction backward",
        "FLAG_Invert(FLAG_NO_CONJUGATE, alpha11);"
        "FLAG_Trmv(FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG, A22, a21);"
        "FLAG_Scal(alpha11, a21); FLAG_Scal(FLAG_MINUS_ONE, a21);");
    const json_t *rows = try_variant(0, "--op trinv -n 20 --type c --diag imp2").json;
    assert_string_equal(column_of(rows, "variant"),
                        "v unb_var1 unb_var2 unb_var3 unb_var4 default");
    assert_string_equal(column_of(rows, "type"), "c c c c c c");
    assert_string_equal(text_of(json_array_get(rows, 0), "diag"), "imp2");
}

TEST(what_a_variant_prints_stays_out_of_the_results)
{
    write_variant("ttmm", "if (FLAG_Obj_length(A) == 1) puts(\"chatter\");"
                          "FLAG_Herk(FLAG_LOWER_TRIANGULAR, FLAG_CONJ_TRANSPOSE, FLAG_ONE, A10, "
                          "FLAG_ONE, A00);"
                          "FLAG_Trmm(FLAG_LEFT, FLAG_LOWER_TRIANGULAR, FLAG_CONJ_TRANSPOSE, "
                          "FLAG_NONUNIT_DIAG, FLAG_ONE, A11, A10);"
                          "FLAG_Ttmm_diag(A11);");
    const cli_result result = cli(0, "flag try v.c --op ttmm -n 1 --csv");
    assert_contains(result.messages, "chatter");
    assert_null(strstr(result.output, "chatter"));
    assert_that(strstr(result.output, "op,variant,diag,type,") == result.output);
    assert_contains(result.output, "\nttmm,v,device,d,lower,1,1,");
}

TEST(the_papers_style_passes_with_a_warning)
{
    write_variant("chol", CHOL_UPDATES);
    edit_variant("FLAG_Error v(FLAG_Obj A, FLAG_Dim nb)", "int v(FLAG_Obj A, int nb)");
    edit_variant("FLAG_Status()", "FLAG_SUCCESS");
    assert_contains(try_variant(0, "--op chol -n 8").messages, "v returns 0 and not 100");
}

static void write_flame_variant(const char *block_size)
{
    require_program("cc");
    scratch_file(
        "v.c",
        scratch_text(
            "#include \"FLAME.h\"\n"
            "FLA_Error leaf(FLA_Obj A);\n"
            "FLA_Error v(FLA_Obj A, %s nb) {\n"
            "  FLA_Obj A11, A12, A21, A22;\n"
            "  if (FLA_Obj_length(A) == 0) return FLA_SUCCESS;\n"
            "  dim_t b = min(FLA_Obj_length(A), (dim_t)nb);\n"
            "  FLA_Part_2x2(A, &A11, &A12, &A21, &A22, b, b, FLA_TL);\n"
            "  FLA_Error code = leaf(A11);\n"
            "  if (code != FLA_SUCCESS) return code;\n"
            "  FLA_Trsm(FLA_RIGHT, FLA_LOWER_TRIANGULAR, FLA_CONJ_TRANSPOSE, FLA_NONUNIT_DIAG,\n"
            "           FLA_ONE, A11, A21);\n"
            "  FLA_Herk(FLA_LOWER_TRIANGULAR, FLA_NO_TRANSPOSE, FLA_MINUS_ONE, A21, FLA_ONE, "
            "A22);\n"
            "  code = v(A22, nb);\n"
            "  return code == FLA_SUCCESS ? code : code + (int)b;\n"
            "}\n",
            block_size));
    scratch_file("leaf.c", "#include \"FLAME.h\"\n"
                           "FLA_Error leaf(FLA_Obj A) {\n"
                           "  return FLA_Chol_unb_external(FLA_LOWER_TRIANGULAR, A);\n"
                           "}\n");
}

TEST(flame_code_keeps_libflames_return_convention)
{
    write_flame_variant("dim_t");
    assert_null(strstr(try_variant(0, "leaf.c --op chol -n 8").messages, "warning"));
    assert_contains(try_variant(2, "--op chol").messages, "name those files after it");
    assert_null(strstr(cli(0, "flag try leaf.c --op chol -n 8").messages, "warning"));

    write_flame_variant("int");
    edit_variant("code + (int)b", "code");
    assert_contains(try_variant(0, "leaf.c --op chol -n 8").messages, "v returns 1 and not 3");
    edit_variant("return FLA_SUCCESS", "return 0");
    assert_contains(text_of(try_faulty_variant("leaf.c --op chol", "wrong_status", 0), "message"),
                    "It returns 0, not FLA_SUCCESS");
}

TEST(files_that_do_not_build_are_explained)
{
    write_variant("chol", "FLAG_Chol_diag(A99);");
    const char *messages = try_variant(2, "--op chol").messages;
    assert_contains(messages, "A99");
    assert_contains(messages, "v.c does not compile");

    write_variant("chol", "");
    edit_variant("FLAG_Dim nb", "double nb");
    messages = try_variant(2, "--op chol").messages;
    assert_contains(messages, "wrong signature");
    assert_contains(messages, "FLAG_Error v(FLAG_Obj A, FLAG_Dim nb)");

    edit_variant(" v(", " other(");
    assert_contains(try_variant(2, "--op chol").messages, "defines no function v, only other");
}

TEST(the_librarys_function_never_stands_in_for_the_users)
{
    write_variant("chol", "");
    assert_refused("cp v.c FLAG_Chol_blk_var3.c; flag try FLAG_Chol_blk_var3.c --op chol",
                   "defines no function FLAG_Chol_blk_var3");
    edit_variant(" v(", " FLAG_Chol_blk_var3(");
    const cli_result own = cli(1, "cp v.c FLAG_Chol_blk_var3.c; flag try FLAG*.c --op chol");
    assert_contains(own.messages, "still to be written");
}

TEST(the_compiler_comes_from_cc_and_no_shell_sees_a_path)
{
    write_variant("chol", "");
    edit_variant("#include", "#ifndef GIVEN\n#error\n#endif\n#include");
    cli(0, "mkdir 'a \"b;$(touch c)' && mv v.c a*");
    assert_contains(cli(1, "CC='cc -DGIVEN' flag try a*/v.c --op chol").messages, "v fails at");
    assert_null(file_text(scratch_path("c")));
    assert_refused("CC=absent-cc flag try a*/v.c --op chol", "cannot run the compiler absent-cc");
}

TEST(an_installed_program_takes_the_installed_headers)
{
    write_variant("chol", "INSTALLED;");
    must_run("cp -R include '%s'", scratch_path(""));
    cli(0, "mkdir bin && cp '%s' bin && ln -s '%s' lib", build_path("bin/flag"), build_path("lib"));
    cli(0, "echo '#define INSTALLED %s' >>include/flag.h", CHOL_UPDATES);
    assert_contains(cli(0, "bin/flag try v.c --op chol -n 8").output, "blk_var3");
}

TEST(bad_usage_is_refused)
{
    write_variant("chol", CHOL_UPDATES);
    assert_refused("flag try v.c", "--op chol");
    assert_refused("flag try v.c --op spdinv", "takes no variant of yours");
    assert_refused("flag try absent.c --op chol", "cannot read absent.c");
    assert_refused("mkdir folder.c; flag try folder.c --op chol", "not a plain file");
    assert_refused("flag try v.cpp --op chol", "must end in .c");
    assert_refused("flag try my-v.c --op chol", "is not a C name");
    assert_refused("flag try v.c --op chol --nb 0", "--nb");
    assert_refused("flag try v.c --op chol --type q", "--type");
    assert_refused("flag try v.c --op chol --timeout 0", "--timeout");
    assert_refused("TMPDIR=absent flag try v.c --op chol", "cannot make a temporary folder");
    assert_refused("flag try v.c --op chol -n 9000000 --json", "are free");
    assert_refused("CUDA_VISIBLE_DEVICES=-1 flag try v.c --op chol --backend cuda --json",
                   "cannot start the cuda backend");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(a_right_variant_is_timed_beside_the_built_in_ones),
        library_test(an_unblocked_variant_may_run_backward),
        library_test(what_a_variant_prints_stays_out_of_the_results),
        library_test(the_papers_style_passes_with_a_warning),
        library_test(flame_code_keeps_libflames_return_convention),
        library_test(files_that_do_not_build_are_explained),
        library_test(the_librarys_function_never_stands_in_for_the_users),
        library_test(the_compiler_comes_from_cc_and_no_shell_sees_a_path),
        library_test(an_installed_program_takes_the_installed_headers),
        library_test(bad_usage_is_refused),
    };
    return RUN_TESTS(tests, argc, argv);
}
