/* flag run --steps, and its printer on loops of other shapes. */
#include "support/program/cli.h"
#include "support/program/listed.h"
#include "trace/steps.h"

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

/* One block spans the matrix here, so only the calls between the loops tell them apart. */
TEST(loops_in_a_row_are_not_nested)
{
    const char *steps = steps_of("spdinv -n 2 --diag imp1,device");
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

/* From the bottom up, with a second operand and calls that have no formula. */
static void sweep_backward(FLAG_Obj A, FLAG_Obj B)
{
    /* clang-format off */
    FLAG_Obj ATL, ATR,    A00, A01, A02,    BT,    B0,
             ABL, ABR,    A10, A11, A12,    BB,    B1,
                          A20, A21, A22,           B2,    left, right;

    FLAG_Part_2x2(A, &ATL, &ATR, &ABL, &ABR, 0, 0, FLAG_BR);
    FLAG_Part_2x1(B, &BT, &BB, 0, FLAG_BOTTOM);
    while (FLAG_Obj_length(ATL) > 0) {
        FLAG_Repart_2x2_to_3x3(ATL, ATR,    &A00, &A01, &A02,
                                            &A10, &A11, &A12,
                               ABL, ABR,    &A20, &A21, &A22, 2, 2, FLAG_TL);
        FLAG_Repart_2x1_to_3x1(BT, &B0, &B1, BB, &B2, 2, FLAG_TOP);

        FLAG_Trmm(FLAG_LEFT, FLAG_UPPER_TRIANGULAR, FLAG_TRANSPOSE, FLAG_UNIT_DIAG, FLAG_TWO, A11, B1);
        FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_MINUS_TWO, A01, B1, FLAG_ONE_HALF, B0);
        FLAG_Part_1x2(B1, &left, &right, 2, FLAG_LEFT);
        FLAG_Set(FLAG_ZERO, left);
        FLAG_Chol_unb(A11);
        FLAG_Copyt(FLAG_TRANSPOSE, A01, A10);

        FLAG_Cont_with_3x3_to_2x2(&ATL, &ATR,    A00, A01, A02,
                                                 A10, A11, A12,
                                  &ABL, &ABR,    A20, A21, A22, FLAG_BR);
        FLAG_Cont_with_3x1_to_2x1(&BT, B0, B1, &BB, B2, FLAG_BOTTOM);
    }
    /* clang-format on */
}

TEST(the_printer_follows_any_loop)
{
    const Problem problem = {.A = scratch_object(FLAG_DOUBLE, 4, 4)};
    const FLAG_Obj B = scratch_object(FLAG_DOUBLE, 4, 3);
    assert_success(FLAG_Set_to_identity(problem.A));
    assert_success(FLAG_Set(FLAG_ONE, B));
    assert_success(FLAG_Trace_start());
    sweep_backward(problem.A, B);
    assert_success(FLAG_Trace_stop());

    FILE *file = fopen(scratch_path("steps"), "w");
    assert_non_null(file);
    steps_print(file, &(Operation){0}, &problem);
    fclose(file);
    const char *steps = file_text(scratch_path("steps"));
    assert_contains(steps, "Iteration 1: A11 is 2 x 2 at (2, 2), B1 is 2 x 3 at (2, 0)");
    assert_contains(steps, "Iteration 2: A11 is 2 x 2 at (0, 0), B1 is 2 x 3 at (0, 0)");
    assert_contains(steps, "B1 := 2 triuu(A11)^T B1 ");
    assert_contains(steps, "B0 := 0.5 B0 - 2 A01 B1 ");
    assert_contains(steps, "alpha = 0");
    assert_contains(steps, "A = B(2:3, 0:1)");
    assert_contains(steps, "┌─B0────┐");
    assert_int_equal(occurrences(steps, "A11, by an unblocked loop"), 2);
    assert_int_equal(occurrences(steps, "A10 := A01^T "), 2);
    assert_int_equal(occurrences(steps, "Iteration"), 2);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(an_iteration_is_a_picture_beside_its_updates),
        library_test(the_defaults_are_small_and_the_table_comes_last),
        library_test(unblocked_steps_have_vectors_and_scalars),
        library_test(the_strategies_show_their_transfers),
        library_test(every_variant_is_told_in_formulas),
        library_test(lu_has_pivots_and_merged_blocks),
        library_test(loops_in_a_row_are_not_nested),
        library_test(any_size_is_drawn_and_json_stays_json),
        library_test(the_printer_follows_any_loop),
    };
    return RUN_TESTS(tests, argc, argv);
}
