/* On the workbench: the reductions, their back-transformations, eig-gest, and beside them the
   indefinite factorizations, the triangular equations and sequences of rotations. */
#include "support/program/listed.h"
#include "support/program/workbench.h"

#define SUBJECT(name, LIST, sizes, problems)                                                       \
    {                                                                                              \
        name, "default" NAMES_OF(LIST), sizes,                                                     \
            (problems) * (BLOCKED_COUNT(LIST) + UNBLOCKED_COUNT(LIST) + 1)                         \
    }

static const struct {
    const char *name, *variants, *sizes;
    size_t rows;
} subjects[] = {
    SUBJECT("tridiag", TRIDIAG_VARIANTS, "-n 0,1,2,13 --uplo all", 8),
    SUBJECT("bidiag", BIDIAG_VARIANTS, "-m 13,17 -n 0,1,13", 6),
    SUBJECT("hermitian-to-band", HERMITIAN_TO_BAND_VARIANTS, "-n 0,2,19 -k 1,3 --uplo all", 12),
    SUBJECT("general-to-band", GENERAL_TO_BAND_VARIANTS, "-m 23 -n 0,2,19 -k 1,3", 6),
    SUBJECT("to-band-apply-q", TO_BAND_APPLY_Q_VARIANTS, "-m 0,2,19 -n 5 -k 1,3", 6),
    SUBJECT("chase-apply-q", CHASE_APPLY_Q_VARIANTS, "-m 0,2,19 -n 5 -k 1,3", 6),
    SUBJECT("chase-apply-qh", CHASE_APPLY_QH_VARIANTS, "-m 0,2,19 -n 5 -k 1,3", 6),
    SUBJECT("chase-form-q", CHASE_FORM_Q_VARIANTS, "-m 19 -n 0,5,19 -k 1,3", 6),
    SUBJECT("eig-gest", EIG_GEST_VARIANTS, "-n 0,1,13 --uplo all", 6),
    SUBJECT("eig-gest-noinv", EIG_GEST_NOINV_VARIANTS, "-n 0,1,13 --uplo all", 6),
    SUBJECT("hess", HESS_VARIANTS, "-n 0,1,2,13", 4),
    SUBJECT("ldl", LDL_VARIANTS, "-n 0,1,2,13 --uplo all", 8),
    SUBJECT("ldl-sym", LDL_SYM_VARIANTS, "-n 0,13 --uplo all", 4),
    SUBJECT("ldl-rook", LDL_ROOK_VARIANTS, "-n 0,13 --uplo all", 4),
    SUBJECT("sylv", SYLV_VARIANTS, "-m 0,1,13 -n 1,10", 6),
    SUBJECT("lyap", LYAP_VARIANTS, "-n 0,1,13", 3),
    SUBJECT("apply-g", APPLY_G_VARIANTS, "-m 0,1,19 -n 5 -k 1,6", 6)};

TEST(every_variant_is_listed_and_passes_in_all_types)
{
    for (size_t k = 0; k < COUNT(subjects); k++) {
        const char *name = subjects[k].name;
        describe_case("%s", name);
        assert_string_equal(column_of(cli(0, "flag list %s --json", name).json, "variant"),
                            subjects[k].variants);
        const char *variants =
            scratch_text("--variant $(echo %s | tr ' ' ,)", subjects[k].variants);
        passed_rows(
            cli(0, "flag run %s %s %s --nb 4 --type all --json", name, variants, subjects[k].sizes)
                .json,
            4 * subjects[k].rows);
        cli(0, "flag run %s %s --batch 3 -n 9 --nb 4 --type z", name, variants);
    }
}

TEST(a_driver_takes_a_narrow_band_by_default)
{
    const json_t *rows =
        cli(0, "'%s' -n 3,20,130 --json", build_path("drivers/hermitian_to_band_var2")).json;
    assert_string_equal(column_of(passed_rows(rows, 3), "k"), "1 5 32");
}

