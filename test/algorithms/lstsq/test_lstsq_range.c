/* Least squares, conjugate gradients and the updates at the ends of the range. The data are small
   integers times powers of two, and so exact even where they are subnormal. */
#include <float.h>
#include <math.h>

#include "support/element.h"
#include "support/factor/lstsq.h"
#include "support/harness.h"
#include "support/scratch.h"

#define DEFAULT FLAG_RANK_TOLERANCE

typedef enum end { HUGE_END, TINY_END, ENDS } end;

/* The factor that takes integers below 64 to an end of the range. */
static double factor_for(FLAG_Datatype type, end which)
{
    if (which == HUGE_END)
        return ldexp(1.0, (is_single(type) ? FLT_MAX_EXP : DBL_MAX_EXP) - 6);
    return is_single(type) ? FLT_TRUE_MIN : DBL_TRUE_MIN;
}

static FLAG_Obj object(FLAG_Datatype type, dense A)
{
    return place(type, ALIGNED_COLUMNS, A)->view;
}

static dense tall(void)
{
    return MATRIX(4, 2, 60, 12, 31, -58, 17, 33, -45, 7);
}

/* A with its rows repeated. */
static dense stacked(dense A, FLAG_Dim times)
{
    const dense S = filled(times * A.m, A.n, 0);
    for (FLAG_Dim k = 0; k < times; k++)
        assign(window(S, k * A.m, 0, A.m, A.n), A);
    return S;
}

/* For an A of rank 2. */
static void check_scaled_fit(FLAG_Datatype type, dense A, dense B, double of_A, double of_B)
{
    const fit plain = must_fit(type, A, B, 2);
    fit s = pose_fit(type, scaled(of_A, A), scaled(of_B, B));
    assert_success(call_lstsq(&s, DEFAULT));
    assert_int_equal(s.rank, plain.rank);
    assert_solutions(scaled(of_A / of_B, fetch(s.X)), plain.X->expected, 1e3 * epsilon(type));
    scratch_release();
}

TEST(every_shape_and_rank_has_the_solution_of_the_unscaled_problem)
{
    FOR_EACH_TYPE (type) {
        for (end which = 0; which < ENDS; which++) {
            const double factor = factor_for(type, which);
            for (int apart = 0; apart <= 1; apart++) {
                const double of_A =
                    apart ? factor * (which == HUGE_END ? 0x1p-60 : 0x1p60) : factor;
                check_scaled_fit(type, tall(), MATRIX(4, 1, 63, 5, 40, -41), of_A, factor);
                check_scaled_fit(type, adjoint(tall()), MATRIX(2, 1, 63, -50), of_A, factor);
                check_scaled_fit(type, MATRIX(3, 3, 60, 3, 63, 21, -57, -36, 9, 40, 49),
                                 MATRIX(3, 1, 63, -21, 35), of_A, factor);
            }
        }
    }
}

TEST(a_tall_matrix_whose_norms_overflow_is_solved)
{
    const dense A = stacked(tall(), 2100), x = MATRIX(2, 1, 0.5, -0.25);
    const double factor = factor_for(FLAG_DOUBLE, HUGE_END);
    fit s = pose_fit(FLAG_DOUBLE, scaled(factor, A), scaled(factor, product(A, x)));
    assert_success(call_lstsq(&s, DEFAULT));
    assert_solutions(fetch(s.X), x, 1e-12);
}

TEST(each_right_side_and_its_residual_keep_their_own_scale)
{
    enum { SIDES = 3 };
    const double sizes[SIDES] = {0x1p1020, 1, 0x1p-1070};
    const dense B = filled(3, SIDES, 0);
    for (FLAG_Dim j = 0; j < SIDES; j++)
        assign(window(B, 0, j, 3, 1), scaled(sizes[j], MATRIX(3, 1, 12, 4, 3)));
    fit s = pose_fit(FLAG_DOUBLE, MATRIX(3, 1, 4, 0, 0), B);
    assert_success(call_lstsq(&s, DEFAULT));
    const dense X = fetch(s.X), norms = fetch(s.residuals);
    for (FLAG_Dim j = 0; j < SIDES; j++) {
        const entry *norm = norms.n == 1 ? at(norms, j, 0) : at(norms, 0, j);
        assert_that(fabs(creal(at(X, 0, j)->value) / sizes[j] - 3) < 1e-14);
        assert_that(fabs(creal(norm->value) / sizes[j] - 5) < 1e-14);
    }
}

