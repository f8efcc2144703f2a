/* Solves and inverses that meet growth, the ends of the range, and numbers that are not finite. */
#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/band_factor.h"
#include "support/factor/system.h"
#include "support/harness.h"
#include "support/scratch.h"

#define LOWER FLAG_LOWER_TRIANGULAR
#define UPPER FLAG_UPPER_TRIANGULAR
#define PLAIN FLAG_NO_TRANSPOSE

static const FLAG_Method square_methods[] = {FLAG_METHOD_AUTO, FLAG_METHOD_LU, FLAG_METHOD_BAND};

static FLAG_Error solve(FLAG_Method how, problem *s)
{
    return FLAG_Solve(how, FLAG_NO_REFINE, s->A->view, s->B->view, s->X->view, &s->report);
}

/* ---- Growth ---- */

/* Wilkinson's matrix, in which `count` last columns double with each step of LU. Two of them differ
   in their last rows alone, and that difference drowns, which leaves a zero pivot. */
static dense with_growth(FLAG_Dim n, FLAG_Dim count)
{
    const dense A = triangular(LOWER, FLAG_UNIT_DIAG, filled(n, n, -1));
    assign(window(A, 0, n - count, n - count, count), filled(n - count, count, 1));
    return A;
}

static void check_growth(FLAG_Datatype type, FLAG_Method how, dense A)
{
    describe_case("%s, n = %d, method %d", type_name(type), (int)A.n, how);
    problem s = pose(type, A, random_dense(A.n, 2));
    s.X = chance_coin() ? s.B : s.X;
    assert_success(solve(how, &s));
    assert_that(backward_error(s.A->value, fetch(s.X), s.B->value) <= THRESHOLD * epsilon(type));
    assert_that(figure(&s, FLAG_FIGURE_RCOND) > 1e-5);
    scratch_release();
}

/* At the last order U overflows in single precision. */
TEST(a_solve_recovers_from_any_growth)
{
    static const FLAG_Dim orders[] = {12, 22, 35, 50, 58, 90, 140};
    FOR_EACH_TYPE (type)
        for (size_t k = 0; k < COUNT(orders); k++)
            for (size_t how = 0; how < COUNT(square_methods); how++)
                check_growth(type, square_methods[how],
                             with_growth(orders[k], (k + how) % 2 ? 2 : 1));
}

TEST(moderate_growth_is_refined_and_large_growth_goes_to_qr)
{
    problem s = pose(FLAG_DOUBLE, with_growth(30, 1), random_dense(30, 1));
    assert_success(solve(FLAG_METHOD_AUTO, &s));
    assert_that(FLAG_Report_method(&s.report) == FLAG_METHOD_LU);
    assert_that(figure(&s, FLAG_FIGURE_STEPS) >= 1);

    s = pose(FLAG_DOUBLE, with_growth(100, 2), random_dense(100, 1));
    assert_success(FLAG_Solve_mixed(FLAG_METHOD_LU, s.A->view, s.B->view, s.X->view, &s.report));
    assert_that(FLAG_Report_method(&s.report) == FLAG_METHOD_QR);
    assert_that(backward_error(s.A->value, fetch(s.X), s.B->value) <= THRESHOLD * 0x1p-52);
}

static FLAG_Error solve_as_band(FLAG_Trans trans, const problem *s)
{
    const FLAG_Dim width = s->A->value.n - 1;
    return FLAG_Band_solve(trans, FLAG_Obj_as_band(s->A->view, width, width), s->B->view,
                           s->X->view);
}

TEST(a_band_solve_recovers_from_growth)
{
    FOR_EACH_TYPE (type)
        for (FLAG_Dim n = 20; n <= 140; n += 40) {
            describe_case("%s, n = %d", type_name(type), (int)n);
            const FLAG_Trans trans = chance_coin() ? PLAIN : FLAG_CONJ_TRANSPOSE;
            problem s = pose(type, with_growth(n, n == 100 ? 2 : 1), random_dense(n, 2));
            s.X = chance_coin() ? s.B : s.X;
            assert_success(solve_as_band(trans, &s));
            assert_that(backward_error(op(trans, s.A->value), fetch(s.X), s.B->value) <=
                        THRESHOLD * epsilon(type));
            scratch_release();
        }
}

