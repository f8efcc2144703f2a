/* FLAG_Solve_mixed. */
#include <float.h>
#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/cholesky.h"
#include "support/factor/system.h"
#include "support/harness.h"
#include "support/scratch.h"

#define AUTO FLAG_METHOD_AUTO
#define BY_CHOL FLAG_METHOD_CHOL
#define BY_LU FLAG_METHOD_LU

static FLAG_Error solve(FLAG_Method how, problem *s)
{
    return FLAG_Solve_mixed(how, s->A->view, s->B->view, s->X->view, &s->report);
}

/* By default, these small systems would start in double precision. */
static int enter_in_single(void **state)
{
    return enter_test(state) || FLAG_Set_kernels(FLAG_KERNELS_OWN) != FLAG_SUCCESS;
}

#define single_test(function) cmocka_unit_test_setup_teardown(function, enter_in_single, leave_test)

static dense suited_to(FLAG_Method how, FLAG_Dim n)
{
    return how == BY_CHOL ? definite(n) : random_dense(n, n);
}

/* Real and positive definite, with eigenvalues of 1 but for `count` that fall evenly to `least`. */
static dense with_small_eigenvalues(FLAG_Dim n, FLAG_Dim count, double least)
{
    const double angle = M_PI / (double)(n + 1);
    const dense V = filled(n, n, 0), W = filled(n, n, 0);
    FOR_EACH_ENTRY (i, j, V) {
        at(V, i, j)->value = sqrt(2.0 / (double)(n + 1)) * sin(angle * (double)((i + 1) * (j + 1)));
        at(W, i, j)->value =
            at(V, i, j)->value * (j < count ? pow(least, (double)(j + 1) / (double)count) : 1);
    }
    return hermitian(FLAG_LOWER_TRIANGULAR, product(W, adjoint(V)));
}

/* Gives X. Nothing else has changed. */
static dense check_solved(FLAG_Method asked, problem *s, FLAG_Method taken, bool falls_back)
{
    assert_success(solve(asked, s));
    assert_success(FLAG_Sync());
    assert_that(FLAG_Report_method(&s->report) == taken);
    assert_that(figure(s, FLAG_FIGURE_FELL_BACK) == falls_back);
    assert_that(isnan(figure(s, FLAG_FIGURE_RCOND)) == !falls_back);
    assert_that(figure(s, FLAG_FIGURE_STEPS) >= 0);

    const dense X = fetch(s->X);
    const double error = backward_error(s->A->value, X, s->B->value);
    assert_that(error <= 2 * DBL_EPSILON);
    assert_that(fabs(figure(s, FLAG_FIGURE_BACKWARD_ERROR) - error) <= DBL_EPSILON);
    expect(s->X, X);
    check_operands();
    return X;
}

static void check_method(FLAG_Datatype type, dense A, FLAG_Method asked, FLAG_Method taken)
{
    describe_case("%s, n = %d, method %d", type_name(type), (int)A.n, asked);
    problem s = pose(type, A, random_dense(A.n, chance_between(1, 3)));
    check_solved(asked, &s, taken, false);
    assert_in_range(figure(&s, FLAG_FIGURE_STEPS), A.n > 2, 4);
    scratch_release();
}

/* ---- Without falling back ---- */

TEST(each_matrix_gets_its_method_and_double_accuracy)
{
    static const FLAG_Dim orders[] = {2, 31, 33, 70};
    FOR_EACH_DOUBLE_TYPE (type) {
        check_method(type, filled(0, 0, 0), AUTO, BY_CHOL);
        check_method(type, filled(0, 0, 0), BY_LU, BY_LU);
        check_method(type, filled(1, 1, -3), AUTO, BY_LU);
        for (size_t k = 0; k < COUNT(orders); k++) {
            const FLAG_Dim n = orders[k];
            const dense indefinite = definite(n);
            at(indefinite, n - 1, n - 1)->value = 1e-9;
            assert_success(FLAG_Set_strategy(FLAG_STRATEGY_DEVICE + (int)(k % 3)));
            assert_success(FLAG_Set_async(k % 2 == 1));
            check_method(type, indefinite, AUTO, BY_LU);
            check_method(type, definite(n), AUTO, BY_CHOL);
            check_method(type, definite(n), BY_CHOL, BY_CHOL);
            check_method(type, definite(n), BY_LU, BY_LU);
            check_method(type, random_dense(n, n), AUTO, BY_LU);
        }
    }
}

