/* Least squares with constraints. The problems are convex, so the first-order conditions prove a
   solution. */
#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/harness.h"
#include "support/operand.h"
#include "support/scratch.h"

typedef struct program {
    dense A, b, C, d;
    FLAG_Dim equalities;
} program;

typedef struct answer {
    FLAG_Error error;
    dense x, multipliers;
} answer;

static dense rounded(FLAG_Datatype type, dense A)
{
    return place(type, HOST_COLUMNS, A)->value;
}

static dense reals(FLAG_Dim m, FLAG_Dim n)
{
    return rounded(FLAG_DOUBLE, random_dense(m, n));
}

static dense row_of(dense A, FLAG_Dim i)
{
    return window(A, i, 0, 1, A.n);
}

/* By FLAG_LSE where that applies. The inputs must stay as they are, and x after a failure. */
static answer solve(FLAG_Datatype type, program p)
{
    const operand *inputs[] = {place(type, any_layout(), p.A), place(type, any_layout(), p.b),
                               place(type, any_layout(), p.C), place(type, any_layout(), p.d)};
    const FLAG_Obj A = inputs[0]->view, b = inputs[1]->view, C = inputs[2]->view,
                   d = inputs[3]->view;
    const operand *x = place(type, any_layout(), filled(p.A.n, 1, 7));
    const operand *l = place(type, any_layout(), filled(p.C.m, 1, 7));
    const FLAG_Error error = p.equalities == p.C.m
                                 ? FLAG_LSE(A, b, C, d, x->view, &l->view)
                                 : FLAG_LSI(A, b, C, d, p.equalities, x->view, &l->view);
    for (size_t k = 0; k < COUNT(inputs); k++)
        assert_close("an input", type, fetch(inputs[k]), inputs[k]->value);
    if (error != FLAG_SUCCESS)
        assert_close("x", type, fetch(x), x->value);
    return (answer){error, fetch(x), fetch(l)};
}

static dense check_program(FLAG_Datatype type, program p)
{
    p = (program){rounded(type, p.A), rounded(type, p.b), rounded(type, p.C), rounded(type, p.d),
                  p.equalities};
    const answer a = solve(type, p);
    assert_success(a.error);
    const double tolerance = THRESHOLD * (double)(p.A.n + 1) * epsilon(type);
    const double size = frobenius_norm(a.x),
                 misfit = frobenius_norm(p.A) * size + frobenius_norm(p.b);
    const dense misses = difference(product(p.C, a.x), p.d);
    double scale = frobenius_norm(p.A) * misfit;
    for (FLAG_Dim i = 0; i < p.C.m; i++) {
        const double complex miss = at(misses, i, 0)->value, l = at(a.multipliers, i, 0)->value;
        const double length = frobenius_norm(row_of(p.C, i));
        const double noise = tolerance * (length * fmax(size, 1) + cabs(at(p.d, i, 0)->value));
        if (!((i < p.equalities || l != 0 ? cabs(miss) : creal(miss)) <= noise))
            fail_case("constraint %ld is missed by %g", i, creal(miss));
        assert_that(i < p.equalities || creal(l) >= 0);
        scale += cabs(l) * length;
    }
    const dense gradient = sum(product(adjoint(p.A), difference(product(p.A, a.x), p.b)),
                               product(adjoint(p.C), a.multipliers));
    if (!(frobenius_norm(gradient) <= tolerance * scale))
        fail_case("the gradient is %g of its terms", frobenius_norm(gradient) / scale);
    return a.x;
}

/* ---- Equalities ---- */

TEST(equalities_hold_in_every_type_and_shape)
{
    static const FLAG_Dim shapes[][3] = {{0, 0, 0},    {1, 1, 0},      {1, 1, 1},   {0, 3, 3},
                                         {5, 3, 1},    {2, 5, 3},      {40, 33, 0}, {40, 33, 32},
                                         {30, 70, 45}, {150, 140, 130}};
    FOR_EACH_TYPE (type)
        for (size_t k = 0; k < COUNT(shapes); k++) {
            const FLAG_Dim m = shapes[k][0], n = shapes[k][1], p = shapes[k][2];
            describe_case("%s, %ld x %ld with %ld equalities", type_name(type), m, n, p);
            check_program(type, (program){random_dense(m, n), random_dense(m, 1),
                                          random_dense(p, n), random_dense(p, 1), p});
            scratch_release();
        }
}

