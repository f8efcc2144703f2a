/* FLAG_Lstsq on every shape and rank, its arguments, and FLAG_Solve by QR. */
#include <math.h>
#include <string.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/lstsq.h"
#include "support/factor/members.h"
#include "support/harness.h"
#include "support/scratch.h"

#define DEFAULT FLAG_RANK_TOLERANCE

static void check_known(FLAG_Datatype type, dense A, dense B, FLAG_Dim rank, dense X)
{
    assert_solutions(must_fit(type, A, B, rank).X->expected, X, THRESHOLD * epsilon(type));
}

TEST(the_textbook_cases_have_their_answers)
{
    const dense nine = MATRIX(3, 3, 1, 2, 3, 4, 5, 6, 7, 8, 9);
    FOR_EACH_TYPE (type) {
        check_known(type, nine, nine, 2,
                    scaled(1.0 / 6, MATRIX(3, 3, 5, 2, -1, 2, 2, 2, -1, 2, 5)));
        check_known(type, filled(3, 2, 1), MATRIX(3, 1, 1, 2, 3), 1, filled(2, 1, 1));
        check_known(type, MATRIX(1, 2, 3, 4), MATRIX(1, 1, 25), 1, MATRIX(2, 1, 3, 4));
        check_known(type, MATRIX(2, 2, 1, 1000, 2, 2000), MATRIX(2, 1, 1000001, 2000002), 1,
                    MATRIX(2, 1, 1, 1000));
    }
    check_known(FLAG_DOUBLE, MATRIX(3, 2, 1, 1, 1e-8, 0, 0, 1e-8), MATRIX(3, 1, 2, 1e-8, 1e-8), 2,
                filled(2, 1, 1));
}

TEST(empty_and_zero_matrices_have_rank_zero)
{
    static const FLAG_Dim shapes[][2] = {{0, 0}, {0, 3}, {3, 0}, {1, 1}, {5, 3}, {4, 4}, {2, 6}};
    for (size_t k = 0; k < COUNT(shapes); k++) {
        const FLAG_Dim m = shapes[k][0], n = shapes[k][1];
        for (FLAG_Dim count = 0; count <= 2; count++)
            check_known(any_type(), filled(m, n, 0), random_dense(m, count), 0,
                        filled(n, count, 0));
    }
}

/* The pseudoinverse of G H is that of H times that of G. */
static void check_product(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim rank)
{
    const dense G = integer_factor(type, m, rank), H = integer_factor(type, rank, n);
    const dense A = product(G, H), X = random_dense(n, chance_between(0, 3));
    const fit s = must_fit(type, A, sum(product(A, X), random_dense(m, X.n)), rank);
    assert_solutions(s.X->expected, pseudo_solved(H, pseudo_solved(G, s.B->value)),
                     THRESHOLD * epsilon(type) * sqrt((double)(m + n)));
    scratch_release();
}

TEST(every_shape_and_rank_gets_the_solution_of_least_norm)
{
    static const FLAG_Dim sizes[] = {1, 2, 3, 9, 31, 32, 33, 70};
    for (int k = 0; k < (on_gpu() ? 80 : 200); k++) {
        const FLAG_Dim m = CHANCE_PICK(sizes), n = CHANCE_PICK(sizes), full = m < n ? m : n;
        assert_success(FLAG_Set_strategy(FLAG_STRATEGY_DEVICE + k % 3));
        assert_success(FLAG_Set_async(chance_coin()));
        check_product(any_type(), m, n, k % 4 == 0 ? full : chance_between(1, full));
    }
}

