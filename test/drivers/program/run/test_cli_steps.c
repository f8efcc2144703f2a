/* flag run --steps. */
#include "support/program/cli.h"
#include "support/program/listed.h"

static int occurrences(const char *text, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

/* The output with each run of spaces as one. */
static const char *steps_of(const char *arguments)
{
    return cli(0, "flag run %s --steps >steps && tr -s ' ' <steps", arguments).output;
}

TEST(an_iteration_is_a_picture_beside_its_updates)
{
    const char *steps = cli(0, "flag run chol --variant 2 -n 5 --nb 2 --steps").output;
    assert_contains(
        steps, "Iteration 2: A11 is 2 x 2 at (2, 2)\n"
               "  ┌─A00─┬─────┬─────┐\n"
               "  │ ·   │     │     │   A11 := A11 - A10 A10^T                  FLAG_Herk\n"
               "  │ · · │     │     │   A11 := chol(A11)                        FLAG_Chol_leaf\n"
               "  ├─A10─┼─A11─┼─────┤   A21 := A21 - A20 A10^T                  FLAG_Gemm\n"
               "  │ ○ ○ │ ●   │     │   A21 := A21 tril(A11)^-T                 FLAG_Trsm\n"
               "  │ ○ ○ │ ● ● │     │\n"
               "  ├─A20─┼─A21─┼─A22─┤\n"
               "  │ ○ ○ │ ● ● │  ·  │\n"
               "  └─────┴─────┴─────┘\n");
    assert_contains(steps, "Iteration 3: A11 is 1 x 1 at (4, 4)");
    assert_contains(steps, "FLAG_Trsm: A21 is empty");
    assert_int_equal(occurrences(steps, "Iteration"), 3);
}

TEST(a_call_on_a_triangle_leaves_the_blocks_beside_it_unused)
{
    const char *steps = steps_of("tridiag --variant 1 -n 8 --nb 3 --uplo all --backend host");
    assert_contains(steps, "FLAG_Hemv");
    assert_null(strstr(steps, "A12"));
    assert_null(strstr(steps_of("tridiag --variant 1"), "A12")); /* a GPU fuses the panel */
    assert_null(strstr(steps_of("ldl --variant 1"), "A12"));
}

TEST(the_defaults_are_small_and_the_table_comes_last)
{
    const char *steps = steps_of("chol");
    assert_int_equal(occurrences(steps, "device, type d, lower, n = 9, nb = 3"),
                     BLOCKED_COUNT(CHOL_VARIANTS));
    assert_int_equal(occurrences(steps, "Iteration"), 3 * BLOCKED_COUNT(CHOL_VARIANTS));
    assert_null(strstr(strstr(steps, "GFLOP/s"), "Iteration"));
}

TEST(unblocked_steps_have_vectors_and_scalars)
{
    const char *steps = steps_of("chol --unblocked --type z --uplo upper");
    assert_contains(steps, "transposed view");
    assert_contains(steps, "a10t := a10t tril(A00)^-H ");
    assert_contains(steps, "a21 := a21 - A20 a10t^H ");
    assert_contains(steps, "alpha11 := sqrt(alpha11) ");
    assert_contains(steps, "a21 := a21 / alpha11 ");
    assert_contains(steps, "A22 := A22 - a21 a21^H ");
    assert_int_equal(occurrences(steps, "Iteration"), 12);
}

TEST(the_strategies_show_their_transfers)
{
    const char *imp1 = steps_of("chol --variant 3 --diag imp1 --type s");
    assert_int_equal(occurrences(imp1, "Iteration"), 3);
    assert_int_equal(occurrences(imp1, "A11, by an unblocked loop"), 3);
    assert_int_equal(occurrences(imp1, "FLAG_Sqrt: 4 bytes down, CPU, 4 bytes up"), 9);
    assert_int_equal(occurrences(imp1, "A21 := A21 tril(A11)^-T"), 3);

    const char *imp2 = steps_of("chol --variant 3 --diag imp2 --transfers");
    assert_int_equal(occurrences(imp2, "FLAG_Chol_leaf: 72 bytes down, CPU, 72 bytes up"), 3);
    assert_contains(imp2, "648 bytes up\n\nIteration 1");
}

TEST(every_variant_is_told_in_formulas)
{
    static const char *const operations_with_variants[] = {"chol", "lu", "trinv", "ttmm"};
    for (size_t k = 0; k < COUNT(operations_with_variants); k++) {
        for (int unblocked = 0; unblocked < 2; unblocked++) {
            const char *steps = steps_of(scratch_text("%s --type c %s", operations_with_variants[k],
                                                      unblocked ? "--unblocked" : ""));
            assert_int_equal(occurrences(steps, " := "), occurrences(steps, "FLAG_"));
            assert_that(occurrences(steps, " := ") > 20);
        }
    }
}

TEST(lu_has_pivots_and_merged_blocks)
{
    const char *blocked = steps_of("lu --variant 5 -m 10 -n 7");
    assert_contains(blocked, "lu blk_var5, device, type d, m = 10, n = 7, nb = 3");
    assert_int_equal(occurrences(blocked, "Iteration"), 3);
    assert_int_equal(occurrences(blocked, "AB1, p1 := lu(AB1) "), 3);
    assert_int_equal(occurrences(blocked, "AB0 := P(p1) AB0 "), 3);

    const char *unblocked = steps_of("lu --variant 4 --unblocked -m 4 -n 3");
    assert_int_equal(occurrences(unblocked, "Iteration"), 3);
    assert_int_equal(occurrences(unblocked, "pi1 := amax(aB1) "), 3);
    assert_int_equal(occurrences(unblocked, "AB := P(pi1) AB "), 3);
    assert_int_equal(occurrences(unblocked, "a21 := a21 / alpha11 "), 3);

    const char *nested = steps_of("lu --variant 3 --diag imp1 -m 10 -n 9");
    assert_int_equal(occurrences(nested, "AB1, by an unblocked loop"), 3);
    assert_contains(steps_of("lu-nopiv --variant 5"), "A11 := lu(A11) ");
}

TEST(the_blas_name_the_blocks_of_each_operand)
{
    const char *steps = steps_of("syr2k --variant 1");
    assert_contains(steps, "C11 := C11 + A1 B1^T + B1 A1^T ");
    assert_contains(steps_of("trsm --variant 2 --unblocked"), "B2 := B2 - l21 b1t ");
}

/* One block spans the matrix here, so only the calls between the loops tell them apart. */
TEST(loops_in_a_row_are_not_nested)
{
    const char *steps = steps_of("spdinv -n 2 --diag imp1,imp2");
    assert_int_equal(occurrences(steps, "Iteration 1:"), 6);
    assert_int_equal(occurrences(steps, "\nFLAG_Ttmm(lower, A)\n"), 2);
}

TEST(any_size_is_drawn_and_json_stays_json)
{
    const cli_result run = cli(0, "flag run chol --variant 3 --steps -n 0,1,200 --nb 100 --json");
    assert_int_equal(json_array_size(run.json), 3);
    assert_contains(run.messages, "A11 is 100 x 100 at (100, 100)");
    assert_that(occurrences(run.messages, "\n") < 80);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(an_iteration_is_a_picture_beside_its_updates),
        library_test(a_call_on_a_triangle_leaves_the_blocks_beside_it_unused),
        library_test(the_defaults_are_small_and_the_table_comes_last),
        library_test(unblocked_steps_have_vectors_and_scalars),
        library_test(the_strategies_show_their_transfers),
        library_test(every_variant_is_told_in_formulas),
        library_test(lu_has_pivots_and_merged_blocks),
        library_test(the_blas_name_the_blocks_of_each_operand),
        library_test(loops_in_a_row_are_not_nested),
        library_test(any_size_is_drawn_and_json_stays_json),
    };
    return RUN_TESTS(tests, argc, argv);
}