TEST(the_nearest_point_of_a_plane_has_its_multiplier)
{
    const program p = {identity(3, 3), MATRIX(3, 1, 1, 2, 3), MATRIX(1, 3, 1, 1, 1),
                       MATRIX(1, 1, 3), 1};
    const answer a = solve(FLAG_DOUBLE, p);
    assert_success(a.error);
    assert_that(distance(a.x, MATRIX(3, 1, 0, 1, 2)) < 1e-14);
    assert_that(distance(a.multipliers, MATRIX(1, 1, 1)) < 1e-14);
}

TEST(dependent_equalities_are_solved_or_found_to_contradict)
{
    FOR_EACH_TYPE (type)
        for (FLAG_Dim p = 5; p <= 15; p += 10) {
            const dense C = rounded(type, product(rounded(type, random_dense(p, 3)),
                                                  rounded(type, random_dense(3, 8))));
            assign(row_of(C, 1), filled(1, 8, 0));
            const program q = {random_dense(9, 8), random_dense(9, 1), C,
                               product(C, rounded(type, random_dense(8, 1))), p};
            check_program(type, q);
            at(q.d, chance_between(0, p - 1), 0)->value += 0.01;
            assert_error(solve(type, q).error, FLAG_ERROR_INFEASIBLE, "FLAG_LSE", "contradict");
        }
}

TEST(a_solution_that_is_not_unique_is_refused)
{
    const dense A = MATRIX(3, 3, 1, 1, 0, 2, 2, 1, 3, 3, 5), b = MATRIX(3, 1, 1, 2, 4);
    const dense one = MATRIX(1, 1, 1);
    check_program(FLAG_DOUBLE, (program){A, b, MATRIX(1, 3, 1, -1, 0), one, 1});
    assert_error(solve(FLAG_DOUBLE, (program){A, b, MATRIX(1, 3, 1, 1, 1), one, 1}).error,
                 FLAG_ERROR_SINGULAR, "not unique");
    assert_error(solve(FLAG_DOUBLE, (program){A, b, MATRIX(1, 3, 1, -1, 0), one, 0}).error,
                 FLAG_ERROR_SINGULAR, "FLAG_LSI");
    assert_error(solve(FLAG_DOUBLE, (program){row_of(A, 0), one, row_of(A, 1), one, 1}).error,
                 FLAG_ERROR_SINGULAR, "not unique");
}

/* ---- Inequalities ---- */

/* Some point meets them all, a third of them exactly. */
static program feasible_program(FLAG_Dim n, FLAG_Dim count, FLAG_Dim equalities)
{
    const dense C = reals(count, n), d = product(C, reals(n, 1));
    for (FLAG_Dim i = equalities; i < count; i++)
        at(d, i, 0)->value += chance_between(0, 2) > 0 ? fabs(chance_real()) : 0;
    return (program){reals(2 * n, n), scaled(5, reals(2 * n, 1)), C, d, equalities};
}

TEST(random_programs_are_solved)
{
    for (int round = 0; round < (on_gpu() ? 60 : 300); round++) {
        const FLAG_Dim n = chance_between(1, round % 30 ? 12 : 150);
        const FLAG_Dim equalities = chance_coin() ? chance_between(0, n) : 0;
        const program p = feasible_program(n, equalities + chance_between(1, 4 * n), equalities);
        for (FLAG_Dim i = 1; i < p.C.m; i++) {
            const FLAG_Dim twin = chance_between(0, 7) == 0 ? chance_between(0, i - 1) : i;
            const double s = pow(10, 8 * chance_real());
            assign(row_of(p.C, i), scaled(s, row_of(p.C, twin)));
            assign(row_of(p.d, i), scaled(s, row_of(p.d, twin)));
        }
        describe_case("round %d: %ld unknowns, %ld of %ld equalities", round, n, equalities, p.C.m);
        check_program(FLAG_DOUBLE, p);
        scratch_release();
    }
}

/* The last row is minus a positive combination of the others, with a bound that leaves no room or
   less than none. */