TEST(x_may_overlap_b_as_in_lapack)
{
    static const FLAG_Dim shapes[][3] = {{6, 4, 4}, {4, 6, 4}, {6, 4, 2}, {4, 6, 2}, {6, 6, 6}};
    for (size_t k = 0; k < COUNT(shapes); k++) {
        const FLAG_Dim m = shapes[k][0], n = shapes[k][1], rank = shapes[k][2];
        const dense A =
            product(integer_factor(FLAG_DOUBLE, m, rank), integer_factor(FLAG_DOUBLE, rank, n));
        const operand *both = place(FLAG_DOUBLE, any_layout(), random_dense(6, 2));
        fit s = must_fit(FLAG_DOUBLE, A, window(both->value, 0, 0, m, 2), rank);
        const dense X = s.X->expected;
        s.B = block_of(both, 0, 0, m, 2);
        s.X = block_of(both, 0, 0, n, 2);
        assert_success(FLAG_Set(FLAG_ZERO, s.residuals->view));
        assert_success(call_lstsq(&s, DEFAULT));
        assert_solutions(window(fetch(both), 0, 0, n, 2), X,
                         100 * THRESHOLD * epsilon(FLAG_DOUBLE));
        assert_close("the residuals", FLAG_DOUBLE, fetch(s.residuals), s.residuals->expected);
        scratch_release();
    }
}

TEST(the_tolerance_decides_what_counts_as_dependent)
{
    const dense A = MATRIX(4, 2, 1, 1e6 + 1, 1, 1e6 - 1, 1, 1e6 + 1, 1, 1e6 - 1);
    static const struct {
        double tolerance;
        FLAG_Dim rank;
    } cases[] = {{0, 2}, {DEFAULT, 2}, {1e-7, 2}, {1e-5, 1}, {0.5, 1}, {2, 0}, {INFINITY, 0}};
    for (size_t k = 0; k < COUNT(cases); k++) {
        fit s = pose_fit(FLAG_DOUBLE, A, MATRIX(4, 1, 3, 1, 3, 1));
        assert_success(call_lstsq(&s, cases[k].tolerance));
        assert_int_equal(s.rank, cases[k].rank);
        const dense X[] = {filled(2, 1, 0), MATRIX(2, 1, 2e-12, 2e-6), MATRIX(2, 1, 2 - 1e6, 1)};
        assert_solutions(fetch(s.X), X[s.rank], 1e-5);
    }
}

/* The least singular value is about the last element of the diagonal over sqrt(2). */
TEST(a_matrix_a_few_tolerances_from_singular_needs_no_pivoting)
{
    enum { N = 12 };
    const double tolerance = 1e-3, lasts[] = {0.7e-3, 2e-3, 5e-3};
    for (size_t k = 0; k < COUNT(lasts); k++) {
        const dense A = identity(N + 1, N);
        at(A, 0, N - 1)->value = 1;
        at(A, N - 1, N - 1)->value = lasts[k];
        fit s = pose_fit(FLAG_DOUBLE, A, product(A, filled(N, 1, 1)));
        assert_success(FLAG_Trace_start());
        assert_success(call_lstsq(&s, tolerance));
        assert_success(FLAG_Trace_stop());
        bool has_pivoted = false;
        FOR_EACH_EVENT (e)
            has_pivoted |= strcmp(FLAG_Trace_event(e)->name, "FLAG_Apply_pivots") == 0;
        assert_int_equal(s.rank, k == 0 ? N - 1 : N);
        assert_int_equal(has_pivoted, k < 2);
        assert_solutions(fetch(s.X), filled(N, 1, 1), k == 0 ? tolerance : 1e-12);
    }
}

TEST(nan_and_infinity_in_a_fail_and_leave_x)
{
    for (int k = 0; k < 60; k++) {
        const FLAG_Dim m = chance_between(1, 5), n = chance_between(1, 5);
        const dense A = k % 3 == 0 ? filled(m, n, 0) : random_dense(m, n);
        at(A, chance_between(0, m - 1), chance_between(0, n - 1))->value = k % 2 ? NAN : INFINITY;
        fit s = pose_fit(any_type(), A, random_dense(m, 1));
        assert_error(call_lstsq(&s, DEFAULT), FLAG_ERROR_ARGUMENT, "FLAG_Lstsq", "NaN", "infinity");
        assert_int_equal(s.rank, -1);
        check_operands();
        scratch_release();
    }
}

