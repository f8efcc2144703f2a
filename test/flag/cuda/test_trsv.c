/* Triangular solves with a few right-hand sides, around the edges of their kernels' tiles of 64,
   and with more tiles than blocks. */
#include <math.h>
#include <string.h>

#include "support/blas/trial.h"
#include "support/element.h"
#include "support/scratch.h"

TEST(every_case_around_the_boundaries)
{
    static const FLAG_Dim orders[] = {1, 63, 64, 65, 128, 300};
    const operation *trsv = find_operation("Trsv");
    FOR_EACH_TYPE (type)
        for (int combination = 0; combination < combination_count(trsv); combination++)
            for (size_t i = 0; i < COUNT(orders); i++) {
                trial t = new_trial(trsv, type, combination, 1);
                t.n = orders[i];
                t.last_layout = ATTACHED_STRIDED;
                run_trial(t);
            }
}

static void solve_by_chance(FLAG_Datatype type, FLAG_Dim order, FLAG_Dim sides)
{
    trial t = any_trial(find_operation("Trsm"), type, 1);
    t.m = t.side == FLAG_LEFT ? order : sides;
    t.n = t.side == FLAG_LEFT ? sides : order;
    t.last_layout = ATTACHED_STRIDED;
    run_trial(t);
}

/* One launch takes up to eight. */
TEST(a_few_right_hand_sides)
{
    static const FLAG_Dim shapes[][2] = {{257, 2}, {384, 2}, {300, 3},
                                         {320, 7}, {321, 8}, {300, 9}};
    FOR_EACH_TYPE (type)
        for (size_t i = 0; i < COUNT(shapes); i++)
            for (int round = 0; round < 4; round++)
                solve_by_chance(type, shapes[i][0], shapes[i][1]);
}

/* From order 257, one launch takes up to 256 of them, in groups of 64. */
TEST(tens_of_right_hand_sides)
{
    static const FLAG_Dim shapes[][2] = {{257, 9}, {320, 17}, {289, 65}};
    FOR_EACH_TYPE (type)
        for (size_t i = 0; i < COUNT(shapes); i++) {
            solve_by_chance(type, shapes[i][0], shapes[i][1]);
            scratch_release();
        }
}

/* Naive loops are slow at this size, so FLAG_Trmm takes the solution back. Both triangles of A are
   well conditioned, with or without its diagonal. */
TEST(every_case_of_a_large_triangle)
{
    enum { MORE = 70 };
    const FLAG_Dim n = on_gpu() ? 9000 : 700;
    const operation *trsv = find_operation("Trsv");
    FOR_EACH_TYPE (type) {
        const FLAG_Obj A = scratch_object(type, n, n), B = scratch_object(type, n, 4 + MORE);
        assert_success(FLAG_Random_matrix(A));
        assert_success(FLAG_Random_matrix(B));
        assert_success(FLAG_Scal(FLAG_Scalar(0.5 / sqrt((double)n)), A));
        assert_success(FLAG_Shift_diag(FLAG_NO_CONJUGATE, FLAG_TWO, A));
        const double tolerance = THRESHOLD * epsilon(type) * norm_by(FLAG_Norm1, A);
        for (int combination = 0; combination < combination_count(trsv); combination++) {
            const trial t = new_trial(trsv, type, combination, 1);
            describe_case("%s, uplo %d, trans %d, diag %d", type_name(type), t.uplo, t.trans,
                          t.diag);
            const FLAG_Obj x = duplicate(B);
            assert_success(FLAG_Trsv(t.uplo, t.trans, t.diag, A, FLAG_Obj_view(x, 0, 0, n, 1)));
            assert_success(FLAG_Trsm(FLAG_LEFT, t.uplo, t.trans, t.diag, FLAG_ONE, A,
                                     FLAG_Obj_view(x, 0, 1, n, 3)));
            assert_success(FLAG_Trsm(FLAG_LEFT, t.uplo, t.trans, t.diag, FLAG_ONE, A,
                                     FLAG_Obj_view(x, 0, 4, n, MORE)));
            assert_success(FLAG_Trmm(FLAG_LEFT, t.uplo, t.trans, t.diag, FLAG_ONE, A, x));
            assert_success(FLAG_Axpy(FLAG_MINUS_ONE, B, x));
            assert_that(norm_by(FLAG_Max_abs_value, x) <= tolerance);
        }
        scratch_release();
    }
}

/* Blocks pass unknowns on by their bits, and none of those may read as a missing one. */
TEST(a_nan_of_all_ones_stays_in_its_column)
{
    enum { N = 600, SIDES = 20 };
    double *ones = scratch_memory(sizeof *ones);
    memset(ones, 0xff, sizeof *ones);
    const FLAG_Obj A = random_object(FLAG_DOUBLE, N, N), B = random_object(FLAG_DOUBLE, N, SIDES);
    assert_success(FLAG_Scal(FLAG_Scalar(1.0 / N), A));
    assert_success(FLAG_Obj_set_from_buffer(ones, (FLAG_Obj[]){FLAG_Obj_view(B, 0, 0, 1, 1)}));
    assert_success(FLAG_Trsm(FLAG_LEFT, FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_UNIT_DIAG,
                             FLAG_ONE, A, B));
    assert_that(isnan(norm_by(FLAG_Max_abs_value, FLAG_Obj_view(B, N - 1, 0, 1, 1))));
    assert_that(isfinite(norm_by(FLAG_Max_abs_value, FLAG_Obj_view(B, 0, 1, N, SIDES - 1))));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(every_case_around_the_boundaries),
        library_test(a_few_right_hand_sides),
        library_test(tens_of_right_hand_sides),
        library_test(every_case_of_a_large_triangle),
        library_test(a_nan_of_all_ones_stays_in_its_column),
    };
    return RUN_TESTS(tests, argc, argv);
}