TEST(inequalities_that_leave_no_room_differ_from_a_contradiction)
{
    for (int round = 0; round < (on_gpu() ? 20 : 100); round++) {
        const FLAG_Dim n = chance_between(1, 10), count = chance_between(1, n);
        const dense C = reals(count + 1, n), weights = sum(filled(1, count, 2), reals(1, count));
        assign(row_of(C, count), scaled(-1, product(weights, window(C, 0, 0, count, n))));
        const program p = {reals(2 * n, n), reals(2 * n, 1), C, product(C, reals(n, 1)),
                           chance_between(0, count)};
        describe_case("round %d: %ld unknowns, %ld of %ld equalities", round, n, p.equalities, C.m);
        check_program(FLAG_DOUBLE, p);
        at(p.d, count, 0)->value -= 1e-6;
        assert_error(solve(FLAG_DOUBLE, p).error, FLAG_ERROR_INFEASIBLE, "FLAG_LSI");
        scratch_release();
    }
}

TEST(a_distant_target_costs_the_constraints_no_digits)
{
    const program p = {identity(2, 2), MATRIX(2, 1, 1e12, 3e12), MATRIX(2, 2, 1, 1, -1, 2),
                       MATRIX(2, 1, 0.3, 0.3), 0};
    assert_that(distance(check_program(FLAG_DOUBLE, p), MATRIX(2, 1, 0.1, 0.2)) < 1e-15);
}

TEST(the_scale_of_the_objective_or_of_an_unknown_does_not_matter)
{
    const program p = feasible_program(6, 12, 0);
    const dense x = check_program(FLAG_DOUBLE, p);
    for (int sign = -1; sign <= 1; sign += 2) {
        const double s = pow(1e150, sign);
        const answer a = solve(FLAG_DOUBLE, (program){scaled(s, p.A), scaled(s, p.b), p.C, p.d, 0});
        assert_success(a.error);
        assert_that(distance(a.x, x) < 1e-12);
    }
    const answer a = solve(FLAG_DOUBLE, (program){MATRIX(2, 2, 1e-20, 0, 0, 1), MATRIX(2, 1, 1, 5),
                                                  MATRIX(1, 2, 0, 1), MATRIX(1, 1, 2), 0});
    assert_success(a.error);
    assert_close("x", FLAG_DOUBLE, a.x, scaled(1, MATRIX(2, 1, 1e20, 2)));
}

/* A diag(units) */
static dense in_units(dense A, dense units)
{
    const dense B = scaled(1, A);
    FOR_EACH_ENTRY (i, j, B)
        at(B, i, j)->value *= at(units, j, 0)->value;
    return B;
}

/* Some rows of C are bounds, and the first stands twice. */
TEST(each_unknown_and_each_constraint_may_have_its_own_scale)
{
    for (int round = 0; round < (on_gpu() ? 30 : 200); round++) {
        const FLAG_Dim n = chance_between(3, 8), equalities = chance_between(2, n);
        const FLAG_Dim count = equalities + (chance_coin() ? 2 * n : 0);
        const program p = feasible_program(n, count, equalities);
        assign(row_of(p.C, 1), scaled(3, row_of(p.C, 0)));
        assign(row_of(p.d, 1), scaled(3, row_of(p.d, 0)));
        if (round % 3 == 0)
            assign(window(p.A, 0, 0, p.A.m, 1), filled(p.A.m, 1, 0));
        const FLAG_Dim bounds = round % 2 ? (count - equalities) / 2 : 0;
        assign(window(p.C, equalities, 0, bounds, n), identity(bounds, n));
        assign(window(p.d, equalities, 0, bounds, 1), filled(bounds, 1, 1));
        describe_case("round %d: %ld unknowns, %ld of %ld equalities", round, n, equalities, count);
        const dense x = check_program(FLAG_DOUBLE, p), units = filled(n, 1, 0);

        FOR_EACH_ENTRY (i, j, units)
            at(units, i, j)->value = pow(10, 12 * chance_real());
        const program q = {in_units(p.A, units), p.b, in_units(p.C, units), p.d, equalities};
        for (FLAG_Dim i = 0; i < count; i++) {
            const double s = pow(10, 12 * chance_real());
            assign(row_of(q.C, i), scaled(s, row_of(q.C, i)));
            assign(row_of(q.d, i), scaled(s, row_of(q.d, i)));
        }
        const answer a = solve(FLAG_DOUBLE, q);
        assert_success(a.error);
        assert_that(distance(in_units(adjoint(a.x), units), adjoint(x)) < 1e-9);
        at(q.d, 1, 0)->value *= 1.01;
        assert_error(solve(FLAG_DOUBLE, q).error, FLAG_ERROR_INFEASIBLE, "contradict");
        scratch_release();
    }
}

