/* FLAG_Solve by FLAG_METHOD_LDL, for one matrix. */
#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/indefinite.h"
#include "support/factor/system.h"
#include "support/runtime/ledger.h"
#include "support/scratch.h"

#define HERMITIAN FLAG_CONJUGATE

static FLAG_Error solve(problem *s)
{
    return FLAG_Solve(FLAG_METHOD_LDL, FLAG_NO_REFINE + chance_coin(), s->A->view, s->B->view,
                      s->X->view, &s->report);
}

static bool has_inertia(const problem *s, double positive, double negative, double zero)
{
    return agree(figure(s, FLAG_FIGURE_POSITIVE), positive, 0) &&
           agree(figure(s, FLAG_FIGURE_NEGATIVE), negative, 0) &&
           agree(figure(s, FLAG_FIGURE_ZERO), zero, 0);
}

static problem solved_system(FLAG_Datatype type, dense A, dense B)
{
    problem s = pose(type, A, B);
    assert_success(solve(&s));
    assert_int_equal(FLAG_Report_method(&s.report), FLAG_METHOD_LDL);
    expect(s.X, fetch(s.X));
    check_solution(type, s.A->value, s.X->expected, s.B->value);
    check_operands();
    return s;
}

TEST(kkt_systems_are_solved_with_their_inertia)
{
    static const FLAG_Dim shapes[][2] = {{0, 0}, {1, 0}, {1, 1}, {9, 4}, {40, 40}, {70, 11}};
    FOR_EACH_TYPE (type)
        FOR_EACH_CONJ(conj)
    for (size_t i = 0; i < COUNT(shapes); i++) {
        const FLAG_Dim n = shapes[i][0], k = shapes[i][1];
        describe_case("%s, conj %d, n = %ld, k = %ld", type_name(type), conj, n, k);
        const problem s = solved_system(type, saddle_point(conj, i % 2 == 0 ? 0.25 : 1, n, k),
                                        random_dense(n + k, chance_between(0, 3)));
        assert_that(figure(&s, FLAG_FIGURE_RCOND) > 0.001);
        assert_that(conj == HERMITIAN || !is_complex(type) || k == 0
                        ? has_inertia(&s, (double)n, (double)k, 0)
                        : has_inertia(&s, NAN, NAN, NAN));
        scratch_release();
    }
}

TEST(so_are_systems_at_the_ends_of_the_range)
{
    FOR_EACH_TYPE (type)
        for (int sign = -1; sign <= 1; sign += 2) {
            const double scale = ldexp(1, sign * (is_single(type) ? 120 : 1015));
            const problem s = solved_system(type, scaled(scale, indefinite(HERMITIAN, 21)),
                                            scaled(scale, random_dense(21, 1)));
            assert_that(has_inertia(&s, 11, 10, 0));
            scratch_release();
        }
}

TEST(other_methods_give_no_inertia)
{
    problem s = pose(FLAG_DOUBLE, MATRIX(2, 2, 0, 1, 1, 0), MATRIX(2, 1, 3, 5));
    assert_success(solve(&s));
    assert_that(has_inertia(&s, 1, 1, 0) && distance(fetch(s.X), MATRIX(2, 1, 5, 3)) == 0);
    assert_success(
        FLAG_Solve(FLAG_METHOD_LU, FLAG_NO_REFINE, s.A->view, s.B->view, s.X->view, &s.report));
    assert_that(has_inertia(&s, NAN, NAN, NAN));
}

/* The last constraint is `weight` times its unknown. */
static problem with_weak_constraint(FLAG_Datatype type, double weight)
{
    const dense K = MATRIX(4, 4, 1, 0, 1, 0, 0, 1, 0, weight, 1, 0, 0, 0, 0, weight, 0, 0);
    return pose(type, K, filled(4, 1, 1));
}

TEST(singular_matrices_fail_and_nearly_singular_ones_warn)
{
    FOR_EACH_TYPE (type) {
        problem s = with_weak_constraint(type, 0);
        assert_singular(solve(&s), 4);
        assert_that(has_inertia(&s, 2, 1, 1) && figure(&s, FLAG_FIGURE_RCOND) == 0);
        check_operands();

        s = with_weak_constraint(type, 0x1p-30);
        assert_error(solve(&s), FLAG_WARNING_ILL_CONDITIONED, "rcond");
        assert_that(has_inertia(&s, 2, 2, 0));
        check_solution(type, s.A->value, fetch(s.X), s.B->value);
        scratch_release();
    }
}

