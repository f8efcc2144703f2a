/* FLAG_Solve and iterative refinement. */
#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/cholesky.h"
#include "support/factor/lu.h"
#include "support/factor/system.h"
#include "support/harness.h"
#include "support/scratch.h"

#define LOWER FLAG_LOWER_TRIANGULAR
#define PLAIN FLAG_NO_TRANSPOSE

static FLAG_Error solve(FLAG_Method how, FLAG_Refinement refinement, problem *s)
{
    return FLAG_Solve(how, refinement, s->A->view, s->B->view, s->X->view, &s->report);
}

/* Cholesky fails at the last column, when it has overwritten all the others. */
static dense indefinite(FLAG_Dim n)
{
    const dense A = definite(n);
    at(A, n - 1, n - 1)->value = -1;
    return A;
}

/* ---- FLAG_Solve ---- */

static void check_method(FLAG_Datatype type, dense A, FLAG_Method asked, FLAG_Method taken)
{
    describe_case("%s, n = %d, method %d", type_name(type), (int)A.n, asked);
    problem s = pose(type, A, random_dense(A.n, chance_between(0, 3)));
    const bool refined = chance_coin();
    assert_success(solve(asked, refined ? FLAG_REFINE : FLAG_NO_REFINE, &s));
    assert_success(FLAG_Sync());
    assert_that(FLAG_Report_method(&s.report) == taken);
    assert_that(figure(&s, FLAG_FIGURE_RCOND) > 0 && figure(&s, FLAG_FIGURE_RCOND) <= 1);
    assert_that(refined ? figure(&s, FLAG_FIGURE_STEPS) >= 0
                        : isnan(figure(&s, FLAG_FIGURE_STEPS)));
    assert_that(refined == (figure(&s, FLAG_FIGURE_BACKWARD_ERROR) <= 2 * epsilon(type)));
    expect(s.X, fetch(s.X));
    check_solution(type, s.A->value, s.X->expected, s.B->value);
    check_operands();
    scratch_release();
}

TEST(each_matrix_gets_its_method_and_the_inputs_stay)
{
    static const FLAG_Dim orders[] = {2, 31, 32, 33, 70};
    FOR_EACH_TYPE (type) {
        check_method(type, filled(0, 0, 0), FLAG_METHOD_AUTO, FLAG_METHOD_CHOL);
        check_method(type, filled(0, 0, 0), FLAG_METHOD_LU, FLAG_METHOD_LU);
        check_method(type, filled(1, 1, -2), FLAG_METHOD_AUTO, FLAG_METHOD_LU);
        for (size_t k = 0; k < COUNT(orders); k++) {
            const FLAG_Dim n = orders[k];
            assert_success(FLAG_Set_strategy(FLAG_STRATEGY_DEVICE + (int)(k % 3)));
            assert_success(FLAG_Set_async(k % 2 == 1));
            check_method(type, definite(n), FLAG_METHOD_AUTO, FLAG_METHOD_CHOL);
            check_method(type, definite(n), FLAG_METHOD_CHOL, FLAG_METHOD_CHOL);
            check_method(type, definite(n), FLAG_METHOD_LU, FLAG_METHOD_LU);
            check_method(type, indefinite(n), FLAG_METHOD_AUTO, FLAG_METHOD_LU);
            check_method(type, random_dense(n, n), FLAG_METHOD_AUTO, FLAG_METHOD_LU);
        }
    }
}

TEST(one_element_makes_a_matrix_not_hermitian)
{
    enum { N = 520 };
    static const FLAG_Dim places[][2] = {{0, 1}, {3, N - 1}, {N - 2, N - 1}, {N - 1, N - 1}};
    const FLAG_Obj S = positive_definite_object(FLAG_COMPLEX, N), A = duplicate(S);
    const FLAG_Obj none = scratch_object(FLAG_COMPLEX, N, 0);
    FLAG_Report report;
    for (size_t k = 0; k < COUNT(places); k++) {
        assert_success(FLAG_Copy(S, A));
        assert_success(FLAG_Shift_diag(FLAG_NO_CONJUGATE, FLAG_Scalar_complex(0, 0.5),
                                       FLAG_Obj_view(A, places[k][0], places[k][1], 1, 1)));
        assert_error(FLAG_Solve(FLAG_METHOD_CHOL, FLAG_NO_REFINE, A, none, none, NULL),
                     FLAG_ERROR_ARGUMENT, "FLAG_Solve", "Hermitian");
        assert_success(FLAG_Solve(FLAG_METHOD_AUTO, FLAG_NO_REFINE, A, none, none, &report));
        assert_that(FLAG_Report_method(&report) == FLAG_METHOD_LU);
    }
    assert_success(FLAG_Solve(FLAG_METHOD_AUTO, FLAG_NO_REFINE, S, none, none, &report));
    assert_that(FLAG_Report_method(&report) == FLAG_METHOD_CHOL);

    const double rounded = 1 + 0x1p-52;
    check_method(FLAG_DOUBLE, MATRIX(2, 2, 4, 1, rounded, 4), FLAG_METHOD_AUTO, FLAG_METHOD_LU);
    check_method(FLAG_DOUBLE, MATRIX(2, 2, 4, 1, rounded, 4), FLAG_METHOD_CHOL, FLAG_METHOD_CHOL);
}