TEST(equalities_that_differ_in_a_small_column_are_both_met)
{
    for (int is_in_A = 0; is_in_A <= 1; is_in_A++) {
        const double a = is_in_A ? 1e20 : 1, c = is_in_A ? 1 : 1e-20;
        const answer found =
            solve(FLAG_DOUBLE, (program){MATRIX(2, 2, 1, 0, 0, a), MATRIX(2, 1, 0, 0),
                                         MATRIX(2, 2, 1, c, 1, -c), MATRIX(2, 1, 3, 1), 2});
        assert_success(found.error);
        assert_that(cabs(at(found.x, 0, 0)->value - 2) < 1e-14);
        assert_that(cabs(at(found.x, 1, 0)->value * c - 1) < 1e-14);
    }
}

TEST(a_multiplier_that_overflows_is_a_failure_only_if_it_is_wanted)
{
    const program p = {MATRIX(1, 1, 1e200), MATRIX(1, 1, 3e200), MATRIX(1, 1, 1), MATRIX(1, 1, 2),
                       1};
    assert_error(solve(FLAG_DOUBLE, p).error, FLAG_ERROR_NO_CONVERGENCE, "multiplier overflows");
    const operand *x = place(FLAG_DOUBLE, any_layout(), filled(1, 1, 7));
    assert_success(FLAG_LSE(place(FLAG_DOUBLE, any_layout(), p.A)->view,
                            place(FLAG_DOUBLE, any_layout(), p.b)->view,
                            place(FLAG_DOUBLE, any_layout(), p.C)->view,
                            place(FLAG_DOUBLE, any_layout(), p.d)->view, x->view, NULL));
    assert_close("x", FLAG_DOUBLE, fetch(x), p.d);
}

/* ---- Non-negative unknowns ---- */

static dense check_nonnegative(dense A, dense b)
{
    const operand *x = place(FLAG_DOUBLE, any_layout(), filled(A.n, 1, 7));
    double claimed = NAN;
    assert_success(FLAG_NNLS(place(FLAG_DOUBLE, any_layout(), A)->view,
                             place(FLAG_DOUBLE, any_layout(), b)->view, x->view, &claimed));
    const dense X = fetch(x), r = difference(b, product(A, X)),
                slopes = product(op(FLAG_TRANSPOSE, A), r);
    double size = frobenius_norm(b);
    FLAG_Dim positive = 0;
    for (FLAG_Dim j = 0; j < A.n; j++)
        size += frobenius_norm(window(A, 0, j, A.m, 1)) * cabs(at(X, j, 0)->value);
    const double noise = THRESHOLD * sqrt((double)A.m) * epsilon(FLAG_DOUBLE) * size;
    for (FLAG_Dim j = 0; j < A.n; j++) {
        const double value = creal(at(X, j, 0)->value), slope = creal(at(slopes, j, 0)->value);
        assert_that(value >= 0);
        if (!((value > 0 ? fabs(slope) : slope) <= noise * frobenius_norm(window(A, 0, j, A.m, 1))))
            fail_case("x[%ld] is %g, with a slope of %g", j, value, slope);
        positive += value > 0;
    }
    assert_that(positive <= A.m && fabs(claimed - frobenius_norm(r)) <= noise);
    return X;
}

TEST(a_negative_unknown_is_not_merely_clipped)
{
    const dense x = check_nonnegative(MATRIX(3, 2, 1, 0, 1, 1, 1, 2), MATRIX(3, 1, 3, 2, 1));
    assert_close("x", FLAG_DOUBLE, x, scaled(1, MATRIX(2, 1, 2, 0)));
}

TEST(matrices_of_any_shape_rank_and_scale_get_non_negative_solutions)
{
    for (int round = 0; round < (on_gpu() ? 80 : 400); round++) {
        const FLAG_Dim most = round % 20 ? 14 : 160;
        const FLAG_Dim m = chance_between(0, most), n = chance_between(0, most);
        const FLAG_Dim rank = chance_between(1, most);
        dense A = chance_coin() ? reals(m, n) : product(reals(m, rank), reals(rank, n));
        A = chance_coin() ? A : sum(A, filled(m, n, 1));
        const dense x = reals(n, 1);
        FOR_EACH_ENTRY (i, j, x)
            at(x, i, j)->value = fmax(0, creal(at(x, i, j)->value));
        const dense b = chance_coin() ? reals(m, 1) : product(A, x);
        for (FLAG_Dim j = 0; j < n && round % 3 == 0; j++) {
            const dense twin = window(A, 0, chance_between(j, j + 1 < n ? j + 1 : j), m, 1);
            const double s = chance_between(0, 9) > 0 ? pow(10, 30 * chance_real()) : 0;
            assign(window(A, 0, j, m, 1), scaled(s, twin));
        }
        describe_case("round %d: %ld x %ld", round, m, n);
        check_nonnegative(A, b);
        scratch_release();
    }
}