TEST(an_asynchronous_band_solve_fails_after_growth)
{
    assert_success(FLAG_Set_async(true));
    FOR_EACH_TYPE (type) {
        const double tiny = is_single(type) ? 0x1p-135 : 0x1p-1040;
        problem s = pose(type, scaled(tiny, identity(3, 3)), filled(3, 1, tiny));
        assert_success(solve_as_band(PLAIN, &s));
        assert_success(FLAG_Sync());
        s = pose(type, with_growth(60, 1), random_dense(60, 1));
        solve_as_band(PLAIN, &s);
        assert_error(FLAG_Sync(), FLAG_ERROR_SINGULAR, "FLAG_Band_solve");
    }
    assert_success(FLAG_Set_async(false));
}

/* ---- The ends of the range ---- */

/* Small integers times a power of two, so that B is exact. Near the top the norm overflows. */
TEST(a_system_at_either_end_of_the_range_is_solved)
{
    FOR_EACH_TYPE (type)
        for (int top = 0; top <= 1; top++)
            for (FLAG_Method how = FLAG_METHOD_AUTO; how <= FLAG_METHOD_BAND; how++) {
                describe_case("%s, top %d, method %d", type_name(type), top, how);
                const double unit =
                    is_single(type) ? (top ? 0x1p125 : 0x1p-149) : (top ? 0x1p1021 : 0x1p-1074);
                const dense A = MATRIX(3, 3, 7, 3, 1, 3, 6, 2, 1, 2, 5);
                const dense X = MATRIX(3, 2, 1, 0, -1, 1, 1, -1);
                problem s = pose(type, scaled(unit, A), scaled(unit, product(A, X)));
                assert_success(solve(how, &s));
                assert_that(distance(fetch(s.X), X) <= THRESHOLD * epsilon(type));
                scratch_release();
            }
}

TEST(a_huge_right_hand_side_costs_a_tiny_one_nothing)
{
    const dense B = MATRIX(2, 2, 1e305, 1.1e-305, -1e305, 1.3e-305);
    problem s = pose(FLAG_DOUBLE, identity(2, 2), B);
    assert_success(solve(FLAG_METHOD_AUTO, &s));
    assert_that(distance(fetch(s.X), B) == 0);
}

TEST(what_is_not_finite_fails_the_solve_and_leaves_x)
{
    FOR_EACH_TYPE (type)
        for (FLAG_Method how = FLAG_METHOD_AUTO; how <= FLAG_METHOD_BAND; how++) {
            describe_case("%s, method %d", type_name(type), how);
            const double large = is_single(type) ? 1e30 : 1e200;
            problem s = pose(type, scaled(1 / large, identity(2, 2)), MATRIX(2, 1, 1, large));
            assert_fails(solve(how, &s));
            s = pose(type, identity(2, 2), MATRIX(2, 1, 1, NAN));
            assert_error(solve(how, &s), FLAG_ERROR_ARGUMENT, "B holds a NaN");
            s = pose(type, MATRIX(2, 2, 1, 0, 0, INFINITY), filled(2, 1, 1));
            assert_fails(solve(how, &s));
            s = pose(type, MATRIX(2, 2, 1, NAN, 0, 1), filled(2, 1, 0));
            assert_fails(solve(how, &s));
            check_operands();
            scratch_release();
        }
}

/* ---- Solves with factors ---- */

enum { SOLVES_OF_BATCHES = 5, SOLVES = 9 };

/* With an upper triangle U as the factors, and no exchange or reflection. */
static FLAG_Error solve_with(int which, FLAG_Obj U, FLAG_Obj p, FLAG_Obj t, FLAG_Obj X)
{
    const FLAG_Obj band = which < SOLVES_OF_BATCHES ? U : FLAG_Obj_as_band(U, 0, 2);
    switch (which) {
    case 0:
        return FLAG_Chol_solve(UPPER, U, X, X);
    case 1:
        return FLAG_LU_piv_solve(U, p, X, X);
    case 2:
        return FLAG_LU_piv_solvet(FLAG_CONJ_TRANSPOSE, U, p, X, X);
    case 3:
        return FLAG_LU_nopiv_solve(U, X, X);
    case 4:
        return FLAG_QR_solve(U, t, X, X);
    case 5:
        return FLAG_Band_Chol_solve(UPPER, band, X, X);
    case 6:
        return FLAG_Band_LU_solve(PLAIN, band, p, X, X);
    case 7:
        return FLAG_Band_QR_solve(band, t, X, X);
    default:
        return FLAG_Band_solve(PLAIN, band, X, X);
    }
}

