/* Triangular solves with a few right-hand sides, around the edges of their kernel's tiles of 64,
   and with more tiles than blocks. */
#include <math.h>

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

/* One launch takes up to eight. */
TEST(a_few_right_hand_sides)
{
    static const FLAG_Dim shapes[][2] = {{257, 2}, {384, 2}, {300, 3},
                                         {320, 7}, {321, 8}, {300, 9}};
    const operation *trsm = find_operation("Trsm");
    FOR_EACH_TYPE (type)
        for (size_t i = 0; i < COUNT(shapes); i++)
            for (int round = 0; round < 4; round++) {
                trial t = any_trial(trsm, type, 1);
                t.m = shapes[i][t.side != FLAG_LEFT];
                t.n = shapes[i][t.side == FLAG_LEFT];
                t.last_layout = ATTACHED_STRIDED;
                run_trial(t);
            }
}

/* Naive loops are slow at this size, so FLAG_Trmm takes the solution back. Both triangles of A are
   well conditioned, with or without its diagonal. */
TEST(every_case_of_a_large_triangle)
{
    const FLAG_Dim n = on_gpu() ? 9000 : 700;
    const operation *trsv = find_operation("Trsv");
    FOR_EACH_TYPE (type) {
        const FLAG_Obj A = scratch_object(type, n, n), B = scratch_object(type, n, 4);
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
            assert_success(FLAG_Trmm(FLAG_LEFT, t.uplo, t.trans, t.diag, FLAG_ONE, A, x));
            assert_success(FLAG_Axpy(FLAG_MINUS_ONE, B, x));
            assert_that(norm_by(FLAG_Max_abs_value, x) <= tolerance);
        }
        scratch_release();
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(every_case_around_the_boundaries),
        library_test(a_few_right_hand_sides),
        library_test(every_case_of_a_large_triangle),
    };
    return RUN_TESTS(tests, argc, argv);
}