TEST(nan_and_infinity_in_b_fail_and_leave_x)
{
    const dense matrices[] = {MATRIX(2, 1, 1, 0), filled(2, 2, 1), MATRIX(2, 3, 1, 0, 0, 0, 1, 0),
                              filled(2, 2, 0), filled(2, 0, 0)};
    for (size_t k = 0; k < 2 * COUNT(matrices); k++) {
        fit s =
            pose_fit(any_type(), matrices[k / 2], MATRIX(2, 2, 1, 2, k % 2 ? NAN : INFINITY, 2));
        assert_error(call_lstsq(&s, DEFAULT), FLAG_ERROR_ARGUMENT, "B holds a NaN");
        check_operands();
    }
}

TEST(full_rank_costs_no_pivoting_and_no_matrix_crosses_the_bus)
{
    enum { M = 600, N = 100 };
    const FLAG_Obj A = scratch_object(FLAG_DOUBLE, M, N), b = scratch_object(FLAG_DOUBLE, M, 1);
    const FLAG_Obj x = scratch_object(FLAG_DOUBLE, N, 1);
    assert_success(FLAG_Random_matrix(A));
    assert_success(FLAG_Random_matrix(b));
    assert_success(FLAG_Lstsq(A, b, x, DEFAULT, NULL, NULL));
    assert_success(FLAG_Lstsq(FLAG_Obj_transposed(A), x, b, DEFAULT, NULL, NULL));
    assert_that(FLAG_Get_count(FLAG_COUNT_BYTES_DOWN) < (int64_t)sizeof(double[M + 4 * N]));
}

TEST(bad_arguments_are_named_and_nothing_is_written)
{
    fit s = pose_fit(FLAG_COMPLEX, random_dense(4, 3), random_dense(4, 2));
    const FLAG_Obj A = s.A->view, B = s.B->view, X = s.X->view;
    assert_error(call_lstsq(&s, NAN), FLAG_ERROR_ARGUMENT, "FLAG_Lstsq", "tolerance");
    assert_error(FLAG_Lstsq(A, X, X, 0, NULL, NULL), FLAG_ERROR_SHAPE, "B must", "B is 3 x 2");
    assert_error(FLAG_Lstsq(A, B, B, 0, NULL, NULL), FLAG_ERROR_SHAPE, "X needs", "X is 4 x 2");
    assert_error(FLAG_Lstsq(A, B, FLAG_Obj_view(A, 0, 0, 3, 2), 0, NULL, NULL), FLAG_ERROR_ARGUMENT,
                 "X overlaps A");
    assert_error(FLAG_Lstsq(A, B, scratch_object(FLAG_FLOAT, 3, 2), 0, NULL, NULL), FLAG_ERROR_TYPE,
                 "X is FLAG_FLOAT");
    assert_error(FLAG_Lstsq(A, FLAG_ONE, X, 0, NULL, NULL), FLAG_ERROR_OBJECT, "B is a constant");

    FLAG_Obj norms = scratch_object(FLAG_COMPLEX, 2, 1);
    assert_error(FLAG_Lstsq(A, B, X, 0, NULL, &norms), FLAG_ERROR_TYPE, "residuals", "real type");
    norms = scratch_object(FLAG_FLOAT, 3, 1);
    assert_error(FLAG_Lstsq(A, B, X, 0, NULL, &norms), FLAG_ERROR_SHAPE, "residuals is 3 x 1");

    s = pose_fit(FLAG_DOUBLE, random_dense(4, 3), random_dense(4, 2));
    s.residuals = block_of(s.X, 0, 0, 2, 1);
    assert_error(call_lstsq(&s, 0), FLAG_ERROR_ARGUMENT, "residuals overlaps");
    check_operands();
}

/* ---- FLAG_Solve ---- */