TEST(every_layout_serves_and_x_may_be_b)
{
    FOR_EACH_LAYOUT (where) {
        for (FLAG_Method how = BY_CHOL; how <= BY_LU; how++) {
            const FLAG_Datatype type = chance_coin() ? FLAG_DOUBLE : FLAG_DOUBLE_COMPLEX;
            describe_case("%s, %s, method %d", type_name(type), layout_name(where), how);
            problem s = {.A = place(type, where, suited_to(how, 35))};
            s.X = s.B = place(type, where, random_dense(35, 2));
            check_solved(AUTO, &s, how, false);
            scratch_release();
        }
    }
}

TEST(many_columns_of_any_size_are_each_solved)
{
    FOR_EACH_DOUBLE_TYPE (type) {
        for (FLAG_Method how = BY_CHOL; how <= BY_LU; how++) {
            describe_case("%s, method %d", type_name(type), how);
            const dense B = random_dense(12, 70);
            FOR_EACH_ENTRY (i, j, B)
                at(B, i, j)->value *= j % 9 == 0 ? 0 : pow(10, 8 * (double)(j - 35));
            problem s = pose(type, suited_to(how, B.m), B);
            check_solved(how, &s, how, false);
            s = pose(type, s.A->value, filled(B.m, 0, 0));
            check_solved(how, &s, how, false);
            s = pose(type, s.A->value, filled(B.m, 1, 0));
            assert_that(max_norm(check_solved(how, &s, how, false)) == 0);
            assert_that(figure(&s, FLAG_FIGURE_STEPS) == 0);
            scratch_release();
        }
    }
}

/* diag(2^r) A diag(2^c), with exponents within `spread` of `middle`. Its norms see only a few rows
   and columns, so the solution is also held against A itself. */
static void check_scaled(FLAG_Datatype type, FLAG_Method how, int middle, int row_spread,
                         int column_spread)
{
    enum { N = 24 };
    describe_case("%s, method %d, 2^%d, spreads %d and %d", type_name(type), how, middle,
                  row_spread, column_spread);
    const problem plain = pose(type, suited_to(how, N), random_dense(N, 1));
    const dense R = identity(N, N), C = how == BY_CHOL ? R : identity(N, N);
    for (FLAG_Dim i = 0; i < N; i++) {
        at(R, i, i)->value = ldexp(1, middle + (int)chance_between(-row_spread, row_spread));
        at(C, i, i)->value = ldexp(1, middle + (int)chance_between(-column_spread, column_spread));
    }
    problem s = pose(type, product(R, product(plain.A->value, C)), product(R, plain.B->value));
    const dense X = product(C, check_solved(how, &s, how, false));
    assert_that(backward_error(plain.A->value, X, plain.B->value) <= THRESHOLD * DBL_EPSILON);
    scratch_release();
}

TEST(bad_scaling_and_the_range_of_float_are_no_obstacle)
{
    FOR_EACH_DOUBLE_TYPE (type) {
        for (FLAG_Method how = BY_CHOL; how <= BY_LU; how++) {
            check_scaled(type, how, 400, 0, 0);
            check_scaled(type, how, -400, 0, 0);
            check_scaled(type, how, 0, 200, 200);
        }
        check_scaled(type, BY_LU, 0, 200, 0);
        check_scaled(type, BY_LU, 0, 0, 200);
    }
}