TEST(a_subnormal_column_or_row_counts_for_the_rank)
{
    const double tiny = DBL_TRUE_MIN;
    fit s = pose_fit(FLAG_DOUBLE, MATRIX(3, 2, 1, 0, 0, 2 * tiny, 0, tiny),
                     MATRIX(3, 1, 0, 6 * tiny, 3 * tiny));
    assert_success(call_lstsq(&s, DEFAULT));
    assert_solutions(fetch(s.X), MATRIX(2, 1, 0, 3), 1e-14);

    s = pose_fit(FLAG_DOUBLE, MATRIX(2, 3, 1, 1, 1, tiny, -tiny, 0), MATRIX(2, 1, 3, 2 * tiny));
    assert_success(call_lstsq(&s, DEFAULT));
    assert_solutions(fetch(s.X), MATRIX(3, 1, 2, 0, 1), 1e-14);
}

TEST(a_solution_that_overflows_is_a_failure)
{
    const dense matrices[] = {tall(), adjoint(tall()), filled(3, 3, 1)};
    FOR_EACH_TYPE (type) {
        for (size_t k = 0; k < 2 * COUNT(matrices); k++) {
            const double size = pow(factor_for(type, HUGE_END), k % 2 ? 1 : 0.75);
            const dense A = scaled(1 / size, matrices[k / 2]);
            fit s = pose_fit(type, A, filled(A.m, 1, size));
            assert_error(FLAG_Lstsq(s.A->view, s.B->view, s.X->view, DEFAULT, NULL, NULL),
                         FLAG_ERROR_SINGULAR, "overflows");
            check_operands();
        }
    }
}

TEST(each_member_of_a_batch_is_solved_or_fails)
{
    enum { MEMBERS = 6 };
    const double huge = factor_for(FLAG_DOUBLE, HUGE_END), tiny = DBL_TRUE_MIN;
    const double of_A[MEMBERS] = {1, huge, tiny, 0x1p-800, 0x1p-600, 1};
    const double of_B[MEMBERS] = {1, huge, tiny, tiny, 0x1p600, NAN};
    const FLAG_Error expected[MEMBERS] = {[4] = FLAG_ERROR_SINGULAR, [5] = FLAG_ERROR_ARGUMENT};
    for (int wide = 0; wide <= 1; wide++) {
        const dense A = wide ? adjoint(tall()) : tall();
        const dense b = window(MATRIX(4, 1, 63, 5, 40, -41), 0, 0, A.m, 1);
        const FLAG_Obj As = scratch_batch(FLAG_DOUBLE, A.m, A.n, MEMBERS);
        const FLAG_Obj Bs = scratch_batch(FLAG_DOUBLE, A.m, 1, MEMBERS);
        const FLAG_Obj Xs = scratch_batch(FLAG_DOUBLE, A.n, 1, MEMBERS);
        for (int k = 0; k < MEMBERS; k++) {
            FLAG_Copy(object(FLAG_DOUBLE, scaled(of_A[k], A)), FLAG_Obj_member(As, k));
            FLAG_Copy(object(FLAG_DOUBLE, scaled(of_B[k], b)), FLAG_Obj_member(Bs, k));
        }
        FLAG_Error codes[MEMBERS];
        assert_error(FLAG_Batch_lstsq(As, Bs, Xs, DEFAULT, NULL, NULL), FLAG_ERROR_SINGULAR,
                     "overflows in member 4");
        assert_success(FLAG_Batch_status(As, codes, NULL));
        assert_memory_equal(codes, expected, sizeof codes);
        for (int k = 0; expected[k] == FLAG_SUCCESS; k++)
            assert_solutions(scaled(of_A[k] / of_B[k], contents(FLAG_Obj_member(Xs, k))),
                             pseudo_solved(A, b), 1e-13);
    }
}

TEST(pivoted_qr_gives_finite_factors_or_fails)
{
    FOR_EACH_TYPE (type) {
        const double factor = factor_for(type, HUGE_END);
        const FLAG_Obj A = duplicate(object(type, scaled(factor, MATRIX(2, 2, 60, 59, 1, 1))));
        const FLAG_Obj t = scratch_object(type, 2, 1), p = scratch_object(FLAG_INT, 2, 1);
        const FLAG_Error error = FLAG_QR_piv(A, t, p, 1, NULL);
        if (error == FLAG_SUCCESS)
            assert_that(isfinite(max_norm(contents(A))));
        else
            assert_error(error, FLAG_ERROR_ARGUMENT, "overflow");
    }
}

TEST(a_band_has_the_solution_of_the_unscaled_problem)
{
    const dense A = MATRIX(4, 3, 60, 12, 0, 31, -58, 9, 0, 33, 50, 0, 0, -45),
                b = MATRIX(4, 1, 63, 5, 40, -41);
    FOR_EACH_TYPE (type) {
        for (end which = 0; which < ENDS; which++) {
            const double factor = factor_for(type, which);
            const FLAG_Obj band = FLAG_Obj_as_band(object(type, scaled(factor, A)), 1, 1);
            const FLAG_Obj x = scratch_object(type, 3, 1);
            assert_success(FLAG_Solve(FLAG_METHOD_QR, FLAG_NO_REFINE, band,
                                      object(type, scaled(factor, b)), x, NULL));
            assert_solutions(contents(x), pseudo_solved(A, b), THRESHOLD * epsilon(type));
        }
    }
}