TEST(numbers_that_are_not_finite_fail_and_leave_x_alone)
{
    FOR_EACH_TYPE (type)
        for (int fault = 0; fault < 6; fault++) {
            describe_case("%s, fault %d", type_name(type), fault);
            const dense A = indefinite(HERMITIAN, 6), B = random_dense(6, 1);
            entry *places[] = {at(A, 4, 1), at(A, 1, 4), at(B, 2, 0)};
            places[fault / 2]->value = fault % 2 == 0 ? NAN : INFINITY;
            problem s = pose(type, A, B);
            const FLAG_Error outcome = solve(&s);
            assert_int_equal(outcome, fault < 2 ? FLAG_ERROR_SINGULAR : FLAG_ERROR_ARGUMENT);
            assert_fails(outcome);
            check_operands();
            scratch_release();
        }
}

TEST(symmetry_may_be_off_by_rounding_alone)
{
    FOR_EACH_TYPE (type)
        FOR_EACH_CONJ(conj)
        {
            const dense A = indefinite(conj, 8);
            at(A, 2, 5)->value += 4 * epsilon(type);
            solved_system(type, A, random_dense(8, 1));
            at(A, 2, 5)->value += 1000 * epsilon(type);
            problem s = pose(type, A, random_dense(8, 1));
            assert_error(solve(&s), FLAG_ERROR_ARGUMENT, "LDL needs a Hermitian or symmetric A");
            check_operands();
            scratch_release();
        }
}

TEST(other_shapes_and_mixed_precision_are_refused)
{
    problem s = pose(FLAG_DOUBLE, identity(3, 3), filled(3, 1, 1));
    const FLAG_Obj A = s.A->view, B = s.B->view, X = s.X->view;
    const FLAG_Method ldl = FLAG_METHOD_LDL;
    assert_error(FLAG_Solve(ldl, FLAG_REFINE, FLAG_Obj_as_band(duplicate(A), 1, 1), B, X, NULL),
                 FLAG_ERROR_SHAPE, "A is a band");
    assert_error(FLAG_Solve(ldl, FLAG_REFINE, FLAG_Obj_view(A, 0, 0, 3, 2), B, X, NULL),
                 FLAG_ERROR_SHAPE, "square");
    assert_error(FLAG_Solve(ldl + 1, FLAG_REFINE, A, B, X, NULL), FLAG_ERROR_ARGUMENT, "method");
    assert_error(FLAG_Solve_mixed(ldl, A, B, X, NULL), FLAG_ERROR_ARGUMENT, "method");
}

TEST(each_allocation_fails_in_turn_and_nothing_leaks)
{
    for (FLAG_Dim count = 0; count <= 2; count += 2)
        for (long doomed = 0;; doomed++) {
            describe_case("%ld members, allocation %ld fails", count, doomed);
            const dense members[] = {indefinite(FLAG_NO_CONJUGATE, 3), indefinite(HERMITIAN, 3)};
            const FLAG_Obj all = batch_of(FLAG_COMPLEX, members, 2);
            const FLAG_Obj A = count > 0 ? all : FLAG_Obj_member(all, 1);
            const FLAG_Obj B = count > 0 ? batch_of(FLAG_COMPLEX, members, 2) : duplicate(A);
            ledger_open(doomed);
            const FLAG_Error outcome = FLAG_Solve(FLAG_METHOD_LDL, FLAG_REFINE, A, B, B, NULL);
            const bool has_coped = ledger_close().requests <= doomed;
            assert_int_equal(outcome, has_coped ? FLAG_SUCCESS : FLAG_ERROR_MEMORY);
            FLAG_Status_clear();
            scratch_release();
            if (has_coped)
                break;
        }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(kkt_systems_are_solved_with_their_inertia),
        library_test(so_are_systems_at_the_ends_of_the_range),
        library_test(other_methods_give_no_inertia),
        library_test(singular_matrices_fail_and_nearly_singular_ones_warn),
        library_test(numbers_that_are_not_finite_fail_and_leave_x_alone),
        library_test(symmetry_may_be_off_by_rounding_alone),
        library_test(other_shapes_and_mixed_precision_are_refused),
        library_test(each_allocation_fails_in_turn_and_nothing_leaks),
    };
    return RUN_TESTS(tests, argc, argv);
}