/* One step exhausts the directions, and rounding may leave a residual all the same. */
TEST(a_cycle_is_no_longer_than_the_order)
{
    problem s = pose(FLAG_DOUBLE_COMPLEX, filled(1, 1, -3), random_dense(1, 2000));
    check_solved(BY_LU, &s, BY_LU, false);
}

/* The condition is the reciprocal of the rounding in single precision. */
TEST(a_few_directions_that_the_factors_miss_cost_a_few_steps)
{
    problem s = pose(FLAG_DOUBLE, with_small_eigenvalues(40, 2, 5e-8), random_dense(40, 2));
    check_solved(BY_LU, &s, BY_LU, false);
    assert_in_range(figure(&s, FLAG_FIGURE_STEPS), 3, 14);
}

TEST(one_element_makes_a_matrix_not_hermitian)
{
    enum { N = 100 };
    static const FLAG_Dim places[][2] = {{0, 1}, {3, N - 1}, {70, 5}, {40, 97}, {N - 1, N - 1}};
    const FLAG_Obj S = positive_definite_object(FLAG_DOUBLE_COMPLEX, N), A = duplicate(S);
    const FLAG_Obj none = scratch_object(FLAG_DOUBLE_COMPLEX, N, 0);
    for (size_t k = 0; k < COUNT(places); k++) {
        assert_success(FLAG_Copy(S, A));
        assert_success(FLAG_Shift_diag(FLAG_NO_CONJUGATE, FLAG_Scalar_complex(0, 1e-9),
                                       FLAG_Obj_view(A, places[k][0], places[k][1], 1, 1)));
        assert_error(FLAG_Solve_mixed(BY_CHOL, A, none, none, NULL), FLAG_ERROR_ARGUMENT,
                     "FLAG_Solve_mixed", "Hermitian");
    }
    const double rounded = 1 + DBL_EPSILON;
    check_method(FLAG_DOUBLE, MATRIX(2, 2, 4, 1, rounded, 4), AUTO, BY_LU);
    check_method(FLAG_DOUBLE, MATRIX(2, 2, 4, 1, rounded, 4), BY_CHOL, BY_CHOL);
}

/* ---- Falling back ---- */

/* At the lesser condition no solution is large enough to raise doubts, but refinement stalls. */
TEST(an_ill_conditioned_system_falls_back_and_is_solved)
{
    static const double conditions[] = {2e9, 1e12};
    FOR_EACH_DOUBLE_TYPE (type) {
        for (FLAG_Method how = AUTO; how <= BY_LU; how++) {
            for (size_t k = 0; k < COUNT(conditions); k++) {
                describe_case("%s, method %d, %g", type_name(type), how, conditions[k]);
                const dense A = with_small_eigenvalues(40, 10, 1 / conditions[k]);
                problem s = pose(type, A, random_dense(A.n, 2));
                check_solved(how, &s, how == BY_LU ? BY_LU : BY_CHOL, true);
                scratch_release();
            }
        }
    }
}

TEST(b_is_intact_when_its_last_column_causes_the_fall)
{
    enum { N = 5, SOUND = 40 };
    const dense B = random_dense(N, SOUND + 1);
    assign(window(B, 0, SOUND, N, 1), filled(N, 1, 1e-305));
    problem s = pose(FLAG_DOUBLE, definite(N), B);
    s.X = s.B;
    assert_success(solve(AUTO, &s));
    assert_that(figure(&s, FLAG_FIGURE_FELL_BACK) == 1);
    check_solution(FLAG_DOUBLE, s.A->value, window(contents(s.X->view), 0, 0, N, SOUND),
                   window(s.B->value, 0, 0, N, SOUND));
}