TEST(a_matrix_singular_to_working_precision_warns_and_is_solved)
{
    FOR_EACH_TYPE (type) {
        for (FLAG_Method how = FLAG_METHOD_AUTO; how <= FLAG_METHOD_LU; how++) {
            describe_case("%s, method %d", type_name(type), how);
            const double eps = epsilon(type);
            problem s = pose(type, MATRIX(2, 2, 1, 1, 1, 1 + eps), MATRIX(2, 1, 1, 1));
            assert_error(solve(how, FLAG_NO_REFINE, &s), FLAG_WARNING_ILL_CONDITIONED, "FLAG_Solve",
                         "working precision", "rcond");
            assert_that(fabs(figure(&s, FLAG_FIGURE_RCOND) / (eps / 4) - 1) < 1e-3);
            expect(s.X, MATRIX(2, 1, 1, 0));
            check_operands();

            s = pose(type, MATRIX(2, 2, 1, 1, 1, 1 + 16 * eps), MATRIX(2, 1, 1, 1));
            assert_success(solve(how, FLAG_NO_REFINE, &s));
            scratch_release();
        }
    }
}

TEST(double_precision_warns_below_n_epsilon)
{
    enum { N = 20 };
    const dense A = identity(N, N);
    at(A, 3, 3)->value = (N - 1) * epsilon(FLAG_DOUBLE);
    problem s = pose(FLAG_DOUBLE, A, random_dense(N, 1));
    assert_error(solve(FLAG_METHOD_AUTO, FLAG_NO_REFINE, &s), FLAG_WARNING_ILL_CONDITIONED,
                 "rcond");
    at(A, 3, 3)->value = (N + 1) * epsilon(FLAG_DOUBLE);
    s = pose(FLAG_DOUBLE, A, random_dense(N, 1));
    assert_success(solve(FLAG_METHOD_AUTO, FLAG_NO_REFINE, &s));
}

TEST(the_outcome_is_the_same_without_a_report)
{
    static const double epsilons[] = {0.9, 1.1, 3, 1e9};
    for (FLAG_Dim n = 20; n <= 300; n += 280)
        for (size_t k = 0; k < 2 * COUNT(epsilons); k++) {
            const dense A = identity(n, n);
            at(A, 3, 3)->value = epsilons[k / 2] * (double)n * epsilon(FLAG_DOUBLE);
            at(A, 0, 1)->value = k % 2 == 0 ? 0 : 0.001;
            const problem s = pose(FLAG_DOUBLE, A, random_dense(n, 1));
            const FLAG_Error outcome =
                FLAG_Solve(FLAG_METHOD_AUTO, FLAG_NO_REFINE, s.A->view, s.B->view, s.X->view, NULL);
            if (epsilons[k / 2] < 1)
                assert_error(outcome, FLAG_WARNING_ILL_CONDITIONED, "rcond");
            else
                assert_success(outcome);
            check_solution(FLAG_DOUBLE, s.A->value, fetch(s.X), s.B->value);
            scratch_release();
        }
}