static FLAG_Obj placed(FLAG_Datatype type, dense A)
{
    return place(type, any_layout(), A)->view;
}

static void check_solves_fail(FLAG_Datatype type, dense U, dense B, FLAG_Dim column)
{
    const FLAG_Obj p = placed(FLAG_INT, filled(3, 1, 0)), t = placed(type, filled(3, 1, 0));
    for (int which = 0; which < SOLVES; which++) {
        describe_case("%s, solve %d", type_name(type), which);
        const bool async = chance_coin();
        assert_success(FLAG_Set_async(async));
        const FLAG_Error returned = solve_with(which, placed(type, U), p, t, placed(type, B));
        const FLAG_Error outcome = async ? FLAG_Sync() : returned;
        assert_singular(outcome, which < SOLVES - 1 ? column : FLAG_Status_index());
    }
}

/* Zeros in B must not hide a NaN in the factors. */
TEST(a_bad_pivot_a_nan_or_an_overflow_fails_every_solve)
{
    FOR_EACH_TYPE (type)
        for (FLAG_Dim sides = 1; sides <= 3; sides += 2) {
            const double large = is_single(type) ? 1e30 : 1e200;
            const dense ones = filled(3, sides, 1), zeros = filled(3, sides, 0);
            const dense holed = copy_of(ones);
            at(holed, 1, sides - 1)->value = NAN;
            check_solves_fail(type, MATRIX(3, 3, 2, 1, 0, 0, 0, 1, 0, 0, 2), zeros, 2);
            check_solves_fail(type, MATRIX(3, 3, 2, 1, 0, 0, 2, 1, 0, 0, NAN), ones, 3);
            check_solves_fail(type, MATRIX(3, 3, 2, 1, 0, 0, INFINITY, 1, 0, 0, 2), ones, 0);
            check_solves_fail(type, MATRIX(3, 3, 2, 0, NAN, 0, 2, 0, 0, 0, 2), zeros, 0);
            check_solves_fail(type, identity(3, 3), holed, 0);
            check_solves_fail(type, scaled(1 / large, identity(3, 3)), scaled(large, ones), 0);
            scratch_release();
        }
}

TEST(nan_among_the_multipliers_or_reflectors_of_a_band_is_found)
{
    FOR_EACH_FACTORIZATION (kind) {
        const band_size size = {40, 40, 3, 3};
        const band_case c =
            factored_case(kind, any_type(), any_storage(), regular_band(kind, size));
        const bool is_above = kind == BAND_CHOL && c.uplo == UPPER;
        const FLAG_Obj element = FLAG_Obj_view(c.F, is_above ? 20 : 22, is_above ? 22 : 20, 1, 1);
        const FLAG_Obj X = placed(c.type, filled(40, 1, 0));
        assert_success(FLAG_Set(FLAG_Scalar(NAN), element));
        assert_singular(solve_band(&c, PLAIN, X, X), 0);
    }
}

static FLAG_Obj three_of(FLAG_Datatype type, dense A)
{
    const FLAG_Obj batch = scratch_batch(type, A.m, A.n, 3);
    assert_success(FLAG_Copy(placed(type, A), batch));
    return batch;
}