static void check_as_in_double(FLAG_Method how, dense A, dense B, FLAG_Error outcome)
{
    problem s = pose(FLAG_DOUBLE, A, B);
    const FLAG_Obj X = duplicate(s.X->view);
    FLAG_Report report;
    assert_int_equal(FLAG_Solve(how, FLAG_REFINE, s.A->view, s.B->view, X, &report), outcome);
    const FLAG_Dim column = FLAG_Status_index();
    FLAG_Status_clear();
    assert_that(isnan(FLAG_Report_figure(&report, FLAG_FIGURE_FELL_BACK)));

    assert_int_equal(solve(how, &s), outcome);
    assert_int_equal(FLAG_Status_index(), column);
    assert_int_equal(FLAG_Status_clear(), outcome);
    assert_that(figure(&s, FLAG_FIGURE_FELL_BACK) == 1);
    assert_that(FLAG_Report_method(&s.report) == FLAG_Report_method(&report));
    if (outcome == FLAG_SUCCESS || outcome == FLAG_WARNING_ILL_CONDITIONED) {
        assert_that(distance(fetch(s.X), contents(X)) == 0);
        return;
    }
    check_operands();
}

TEST(what_cannot_be_solved_has_the_outcome_of_the_double_solve)
{
    for (int async = 0; async <= 1; async++) {
        assert_success(FLAG_Set_async(async));
        const dense b = MATRIX(2, 1, 1, 2);
        check_as_in_double(AUTO, filled(2, 2, 1), b, FLAG_ERROR_SINGULAR);
        check_as_in_double(BY_LU, MATRIX(2, 2, 1, 2, 0, 0), b, FLAG_ERROR_SINGULAR);
        check_as_in_double(BY_LU, MATRIX(2, 2, 1, 0, 2, 0), b, FLAG_ERROR_SINGULAR);
        check_as_in_double(AUTO, MATRIX(2, 2, 1, 0, 0, NAN), b, FLAG_ERROR_SINGULAR);
        check_as_in_double(BY_CHOL, MATRIX(2, 2, 1, 2, 2, 1), b, FLAG_ERROR_NOT_POSITIVE_DEFINITE);
        check_as_in_double(BY_CHOL, MATRIX(2, 2, 1, 0, 0, -1), b, FLAG_ERROR_NOT_POSITIVE_DEFINITE);
        check_as_in_double(AUTO, MATRIX(2, 2, 1, 1, 1, 1 + DBL_EPSILON), b,
                           FLAG_WARNING_ILL_CONDITIONED);
        scratch_release();
        check_as_in_double(AUTO, identity(2, 2), MATRIX(2, 1, 1, NAN), FLAG_ERROR_ARGUMENT);
        check_as_in_double(AUTO, MATRIX(1, 1, 1e-200), MATRIX(1, 1, 1e200), FLAG_ERROR_SINGULAR);
        scratch_release();
    }
}

/* Rounding leaves no zero pivot, and refinement finds one of the many solutions. */
TEST(a_singular_system_that_has_solutions_is_not_taken_for_a_sound_one)
{
    const dense A = product(random_dense(30, 29), random_dense(29, 30));
    problem s = pose(FLAG_DOUBLE_COMPLEX, A, product(A, filled(30, 1, 1)));
    assert_error(solve(BY_LU, &s), FLAG_WARNING_ILL_CONDITIONED, "rcond");
}

/* V diag(1, ..., 1, least) V^T. The last element of that last eigenvector is small, so no pivot
   is. */
static dense with_hidden_eigenvalue(FLAG_Dim n, double least)
{
    const dense v = filled(n, 1, 0);
    for (FLAG_Dim i = 0; i < n; i++)
        at(v, i, 0)->value = (1.5 + chance_real()) * pow(1e-3, (double)i / (double)(n - 1));
    const double length = frobenius_norm(v);
    const dense part = scaled((1 - least) / (length * length), product(v, adjoint(v)));
    return hermitian(FLAG_LOWER_TRIANGULAR, difference(identity(n, n), part));
}

