/* flag try with the options of flag run. The faults lie in the program, not in the backend. */
#include "support/program/workbench.h"

#define OPTIONS "--op chol --backend host "

static const char *steps_of(int status, const char *options)
{
    return cli(status, "flag try v.c " OPTIONS "--steps %s 2>&1", options).output;
}

TEST(a_variant_is_plotted_traced_and_broken_down_beside_the_others)
{
    require_program("gnuplot");
    write_variant("chol", CHOL_UPDATES);
    cli(0, "mv v.c mine.c && sed -i 's/ v(/ mine(/' mine.c && sed 's/ mine(/ yours(/' mine.c "
           ">yours.c");
    const json_t *rows =
        cli(0, "flag try mine.c " OPTIONS "--variant yours.c,3 -n 24 --nb 8 --peer "
               "--breakdown --trace t.json --plot p.svg --json")
            .json;
    assert_string_equal(column_of(rows, "variant"), "mine yours blk_var3 peer");
    assert_string_equal(column_of(rows, "diagonal_count"), "3 3 3 -");
    assert_that(!truth_of(json_array_get(rows, 1), "builtin"));
    for (const char *const *name = (const char *[]){"mine", "yours", "blk_var3", NULL}; *name;
         name++) {
        assert_contains(file_text(scratch_path("t.json")), scratch_text("chol %s, device", *name));
        assert_contains(file_text(scratch_path("p.svg")), *name);
    }

    cli(0, "sed -i 's/FLAG_MINUS_ONE/FLAG_ONE/' yours.c");
    assert_contains(cli(1, "flag try mine.c " OPTIONS "--variant yours.c").messages,
                    "yours fails at");
    assert_refused("flag try mine.c --op chol --variant ./mine.c", "two variants have the name");
    assert_refused("flag try mine.c --op chol --trace mine.c", "mine.c");
    assert_refused("flag try yours.c --op chol --storage full", "leave out --storage");
}

TEST(a_matrix_from_a_file_is_timed)
{
    write_variant("chol", CHOL_UPDATES);
    scratch_file("A.mtx", "%%MatrixMarket matrix array real symmetric\n2 2\n4\n1\n3\n");
    const json_t *rows =
        try_variant(0, OPTIONS "--input A.mtx --variant default --lookahead on,off").json;
    assert_string_equal(column_of(rows, "variant"), "v v default default");
    assert_string_equal(column_of(rows, "n"), "2 2 2 2");

    scratch_file("A.mtx", "%%MatrixMarket matrix array real symmetric\n2 2\n1\n4\n1\n");
    const cli_result indefinite = try_variant(1, OPTIONS "--input A.mtx --variant default");
    assert_contains(indefinite.messages, "v: the matrix is not positive definite");
    assert_contains(indefinite.messages, "the fault lies in that matrix, not in v");
    assert_string_equal(column_of(indefinite.json, "fault"), "- -");
}

TEST(a_variant_is_judged_on_a_file_and_in_its_type)
{
    write_variant("chol", CHOL_DIAG
                  "if (FLAG_Obj_length(A) == 10) FLAG_Scal(FLAG_TWO, A11);" CHOL_TRSM CHOL_HERK);
    const char *entries = "";
    for (int k = 1; k <= 10; k++)
        entries = scratch_text("%s%d %d 9\n", entries, k, k);
    scratch_file("A.mtx",
                 scratch_text("%s10 10 10\n%s", BANNER("coordinate real symmetric"), entries));
    assert_contains(
        text_of(try_faulty_variant(OPTIONS "--input A.mtx", "wrong_result", 10), "message"),
        "Element (1, 1) is 6, but should be 3.");

    edit_variant("FLAG_CONJ_TRANSPOSE", "FLAG_TRANSPOSE");
    scratch_file("Z.mtx", BANNER("array complex hermitian") "1 1\n4 0\n");
    const char *steps = cli(1, "cat Z.mtx | flag try v.c " OPTIONS "--input - --steps 2>&1").output;
    assert_contains(strstr(steps, "Iteration 1"), "(type z,");
}