TEST(a_failure_names_its_column_and_leaves_x)
{
    for (int async = 0; async <= 1; async++) {
        assert_success(FLAG_Set_async(async));
        problem s = pose(FLAG_DOUBLE, filled(3, 3, 1), random_dense(3, 2));
        const FLAG_Error outcome = solve(FLAG_METHOD_AUTO, FLAG_REFINE, &s);
        assert_int_equal(FLAG_Status_index(), 2);
        assert_error(outcome, FLAG_ERROR_SINGULAR, "FLAG_Solve", "column 2");
        assert_that(FLAG_Report_method(&s.report) == FLAG_METHOD_LU);
        assert_that(figure(&s, FLAG_FIGURE_RCOND) == 0);

        s = pose(FLAG_DOUBLE, indefinite(5), random_dense(5, 1));
        assert_error(solve(FLAG_METHOD_CHOL, FLAG_NO_REFINE, &s), FLAG_ERROR_NOT_POSITIVE_DEFINITE,
                     "FLAG_Solve", "column 5");
        assert_that(isnan(figure(&s, FLAG_FIGURE_RCOND)));

        s = pose(FLAG_DOUBLE, filled(8, 8, NAN), random_dense(8, 1));
        assert_error(solve(FLAG_METHOD_AUTO, FLAG_REFINE, &s), FLAG_ERROR_SINGULAR, "column 1");
        check_operands();
    }
}

/* In asynchronous mode the earlier failure is still on the device when the solve starts. */
TEST(the_fallback_neither_loses_nor_borrows_an_earlier_error)
{
    for (int async = 0; async <= 1; async++) {
        assert_success(FLAG_Set_async(async));
        for (int falls_back = 0; falls_back <= 1; falls_back++) {
            problem s =
                pose(FLAG_DOUBLE, falls_back ? indefinite(4) : definite(4), filled(4, 1, 1));
            FLAG_Chol(LOWER, place(FLAG_DOUBLE, ODD_COLUMNS, indefinite(9))->view);
            assert_int_equal(solve(FLAG_METHOD_AUTO, FLAG_NO_REFINE, &s), FLAG_SUCCESS);
            assert_that(falls_back == (FLAG_Report_method(&s.report) == FLAG_METHOD_LU));
            assert_error(FLAG_Sync(), FLAG_ERROR_NOT_POSITIVE_DEFINITE, "FLAG_Chol", "column 9");
        }
    }
}

TEST(no_matrix_crosses_the_bus)
{
    enum { N = 400 };
    const FLAG_Obj A = scratch_object(FLAG_DOUBLE, N, N), b = scratch_object(FLAG_DOUBLE, N, 1);
    assert_success(FLAG_Random_matrix(A));
    assert_success(FLAG_Random_matrix(b));
    assert_success(FLAG_Solve(FLAG_METHOD_AUTO, FLAG_REFINE, A, b, b, NULL));
    assert_that(FLAG_Get_count(FLAG_COUNT_BYTES_DOWN) < 13 * (int64_t)sizeof(double[N]));
}

/* ---- Refinement ---- */

/* Wilkinson's matrix is well conditioned, but the last column of U doubles with each row. */
static dense with_large_growth(FLAG_Datatype type)
{
    const FLAG_Dim n = is_single(type) ? 20 : 45;
    const dense A = triangular(LOWER, FLAG_UNIT_DIAG, filled(n, n, -1));
    for (FLAG_Dim i = 0; i < n; i++)
        at(A, i, n - 1)->value = 1 + (chance_real() + I * chance_real()) / 4;
    return A;
}

TEST(refinement_repairs_a_solve_with_large_growth)
{
    FOR_EACH_TYPE (type) {
        FOR_EACH_TRANS (trans) {
            describe_case("%s, trans %d", type_name(type), trans);
            const dense A = with_large_growth(type);
            const problem s = pose(type, A, random_dense(A.n, trans == PLAIN ? 131 : 3));
            const FLAG_Obj F = duplicate(s.A->view), p = pivots_object(F);
            const dense M = op(trans, s.A->value);
            assert_success(FLAG_LU_piv(F, p));
            assert_success(FLAG_LU_piv_solvet(trans, F, p, s.B->view, s.X->view));
            assert_that(backward_error(M, fetch(s.X), s.B->value) > 100 * epsilon(type));

            int steps = 0;
            double error = NAN;
            assert_success(
                FLAG_LU_piv_refine(trans, s.A->view, F, p, s.B->view, s.X->view, &steps, &error));
            assert_that(steps >= 1 && error <= epsilon(type));
            assert_that(backward_error(M, fetch(s.X), s.B->value) <= epsilon(type));
            scratch_release();
        }
    }
}