TEST(an_eigenvalue_that_single_precision_cannot_see_gets_the_verdict_of_double)
{
    for (FLAG_Dim n = 2; n < 40; n++) {
        describe_case("n = %d", (int)n);
        const dense indefinite = with_hidden_eigenvalue(n, -1e-9), ones = filled(n, 1, 1);
        check_as_in_double(BY_CHOL, indefinite, product(indefinite, ones),
                           FLAG_ERROR_NOT_POSITIVE_DEFINITE);
        scratch_release();

        const dense singular = with_hidden_eigenvalue(n, 0);
        problem s = pose(FLAG_DOUBLE, singular, product(singular, filled(n, 1, 1)));
        for (FLAG_Method how = AUTO; how <= BY_LU; how++) {
            const FLAG_Error verdict =
                FLAG_Solve(how, FLAG_REFINE, s.A->view, s.B->view, s.X->view, NULL);
            assert_int_equal(solve(how, &s), verdict);
            assert_that(figure(&s, FLAG_FIGURE_FELL_BACK) == 1);
            FLAG_Status_clear();
        }
        scratch_release();
    }
}

/* No pivot is small and the factors are exact, but the solution doubles with each row. */
static problem pose_doubling(FLAG_Dim n)
{
    const dense A = identity(n, n), b = filled(n, 1, 0);
    for (FLAG_Dim i = 1; i < n; i++)
        at(A, i - 1, i)->value = -2;
    at(b, n - 1, 0)->value = 1;
    return pose(FLAG_DOUBLE, A, b);
}

TEST(a_huge_solution_is_left_to_the_double_solve)
{
    problem s = pose_doubling(20);
    check_solved(BY_LU, &s, BY_LU, false);
    s = pose_doubling(40);
    check_solved(BY_LU, &s, BY_LU, true);
    s = pose_doubling(60);
    assert_error(solve(BY_LU, &s), FLAG_WARNING_ILL_CONDITIONED, "rcond");
}

/* After scaling, one element of the solution is too small for any norm to see. */
TEST(no_equation_is_lost_behind_the_scales)
{
    FOR_EACH_DOUBLE_TYPE (type) {
        for (FLAG_Method how = BY_CHOL; how <= BY_LU; how++) {
            problem s = pose(type, MATRIX(2, 2, 1, 0, 0, 0x1p-600), MATRIX(2, 2, 0, 3, 0, 1));
            solve(how, &s);
            assert_that(FLAG_Status_clear() == FLAG_WARNING_ILL_CONDITIONED);
            assert_that(distance(fetch(s.X), MATRIX(2, 2, 0, 3, 0, 0x1p600)) == 0);
            scratch_release();
        }
    }
}

/* The second solution is 1e-400, and so zero. */
TEST(a_solution_that_underflows_gets_its_true_error)
{
    problem s = pose(FLAG_DOUBLE, MATRIX(2, 2, 2e200, 1e200, 1e200, 3e200), filled(2, 1, 1));
    check_solved(BY_LU, &s, BY_LU, false);
    s = pose(FLAG_DOUBLE, s.A->value, filled(2, 1, 1e-200));
    assert_success(solve(BY_LU, &s));
    assert_that(figure(&s, FLAG_FIGURE_FELL_BACK) == 1);
    assert_that(figure(&s, FLAG_FIGURE_BACKWARD_ERROR) == 1);
}

/* In asynchronous mode the earlier failure is still on the device when the solve starts. */
TEST(an_earlier_error_is_neither_lost_nor_borrowed)
{
    for (int async = 0; async <= 1; async++) {
        assert_success(FLAG_Set_async(async));
        problem s = pose(FLAG_DOUBLE, MATRIX(2, 2, 1, 2, 2, 1), filled(2, 1, 1));
        FLAG_Chol(FLAG_LOWER_TRIANGULAR, place(FLAG_DOUBLE, ODD_COLUMNS, filled(3, 3, -1))->view);
        assert_int_equal(solve(AUTO, &s), FLAG_SUCCESS);
        assert_that(figure(&s, FLAG_FIGURE_FELL_BACK) == 0);
        assert_error(FLAG_Sync(), FLAG_ERROR_NOT_POSITIVE_DEFINITE, "FLAG_Chol", "column 1");
    }
}