static void check_solve(FLAG_Method how, FLAG_Dim m, FLAG_Dim n, FLAG_Dim rank)
{
    const FLAG_Datatype type = any_type();
    const dense G = integer_factor(type, m, rank), H = integer_factor(type, rank, n);
    const fit s = pose_fit(type, product(G, H), product(G, random_dense(rank, 2)));
    FLAG_Report report;
    const FLAG_Error outcome = FLAG_Solve(how, chance_coin() ? FLAG_REFINE : FLAG_NO_REFINE,
                                          s.A->view, s.B->view, s.X->view, &report);
    if (m == n && rank < n)
        assert_error(outcome, FLAG_WARNING_ILL_CONDITIONED, "FLAG_Solve", "rcond is 0");
    else
        assert_success(outcome);
    const double rcond = FLAG_Report_figure(&report, FLAG_FIGURE_RCOND);
    assert_that(FLAG_Report_method(&report) == FLAG_METHOD_QR);
    assert_that(FLAG_Report_figure(&report, FLAG_FIGURE_RANK) == (double)rank);
    assert_that(rank == m || rank == n ? rcond > 0.01 && rcond <= 1 : rcond == 0);
    assert_that(isnan(FLAG_Report_figure(&report, FLAG_FIGURE_STEPS)));
    assert_solutions(fetch(s.X), pseudo_solved(H, pseudo_solved(G, s.B->value)),
                     THRESHOLD * epsilon(type));
}

TEST(solve_takes_any_shape_by_qr_and_reports_the_rank)
{
    for (FLAG_Dim rank = 4; rank <= 5; rank++) {
        check_solve(FLAG_METHOD_AUTO, 8, 5, rank);
        check_solve(FLAG_METHOD_AUTO, 5, 8, rank);
        check_solve(FLAG_METHOD_QR, 8, 5, rank);
        check_solve(FLAG_METHOD_QR, 5, 5, rank);
    }
}

TEST(solve_reports_no_rank_that_it_did_not_find)
{
    FLAG_Report report;
    fit s = pose_fit(FLAG_DOUBLE, MATRIX(2, 2, 1, 2, 3, 4), filled(2, 1, 1));
    assert_success(
        FLAG_Solve(FLAG_METHOD_AUTO, FLAG_NO_REFINE, s.A->view, s.B->view, s.X->view, &report));
    assert_that(isnan(FLAG_Report_figure(&report, FLAG_FIGURE_RANK)));

    s = pose_fit(FLAG_DOUBLE, MATRIX(2, 1, 1, NAN), filled(2, 1, 1));
    assert_error(
        FLAG_Solve(FLAG_METHOD_AUTO, FLAG_NO_REFINE, s.A->view, s.B->view, s.X->view, &report),
        FLAG_ERROR_ARGUMENT, "FLAG_Solve", "NaN");
    assert_that(isnan(FLAG_Report_figure(&report, FLAG_FIGURE_RANK)));
    assert_that(isnan(FLAG_Report_figure(&report, FLAG_FIGURE_RCOND)));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(the_textbook_cases_have_their_answers),
        batched_test(the_textbook_cases_have_their_answers),
        library_test(empty_and_zero_matrices_have_rank_zero),
        batched_test(empty_and_zero_matrices_have_rank_zero),
        library_test(every_shape_and_rank_gets_the_solution_of_least_norm),
        batched_test(every_shape_and_rank_gets_the_solution_of_least_norm),
        library_test(x_may_overlap_b_as_in_lapack),
        library_test(the_tolerance_decides_what_counts_as_dependent),
        batched_test(the_tolerance_decides_what_counts_as_dependent),
        library_test(a_matrix_a_few_tolerances_from_singular_needs_no_pivoting),
        library_test(nan_and_infinity_in_a_fail_and_leave_x),
        library_test(nan_and_infinity_in_b_fail_and_leave_x),
        library_test(full_rank_costs_no_pivoting_and_no_matrix_crosses_the_bus),
        library_test(bad_arguments_are_named_and_nothing_is_written),
        library_test(solve_takes_any_shape_by_qr_and_reports_the_rank),
        library_test(solve_reports_no_rank_that_it_did_not_find),
    };
    return RUN_TESTS(tests, argc, argv);
}