TEST(a_refined_solve_may_overwrite_b)
{
    const dense A = with_large_growth(FLAG_DOUBLE);
    problem s = pose(FLAG_DOUBLE, A, random_dense(A.n, 2));
    s.X = s.B;
    assert_success(solve(FLAG_METHOD_AUTO, FLAG_REFINE, &s));
    assert_that(figure(&s, FLAG_FIGURE_STEPS) >= 1);
    assert_that(backward_error(s.A->value, fetch(s.X), s.B->value) <= epsilon(FLAG_DOUBLE));
}

/* Refines x = 0 with the factor of c A, so each step multiplies the error of x by 1 - 1 / c. */
static void check_steps(FLAG_Datatype type, FLAG_Uplo uplo, FLAG_Dim n, double c, int expected)
{
    describe_case("%s, uplo %d, c = %g", type_name(type), uplo, c);
    const problem s = pose(type, positive_definite(uplo, n), random_dense(n, 2));
    const FLAG_Obj F = place(type, any_layout(), scaled(c, s.A->value))->view;
    assert_success(FLAG_Chol(uplo, F));
    assert_success(FLAG_Set(FLAG_ZERO, s.X->view));

    int steps = -1;
    double error = NAN;
    assert_success(FLAG_Chol_refine(uplo, s.A->view, F, s.B->view, s.X->view, &steps, &error));
    const double truth = backward_error(hermitian(uplo, s.A->value), fetch(s.X), s.B->value);
    assert_int_equal(steps, expected);
    assert_that(fabs(error - truth) <= THRESHOLD * epsilon(type) && error <= 1);
    scratch_release();
}

TEST(refinement_goes_on_while_the_error_halves_and_five_times_at_most)
{
    FOR_EACH_TYPE (type) {
        FOR_EACH_UPLO (uplo) {
            check_steps(type, uplo, 20, 1.4, 5);
            check_steps(type, uplo, 20, 100, 1);
        }
    }
    FOR_EACH_UPLO (uplo)
        check_steps(FLAG_DOUBLE, uplo, 520, 1.4, 5);
}

TEST(a_correction_that_harms_is_dropped_and_nan_is_reported)
{
    const problem s = pose(FLAG_DOUBLE, MATRIX(1, 1, 1), MATRIX(1, 3, 8, 7, 0));
    const FLAG_Obj F = place(FLAG_DOUBLE, ODD_ROWS, MATRIX(1, 1, 0.125))->view;
    const FLAG_Obj B = FLAG_Obj_view(s.B->view, 0, 0, 1, 2),
                   X = FLAG_Obj_view(s.X->view, 0, 0, 1, 2);
    int steps = -1;
    double error = 0;
    assert_success(FLAG_Chol_refine(LOWER, s.A->view, F, B, X, &steps, &error));
    assert_that(steps == 0 && fabs(error - 1.0 / 15) < 1e-16);
    check_operands();

    assert_success(FLAG_Set(FLAG_Scalar(NAN), FLAG_Obj_view(X, 0, 0, 1, 1)));
    assert_error(FLAG_Chol_refine(LOWER, s.A->view, F, B, X, NULL, &error), FLAG_ERROR_SINGULAR,
                 "not finite");
    assert_that(isnan(error));
}

/* The factors are useless, so the error is that of X as it was given. */
TEST(the_backward_error_is_in_the_infinity_norm_of_op_a)
{
    const problem s = pose(FLAG_DOUBLE, MATRIX(2, 2, 5, 9, 1, 2), MATRIX(2, 1, 97, 22));
    const FLAG_Obj F = place(FLAG_DOUBLE, ODD_ROWS, MATRIX(2, 2, 1e-9, 0, 0, 1e-9))->view;
    const FLAG_Obj p = place(FLAG_INT, ODD_COLUMNS, filled(2, 1, 0))->view;
    double error = NAN;
    assert_success(FLAG_LU_piv_refine(PLAIN, s.A->view, F, p, s.B->view, s.X->view, NULL, &error));
    assert_that(fabs(error * (14 * 7 + 97) - 1) < 1e-14);
}