TEST(bad_arguments_are_named_and_nothing_is_written)
{
    problem s = pose(FLAG_DOUBLE, definite(3), random_dense(3, 3));
    const FLAG_Obj A = s.A->view, B = s.B->view, X = s.X->view;
    assert_error(solve(FLAG_METHOD_QR, &s), FLAG_ERROR_ARGUMENT, "FLAG_Solve_mixed", "method");
    assert_error(solve(FLAG_METHOD_BAND, &s), FLAG_ERROR_ARGUMENT, "method");
    assert_that(FLAG_Report_method(&s.report) == AUTO && isnan(figure(&s, FLAG_FIGURE_STEPS)));
    assert_error(FLAG_Solve_mixed(AUTO, FLAG_Obj_view(A, 0, 0, 2, 3), B, X, NULL), FLAG_ERROR_SHAPE,
                 "square", "2 x 3");
    assert_error(FLAG_Solve_mixed(AUTO, A, B, FLAG_Obj_view(X, 0, 0, 3, 2), NULL), FLAG_ERROR_SHAPE,
                 "X must have the shape of B");
    assert_error(FLAG_Solve_mixed(AUTO, A, B, A, NULL), FLAG_ERROR_ARGUMENT, "X overlaps A");
    assert_error(FLAG_Solve_mixed(AUTO, FLAG_Obj_as_band(A, 1, 1), B, X, NULL), FLAG_ERROR_SHAPE,
                 "A is a band");
    assert_error(FLAG_Solve_mixed(AUTO, A, random_object(FLAG_FLOAT, 3, 3), X, NULL),
                 FLAG_ERROR_TYPE, "B is FLAG_FLOAT");
    s = pose(FLAG_COMPLEX, definite(3), random_dense(3, 1));
    assert_error(solve(AUTO, &s), FLAG_ERROR_TYPE, "FLAG_DOUBLE or FLAG_DOUBLE_COMPLEX");
    check_operands();
}

/* ---- Orders at which single precision does not pay ---- */

TEST(a_small_system_is_simply_solved_in_double)
{
    for (FLAG_Method how = BY_CHOL; how <= BY_LU; how++) {
        check_as_in_double(how, suited_to(how, 70), random_dense(70, 2), FLAG_SUCCESS);
        scratch_release();
    }
    what_cannot_be_solved_has_the_outcome_of_the_double_solve(NULL);
    a_singular_system_that_has_solutions_is_not_taken_for_a_sound_one(NULL);
    no_equation_is_lost_behind_the_scales(NULL);
}

TEST(a_small_system_that_is_only_badly_scaled_gets_no_warning)
{
    FOR_EACH_DOUBLE_TYPE (type) {
        check_scaled(type, BY_CHOL, 0, 200, 200);
        check_scaled(type, BY_LU, 0, 200, 200);
        check_scaled(type, BY_LU, 0, 200, 0);
        check_scaled(type, BY_LU, 0, 0, 200);
    }

    /* In double precision the multiplier underflows, which leaves a zero pivot. */
    const dense A = MATRIX(2, 2, 0x1p600, 0x1p600, 0x1p-600, 0);
    problem s = pose(FLAG_DOUBLE, A, product(A, filled(2, 1, 3)));
    s.X = s.B;
    assert_that(distance(check_solved(AUTO, &s, BY_LU, false), filled(2, 1, 3)) <= 1e-14);
}