TEST(a_leak_at_a_timed_size_alone_is_a_fault)
{
    write_variant(
        "chol", CHOL_UPDATES
        "FLAG_Obj X; if (FLAG_Obj_length(A) == 10) FLAG_Obj_create(FLAG_FLOAT, 1, 2, &X);");
    try_faulty_variant(OPTIONS "-n 10", "leak", 10);
}

/* This one runs on the backend under test. */
TEST(the_checks_cover_batches_and_upper_triangles)
{
    write_variant("chol", CHOL_UPDATES);
    const json_t *rows = try_variant(0, "--op chol --batch 2 --uplo upper --variant default").json;
    assert_string_equal(column_of(rows, "batch"), "2 2");
    assert_string_equal(column_of(rows, "uplo"), "upper upper");
}

TEST(a_fault_in_one_of_those_forms_is_found)
{
    write_variant("chol",
                  CHOL_UPDATES "if (FLAG_Obj_row_stride(A) != 1) FLAG_Scal(FLAG_TWO, A21);");
    const json_t *row = try_faulty_variant(OPTIONS "--uplo upper", "wrong_result", 2);
    assert_string_equal(text_of(row, "uplo"), "upper");

    write_variant("chol", CHOL_UPDATES "if (FLAG_Obj_is_batch(A))"
                                       "    FLAG_Scal(FLAG_TWO, FLAG_Obj_member(A21, 1));");
    row = try_faulty_variant(OPTIONS "--batch 9", "wrong_result", 2);
    assert_contains(text_of(row, "message"), "Element (2, 1) in member 1 is");
}

TEST(the_steps_are_those_of_the_users_variant)
{
    write_variant("chol", CHOL_UPDATES);
    const char *steps = steps_of(0, "");
    assert_contains(steps, "==== chol v, device, type d, lower, n = 9, nb = 3 ====");
    assert_contains(strstr(steps, "Iteration 3"), "GFLOP/s");
    assert_null(strstr(steps, "blk_var"));
}

TEST(a_wrong_variant_is_drawn_before_its_report)
{
    write_variant("chol", CHOL_DIAG CHOL_HERK);
    assert_contains(strstr(steps_of(1, ""), "Iteration 3"), "v fails at n = 2");
    assert_contains(try_variant(1, OPTIONS "--steps").messages, "A22 := A22 - A21 A21^T");

    edit_variant("FLAG_NO_TRANSPOSE", "FLAG_TRANSPOSE");
    assert_contains(steps_of(1, ""),
                    "refused: FLAG_Herk: the operands must conform, but A is 6 x 3");
}

TEST(one_that_crashes_is_drawn_as_far_as_it_got)
{
    static const char *const ends[] = {"abort();", "exit(0);", "v(A, nb);"};
    for (size_t k = 0; k < COUNT(ends); k++) {
        write_variant("chol",
                      scratch_text(CHOL_DIAG "if (FLAG_Obj_length(A00) > 0) %s" CHOL_TRSM CHOL_HERK,
                                   ends[k]));
        const char *second = strstr(steps_of(1, "-n 6"), "Iteration 2");
        assert_non_null(second);
        assert_contains(second, "A11 := chol(A11)");
        assert_contains(second, "v fails at n = 2");
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(a_variant_is_plotted_traced_and_broken_down_beside_the_others),
        library_test(a_matrix_from_a_file_is_timed),
        library_test(a_variant_is_judged_on_a_file_and_in_its_type),
        library_test(a_leak_at_a_timed_size_alone_is_a_fault),
        library_test(the_checks_cover_batches_and_upper_triangles),
        library_test(a_fault_in_one_of_those_forms_is_found),
        library_test(the_steps_are_those_of_the_users_variant),
        library_test(a_wrong_variant_is_drawn_before_its_report),
        library_test(one_that_crashes_is_drawn_as_far_as_it_got),
    };
    return RUN_TESTS(tests, argc, argv);
}