TEST(the_steps_after_a_factorization_pass)
{
    static const char *const steps[] = {"solve-ldl -k 3", "hess-apply-q -m 17",
                                        "hess-form-q -m 17"};
    for (size_t k = 0; k < COUNT(steps); k++) {
        passed_rows(cli(0, "flag run %s -n 0,1,13 --type all --json", steps[k]).json, 12);
        passed_rows(cli(0, "flag run %s -n 9 --batch 3 --type c --json", steps[k]).json, 1);
    }
}

TEST(a_skeleton_without_its_updates_fails)
{
    for (size_t k = 0; k < COUNT(subjects); k++) {
        describe_case("%s", subjects[k].name);
        write_variant(subjects[k].name, "");
        const json_t *rows = try_variant(1, scratch_text("--op %s", subjects[k].name)).json;
        assert_string_equal(column_of(rows, "fault"), "wrong_result");
    }
}

TEST(a_filled_in_one_passes_until_it_slips)
{
    write_variant("tridiag", "FLAG_Tridiag_panel(ABR, t1);");
    edit_variant("#include", "#include <flag/reduce.h>\n#include");
    try_variant(0, "--op tridiag -n 9");
    edit_variant("/* The updates", "FLAG_Scal(FLAG_Scalar(1 + 1e-10), t1); /* The updates");
    try_faulty_variant("--op tridiag", "wrong_result", 3);

    write_variant("chase-apply-qh", "FLAG_Obj HB1;"
                                    "FLAG_Merge_2x1(H11, H21, &HB1);"
                                    "FLAG_Chase_apply_sweeps(FLAG_CONJ_TRANSPOSE, HB1, "
                                    "FLAG_Obj_length(v), BB);");
    edit_variant("#include", "#include <flag/reduced_q.h>\n#include");
    try_variant(0, "--op chase-apply-qh -n 9");
    try_variant(1, "--op chase-apply-q");
}

/* These results are not unique, so the residual alone judges them. */
TEST(one_wrong_element_of_a_reduction_fails)
{
    static const struct {
        const char *name, *operands, *call;
    } cases[] = {{"tridiag", "FLAG_Obj t", "FLAG_Tridiag_unb_var1(A, t)"},
                 {"bidiag", "FLAG_Obj u, FLAG_Obj t", "FLAG_Bidiag(A, u, t)"},
                 {"hess", "FLAG_Obj t", "FLAG_Hess(A, t)"},
                 {"hermitian-to-band", "FLAG_Obj t", "FLAG_Hermitian_to_band_var1(A, K, t)"},
                 {"general-to-band", "FLAG_Obj u, FLAG_Obj t", "FLAG_General_to_band(A, K, u, t)"}};
    static const char *const places[] = {"A, 4, 4", "A, 8, 0", "t, 1, 0"};
    require_program("cc");
    for (size_t k = 0; k < COUNT(cases); k++)
        for (size_t p = 0; p < COUNT(places); p++) {
            describe_case("%s, %s", cases[k].name, places[p]);
            scratch_file("v.c",
                         scratch_text("#include <flag.h>\n#include <flag/hess.h>\n"
                                      "#define N FLAG_Obj_width(A)\n"
                                      "#define K (N > 0 ? N - FLAG_Obj_length(t) : 1)\n"
                                      "FLAG_Error v(FLAG_Obj A, %s) { %s; if (N == 9)\n"
                                      "FLAG_Scal(FLAG_Scalar(1 + 1e-8), FLAG_Obj_view(%s, 1, 1));\n"
                                      "return FLAG_Status(); }\n",
                                      cases[k].operands, cases[k].call, places[p]));
            try_faulty_variant(scratch_text("--op %s", cases[k].name), "wrong_result", 9);
        }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(every_variant_is_listed_and_passes_in_all_types),
        library_test(a_driver_takes_a_narrow_band_by_default),
        library_test(the_steps_after_a_factorization_pass),
        library_test(a_skeleton_without_its_updates_fails),
        library_test(a_filled_in_one_passes_until_it_slips),
        library_test(one_wrong_element_of_a_reduction_fails),
    };
    return RUN_TESTS(tests, argc, argv);
}