/* ---- Updates ---- */

TEST(an_update_that_overflows_is_a_failure)
{
    FOR_EACH_TYPE (type) {
        const double large = 60 * factor_for(type, HUGE_END);
        const FLAG_Obj R = object(type, MATRIX(2, 2, 1, large, 0, 1)),
                       x = object(type, MATRIX(2, 1, 1, large));
        assert_error(FLAG_Chol_update(FLAG_UPPER_TRIANGULAR, duplicate(R), x), FLAG_ERROR_SINGULAR,
                     "overflows");
        assert_error(FLAG_QR_append_rows(NULL, duplicate(R), FLAG_Obj_transposed(x)),
                     FLAG_ERROR_SINGULAR, "overflows");

        const FLAG_Obj S = object(type, MATRIX(2, 2, 1, large, 0, large));
        assert_error(FLAG_QR_delete_columns(NULL, duplicate(S), 0, 1), FLAG_ERROR_SINGULAR,
                     "overflows");
        assert_error(FLAG_QR_insert_columns(NULL, duplicate(S), 0, FLAG_Obj_view(S, 0, 1, 2, 1)),
                     FLAG_ERROR_SINGULAR, "overflows");
    }
}

TEST(new_rows_or_columns_with_a_nan_leave_the_qr_factors)
{
    const FLAG_Obj Q = object(FLAG_DOUBLE, identity(3, 3)),
                   R = object(FLAG_DOUBLE, filled(3, 3, 2));
    const FLAG_Obj x = object(FLAG_DOUBLE, MATRIX(3, 1, 1, 2, NAN));
    assert_error(FLAG_QR_insert_columns(&Q, R, 1, x), FLAG_ERROR_SINGULAR, "NaN");
    assert_error(FLAG_QR_append_rows(&Q, R, FLAG_Obj_transposed(x)), FLAG_ERROR_SINGULAR, "NaN");
    check_operands();
}

/* ---- Conjugate gradients ---- */

static FLAG_Error cg(FLAG_Datatype type, double of_A, double of_b, FLAG_Obj x)
{
    const dense A = MATRIX(3, 3, 7, 1, 2, 1, 9, -3, 2, -3, 11), b = MATRIX(3, 1, 47, 59, -61);
    return FLAG_CG(FLAG_LOWER_TRIANGULAR, FLAG_NO_PRECONDITIONER, object(type, scaled(of_A, A)),
                   object(type, scaled(of_b, b)), x, 100 * epsilon(type), FLAG_CG_DEFAULT_LIMIT,
                   NULL, NULL);
}

TEST(conjugate_gradients_scale_their_right_side)
{
    FOR_EACH_TYPE (type) {
        for (end which = 0; which < ENDS; which++) {
            const double of_b = factor_for(type, which), of_A = which == HUGE_END ? 1 : 0x1p-60;
            const FLAG_Obj x = object(type, filled(3, 1, 0)), plain = duplicate(x);
            assert_success(cg(type, 1, 1, plain));
            assert_success(cg(type, of_A, of_b, x));
            assert_solutions(scaled(of_A / of_b, contents(x)), contents(plain),
                             1e3 * epsilon(type));
        }
    }
}

TEST(an_iterate_that_overflows_is_a_failure_and_leaves_x)
{
    const FLAG_Obj x = object(FLAG_DOUBLE, filled(3, 1, 1));
    assert_error(cg(FLAG_DOUBLE, 0x1p-600, 0x1p600, x), FLAG_ERROR_SINGULAR, "overflows");
    assert_error(cg(FLAG_DOUBLE, 0x1p-20, 0x1p1015, x), FLAG_ERROR_SINGULAR, "overflows");
    check_operands();
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(every_shape_and_rank_has_the_solution_of_the_unscaled_problem),
        library_test(a_tall_matrix_whose_norms_overflow_is_solved),
        library_test(each_right_side_and_its_residual_keep_their_own_scale),
        library_test(a_subnormal_column_or_row_counts_for_the_rank),
        library_test(a_solution_that_overflows_is_a_failure),
        library_test(each_member_of_a_batch_is_solved_or_fails),
        library_test(pivoted_qr_gives_finite_factors_or_fails),
        library_test(a_band_has_the_solution_of_the_unscaled_problem),
        library_test(an_update_that_overflows_is_a_failure),
        library_test(new_rows_or_columns_with_a_nan_leave_the_qr_factors),
        library_test(conjugate_gradients_scale_their_right_side),
        library_test(an_iterate_that_overflows_is_a_failure_and_leaves_x),
    };
    return RUN_TESTS(tests, argc, argv);
}