TEST(a_large_system_starts_in_single_unless_it_has_many_columns)
{
    const FLAG_Dim n = on_gpu() ? 16384 : 260;
    const FLAG_Obj A = random_object(FLAG_DOUBLE, n, n);
    assert_success(FLAG_Shift_diag(FLAG_NO_CONJUGATE, FLAG_Scalar((double)n), A));
    for (int is_wide = 0; is_wide <= 1; is_wide++) {
        const FLAG_Obj B = random_object(FLAG_DOUBLE, n, is_wide ? n / 16 : 1);
        FLAG_Report report;
        assert_success(FLAG_Solve_mixed(AUTO, A, B, B, &report));
        assert_that(FLAG_Report_figure(&report, FLAG_FIGURE_FELL_BACK) == is_wide);
    }
}

/* ---- Orders at which a GPU's products use half precision ---- */

static void check_large(FLAG_Datatype type, FLAG_Method how, FLAG_Dim n, bool by_rows)
{
    describe_case("%s, n = %d, method %d", type_name(type), (int)n, how);
    const FLAG_Obj stored =
        how == BY_CHOL ? positive_definite_object(type, n) : random_object(type, n, n);
    const FLAG_Obj A = by_rows ? FLAG_Obj_transposed(stored) : stored;
    const FLAG_Obj B = random_object(type, n, by_rows ? 3 : 1), X = duplicate(B);
    FLAG_Report report;
    assert_success(FLAG_Solve_mixed(AUTO, A, B, X, &report));
    assert_that(FLAG_Report_method(&report) == how);
    assert_that(FLAG_Report_figure(&report, FLAG_FIGURE_FELL_BACK) == 0);
    assert_in_range(FLAG_Report_figure(&report, FLAG_FIGURE_STEPS), 1, 8);

    const double size =
        norm_by(FLAG_Norm_inf, A) * norm_by(FLAG_Max_abs_value, X) + norm_by(FLAG_Max_abs_value, B);
    assert_success(
        FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, A, X, FLAG_ONE, B));
    assert_that(norm_by(FLAG_Max_abs_value, B) <= THRESHOLD * DBL_EPSILON * size);
    scratch_release();
}

TEST(large_systems_do_not_fall_back)
{
    require_gpu();
    FOR_EACH_DOUBLE_TYPE (type) {
        for (FLAG_Method how = BY_CHOL; how <= BY_LU; how++) {
            check_large(type, how, 3000, true);
            check_large(type, how, 5001, false);
        }
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        single_test(each_matrix_gets_its_method_and_double_accuracy),
        single_test(every_layout_serves_and_x_may_be_b),
        single_test(many_columns_of_any_size_are_each_solved),
        single_test(bad_scaling_and_the_range_of_float_are_no_obstacle),
        single_test(a_cycle_is_no_longer_than_the_order),
        single_test(a_few_directions_that_the_factors_miss_cost_a_few_steps),
        single_test(one_element_makes_a_matrix_not_hermitian),
        single_test(an_ill_conditioned_system_falls_back_and_is_solved),
        single_test(b_is_intact_when_its_last_column_causes_the_fall),
        single_test(what_cannot_be_solved_has_the_outcome_of_the_double_solve),
        single_test(a_singular_system_that_has_solutions_is_not_taken_for_a_sound_one),
        single_test(an_eigenvalue_that_single_precision_cannot_see_gets_the_verdict_of_double),
        single_test(a_huge_solution_is_left_to_the_double_solve),
        single_test(no_equation_is_lost_behind_the_scales),
        single_test(a_solution_that_underflows_gets_its_true_error),
        single_test(an_earlier_error_is_neither_lost_nor_borrowed),
        single_test(bad_arguments_are_named_and_nothing_is_written),
        library_test(a_small_system_is_simply_solved_in_double),
        library_test(a_small_system_that_is_only_badly_scaled_gets_no_warning),
        library_test(a_large_system_starts_in_single_unless_it_has_many_columns),
        single_test(large_systems_do_not_fall_back),
    };
    return RUN_TESTS(tests, argc, argv);
}