TEST(each_member_of_a_batch_fails_by_itself)
{
    for (int which = 0; which < SOLVES_OF_BATCHES; which++) {
        const FLAG_Datatype type = any_type();
        describe_case("%s, solve %d", type_name(type), which);
        const FLAG_Obj U = three_of(type, identity(3, 3)), X = three_of(type, filled(3, 2, 1));
        const FLAG_Obj p = three_of(FLAG_INT, filled(3, 1, 0)), t = three_of(type, filled(3, 1, 0));
        assert_success(
            FLAG_Set(FLAG_Scalar(NAN), FLAG_Obj_member(FLAG_Obj_view(X, 2, 1, 1, 1), 2)));
        assert_success(FLAG_Set(FLAG_ZERO, FLAG_Obj_member(FLAG_Obj_view(U, 1, 1, 1, 1), 0)));
        assert_error(solve_with(which, U, p, t, X), FLAG_ERROR_SINGULAR, "column 2 in member 0");

        FLAG_Error codes[3];
        FLAG_Dim columns[3];
        assert_success(FLAG_Batch_status(U, codes, columns));
        assert_that(codes[0] == FLAG_ERROR_SINGULAR && columns[0] == 2);
        assert_that(codes[1] == FLAG_SUCCESS);
        assert_that(codes[2] == FLAG_ERROR_SINGULAR && columns[2] == 0);
        assert_that(distance(contents(FLAG_Obj_member(X, 1)), filled(3, 2, 1)) == 0);
    }
}

TEST(refinement_fails_on_bad_factors_even_if_x_is_right)
{
    const FLAG_Obj A = placed(FLAG_DOUBLE, identity(2, 2)), p = placed(FLAG_INT, filled(2, 1, 0));
    const FLAG_Obj B = placed(FLAG_DOUBLE, filled(2, 1, 1)), X = duplicate(B);
    const FLAG_Obj zero = placed(FLAG_DOUBLE, MATRIX(2, 2, 1, 0, 0, 0));
    const FLAG_Obj holed = placed(FLAG_DOUBLE, MATRIX(2, 2, 1, 0, NAN, 1));
    assert_singular(FLAG_Chol_refine(LOWER, A, zero, B, X, NULL, NULL), 2);
    assert_singular(FLAG_Chol_refine(LOWER, A, holed, B, X, NULL, NULL), 0);
    assert_success(FLAG_Chol_refine(UPPER, A, holed, B, X, NULL, NULL));
    assert_singular(FLAG_LU_piv_refine(PLAIN, holed, A, p, B, X, NULL, NULL), 0);
}

/* ---- Inverses ---- */

TEST(an_inverse_that_is_not_finite_is_a_failure)
{
    FOR_EACH_TYPE (type) {
        describe_case("%s", type_name(type));
        const double tiny = is_single(type) ? 1e-40 : 1e-310;
        const FLAG_Obj p = placed(FLAG_INT, filled(2, 1, 0));
        const dense small = MATRIX(2, 2, 1, 0, 0, tiny), holed = MATRIX(2, 2, 1, 0, NAN, 1);
        const dense cases[] = {small, holed, MATRIX(2, 2, 1, 0, 0, INFINITY)};
        for (size_t k = 0; k < COUNT(cases); k++) {
            assert_singular(FLAG_Trinv(LOWER, FLAG_NONUNIT_DIAG, placed(type, cases[k])), 0);
            assert_singular(FLAG_LU_piv_inverse(placed(type, cases[k]), p), 0);
        }
        assert_singular(FLAG_Trinv(LOWER, FLAG_UNIT_DIAG, placed(type, holed)), 0);
        assert_singular(FLAG_SPDinv(UPPER, placed(type, small)), 0);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(a_solve_recovers_from_any_growth),
        library_test(moderate_growth_is_refined_and_large_growth_goes_to_qr),
        library_test(a_band_solve_recovers_from_growth),
        library_test(an_asynchronous_band_solve_fails_after_growth),
        library_test(a_system_at_either_end_of_the_range_is_solved),
        library_test(a_huge_right_hand_side_costs_a_tiny_one_nothing),
        library_test(what_is_not_finite_fails_the_solve_and_leaves_x),
        library_test(a_bad_pivot_a_nan_or_an_overflow_fails_every_solve),
        library_test(nan_among_the_multipliers_or_reflectors_of_a_band_is_found),
        library_test(each_member_of_a_batch_fails_by_itself),
        library_test(refinement_fails_on_bad_factors_even_if_x_is_right),
        library_test(an_inverse_that_is_not_finite_is_a_failure),
    };
    return RUN_TESTS(tests, argc, argv);
}