/* Its columns are close to dependent, and the solution is a few spikes. */
TEST(a_blurred_signal_is_restored)
{
    const dense A = filled(120, 100, 0), x = filled(100, 1, 0);
    FOR_EACH_ENTRY (i, j, A)
        at(A, i, j)->value = exp(-pow((double)(i - j - 10), 2) / 50);
    at(x, 20, 0)->value = at(x, 57, 0)->value = at(x, 80, 0)->value = 1;
    check_nonnegative(A, sum(product(A, x), scaled(1e-3, reals(120, 1))));
    assert_that(distance(check_nonnegative(A, product(A, x)), x) < 1e-6);
}

TEST(columns_enter_and_leave_in_blocks)
{
    const dense A = reals(400, 300), b = reals(400, 1);
    const FLAG_Obj x = scratch_object(FLAG_DOUBLE, 300, 1);
    const FLAG_Obj matrix = place(FLAG_DOUBLE, ODD_COLUMNS, A)->view;
    const FLAG_Obj target = place(FLAG_DOUBLE, ODD_COLUMNS, b)->view;
    assert_success(FLAG_Reset_counts());
    assert_success(FLAG_NNLS(matrix, target, x, NULL));
    assert_that(FLAG_Get_count(FLAG_COUNT_DOWNLOADS) < 50); /* about 150 unknowns are positive */
}

/* ---- Bad input ---- */

TEST(bad_arguments_are_refused)
{
    const FLAG_Obj A = place(FLAG_DOUBLE, ODD_COLUMNS, reals(3, 2))->view;
    const FLAG_Obj F = place(FLAG_FLOAT, ODD_COLUMNS, reals(3, 2))->view;
    const FLAG_Obj b = FLAG_Obj_view(A, 0, 0, 3, 1), x = scratch_object(FLAG_DOUBLE, 2, 1);
    const FLAG_Obj f = FLAG_Obj_view(F, 0, 0, 3, 1), y = scratch_object(FLAG_FLOAT, 2, 1);
    assert_error(FLAG_NNLS(A, x, x, NULL), FLAG_ERROR_SHAPE, "FLAG_NNLS", "row of A");
    assert_error(FLAG_NNLS(A, b, b, NULL), FLAG_ERROR_SHAPE, "column of A");
    assert_error(FLAG_NNLS(F, f, y, NULL), FLAG_ERROR_TYPE, "FLAG_DOUBLE");
    assert_error(FLAG_LSI(F, f, F, f, 0, y, NULL), FLAG_ERROR_TYPE, "FLAG_DOUBLE");
    assert_error(FLAG_LSE(A, b, b, b, x, NULL), FLAG_ERROR_SHAPE, "columns of A");
    assert_error(FLAG_LSE(A, b, A, x, x, NULL), FLAG_ERROR_SHAPE, "row of C");
    assert_error(FLAG_LSE(A, b, A, b, x, &x), FLAG_ERROR_SHAPE, "multiplier");
    assert_error(FLAG_LSI(A, b, A, b, 4, x, NULL), FLAG_ERROR_ARGUMENT, "equalities is 4");

    for (int k = 0; k < 4; k++) {
        const program p = feasible_program(3, 4, 1);
        const dense parts[] = {p.A, p.b, p.C, p.d};
        const FLAG_Obj z = scratch_object(FLAG_DOUBLE, 3, 1);
        at(parts[k], 2, 0)->value = INFINITY;
        assert_error(solve(FLAG_DOUBLE, p).error, FLAG_ERROR_ARGUMENT, "infinity");
        if (k < 2)
            assert_error(FLAG_NNLS(place(FLAG_DOUBLE, HOST_ROWS, p.A)->view,
                                   place(FLAG_DOUBLE, HOST_ROWS, p.b)->view, z, NULL),
                         FLAG_ERROR_ARGUMENT, "infinity");
    }
}