TEST(bad_arguments_are_named_and_nothing_is_written)
{
    problem s = pose(FLAG_DOUBLE, definite(3), random_dense(3, 3));
    const FLAG_Obj A = s.A->view, B = s.B->view, X = s.X->view, wide = FLAG_Obj_view(A, 0, 0, 2, 3);
    const FLAG_Obj F = duplicate(A), p = pivots_object(F);
    assert_error(solve(FLAG_METHOD_LU + 100, FLAG_REFINE, &s), FLAG_ERROR_ARGUMENT, "method");
    assert_that(FLAG_Report_method(&s.report) == FLAG_METHOD_AUTO);
    assert_error(solve(FLAG_METHOD_LU, 1, &s), FLAG_ERROR_ARGUMENT, "refinement");
    assert_error(FLAG_Solve(FLAG_METHOD_LU, FLAG_REFINE, wide, B, X, NULL), FLAG_ERROR_SHAPE,
                 "square", "2 x 3");
    assert_error(FLAG_Solve(FLAG_METHOD_LU, FLAG_REFINE, A, B, A, NULL), FLAG_ERROR_ARGUMENT,
                 "X overlaps A");
    assert_error(FLAG_Chol_refine(LOWER, A, F, X, X, NULL, NULL), FLAG_ERROR_ARGUMENT,
                 "X overlaps B");
    assert_error(FLAG_Chol_refine(LOWER, A, X, B, X, NULL, NULL), FLAG_ERROR_ARGUMENT,
                 "X overlaps F");
    assert_error(FLAG_Chol_refine(LOWER, A, wide, B, X, NULL, NULL), FLAG_ERROR_SHAPE,
                 "F is 2 x 3");
    assert_success(FLAG_Set(FLAG_ZERO, F));
    assert_success(FLAG_Set(FLAG_ZERO, p));
    assert_error(FLAG_LU_piv_refine(PLAIN, A, F, p, B, X, NULL, NULL), FLAG_ERROR_SINGULAR,
                 "FLAG_LU_piv_refine", "column 1");
    check_operands();

    assert_that(isnan(FLAG_Report_figure(NULL, FLAG_FIGURE_RCOND)));
    assert_error(FLAG_Status(), FLAG_ERROR_ARGUMENT, "report is NULL");
    assert_that(isnan(figure(&s, 0)));
    assert_error(FLAG_Status(), FLAG_ERROR_ARGUMENT, "figure is 0");
}

static void raise_the_warning(void)
{
    const FLAG_Obj A = place(FLAG_DOUBLE, ALIGNED_COLUMNS, MATRIX(2, 2, 1, 0, 0, 1e-30))->view;
    assert_that(FLAG_Solve(FLAG_METHOD_LU, FLAG_NO_REFINE, A, A, duplicate(A), NULL) ==
                FLAG_WARNING_ILL_CONDITIONED);
}

TEST(a_warning_hides_no_error)
{
    const FLAG_Obj A = place(FLAG_DOUBLE, ALIGNED_COLUMNS, MATRIX(2, 2, 1, 0, 0, -1))->view;
    for (int as_variant = 0; as_variant <= 1; as_variant++) {
        raise_the_warning();
        as_variant ? FLAG_Chol_blk_var3(duplicate(A), 1)
                   : FLAG_Chol(FLAG_LOWER_TRIANGULAR, duplicate(A));
        raise_the_warning();
        assert_that(FLAG_Status_index() == 2);
        assert_error(FLAG_Status(), FLAG_ERROR_NOT_POSITIVE_DEFINITE, "column 2");
    }
    raise_the_warning();
    assert_error(FLAG_Copy(A, FLAG_Obj_view(A, 0, 0, 1, 1)), FLAG_ERROR_SHAPE, "FLAG_Copy");
    raise_the_warning();
    assert_error(FLAG_Status_keep(FLAG_ERROR_FILE, 0, "mine"), FLAG_ERROR_FILE, "mine");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(each_matrix_gets_its_method_and_the_inputs_stay),
        library_test(one_element_makes_a_matrix_not_hermitian),
        library_test(a_matrix_singular_to_working_precision_warns_and_is_solved),
        library_test(double_precision_warns_below_n_epsilon),
        library_test(the_outcome_is_the_same_without_a_report),
        library_test(a_failure_names_its_column_and_leaves_x),
        library_test(the_fallback_neither_loses_nor_borrows_an_earlier_error),
        library_test(no_matrix_crosses_the_bus),
        library_test(refinement_repairs_a_solve_with_large_growth),
        library_test(a_refined_solve_may_overwrite_b),
        library_test(refinement_goes_on_while_the_error_halves_and_five_times_at_most),
        library_test(a_correction_that_harms_is_dropped_and_nan_is_reported),
        library_test(the_backward_error_is_in_the_infinity_norm_of_op_a),
        library_test(bad_arguments_are_named_and_nothing_is_written),
        library_test(a_warning_hides_no_error),
    };
    return RUN_TESTS(tests, argc, argv);
}