/* (-1, 0) alone meets the constraints. */
TEST(a_single_feasible_point_is_found_whatever_the_scales_of_the_unknowns)
{
    for (int exponent = 0; exponent <= 3; exponent++) {
        const double s = pow(10, exponent);
        describe_case("A is diag(%g, %g)", s, 1 / s);
        const answer a = solve(
            FLAG_DOUBLE, (program){MATRIX(2, 2, s, 0, 0, 1 / s), MATRIX(2, 1, 0, -2),
                                   MATRIX(3, 2, -1, 0, 1, 2, 0, -2), MATRIX(3, 1, 1, -1, 0), 0});
        assert_success(a.error);
        assert_that(distance(a.x, MATRIX(2, 1, -1, 0)) < 1e-8);
    }
}

/* The wedge x1 >= 1 + |x2|. */
TEST(an_ill_conditioned_objective_gives_the_solution_or_says_that_it_cannot)
{
    for (int exponent = 0; exponent <= 20; exponent += 2) {
        describe_case("A is diag(1, 1e-%d)", exponent);
        const answer a = solve(
            FLAG_DOUBLE, (program){MATRIX(2, 2, 1, 0, 0, pow(10, -exponent)), MATRIX(2, 1, 0, 0),
                                   MATRIX(2, 2, -1, 1, -1, -1), MATRIX(2, 1, -1, -1), 0});
        if (a.error == FLAG_SUCCESS || exponent <= 6)
            assert_that(a.error == FLAG_SUCCESS && distance(a.x, MATRIX(2, 1, 1, 0)) < 1e-7);
        else
            assert_error(a.error, FLAG_ERROR_NO_CONVERGENCE, "ill-conditioned");
    }
}

TEST(a_solution_that_overflows_or_overlaps_its_multipliers_is_refused)
{
    const dense b = MATRIX(2, 1, 1e200, 1e200), C = MATRIX(1, 2, 1, 0), d = MATRIX(1, 1, 1);
    for (int equalities = 0; equalities <= 1; equalities++)
        assert_error(
            solve(FLAG_DOUBLE, (program){scaled(1e-200, identity(2, 2)), b, C, d, equalities})
                .error,
            FLAG_ERROR_NO_CONVERGENCE, "overflows");

    const FLAG_Obj tiny = place(FLAG_DOUBLE, any_layout(), MATRIX(1, 1, 1e-200))->view;
    const FLAG_Obj huge = place(FLAG_DOUBLE, any_layout(), MATRIX(1, 1, 1e200))->view;
    const operand *x = place(FLAG_DOUBLE, any_layout(), d);
    assert_error(FLAG_NNLS(tiny, huge, x->view, NULL), FLAG_ERROR_NO_CONVERGENCE, "overflows");
    assert_error(FLAG_LSE(huge, huge, huge, huge, x->view, &x->view), FLAG_ERROR_ARGUMENT,
                 "x overlaps multipliers");
    assert_close("x", FLAG_DOUBLE, fetch(x), d);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(equalities_hold_in_every_type_and_shape),
        library_test(the_nearest_point_of_a_plane_has_its_multiplier),
        library_test(dependent_equalities_are_solved_or_found_to_contradict),
        library_test(a_solution_that_is_not_unique_is_refused),
        library_test(random_programs_are_solved),
        library_test(inequalities_that_leave_no_room_differ_from_a_contradiction),
        library_test(a_distant_target_costs_the_constraints_no_digits),
        library_test(the_scale_of_the_objective_or_of_an_unknown_does_not_matter),
        library_test(each_unknown_and_each_constraint_may_have_its_own_scale),
        library_test(equalities_that_differ_in_a_small_column_are_both_met),
        library_test(a_multiplier_that_overflows_is_a_failure_only_if_it_is_wanted),
        library_test(a_negative_unknown_is_not_merely_clipped),
        library_test(matrices_of_any_shape_rank_and_scale_get_non_negative_solutions),
        library_test(a_blurred_signal_is_restored),
        library_test(columns_enter_and_leave_in_blocks),
        library_test(bad_arguments_are_refused),
        library_test(a_single_feasible_point_is_found_whatever_the_scales_of_the_unknowns),
        library_test(an_ill_conditioned_objective_gives_the_solution_or_says_that_it_cannot),
        library_test(a_solution_that_overflows_or_overlaps_its_multipliers_is_refused),
    };
    return RUN_TESTS(tests, argc, argv);
}
