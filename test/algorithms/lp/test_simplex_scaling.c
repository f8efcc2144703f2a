/* FLAG_Simplex on elements that are tiny by rounding, tiny on purpose, or at the ends of the range.
   The reference is often the clean problem, of a kind that test_simplex.c holds against GLPK. */
#include "support/chance.h"
#include "support/harness.h"
#include "support/operand.h"
#include "support/scratch.h"
#include "support/solvers/lp.h"

static bool is_finite(dense A)
{
    FOR_EACH_ENTRY (i, j, A)
        if (!isfinite(get(A, i, j)))
            return false;
    return true;
}

static FLAG_Obj placed(dense A)
{
    return place(FLAG_DOUBLE, any_layout(), A)->view;
}

static FLAG_Simplex_outcome solve(problem p, double *objective)
{
    const FLAG_Obj x = placed(filled(p.A.n, 1, 0)), y = placed(filled(p.A.m, 1, 0));
    FLAG_Simplex_outcome outcome;
    assert_success(FLAG_Simplex(program_matrix(p.A), placed(p.c), placed(p.rows), placed(p.bounds),
                                x, y, FLAG_SIMPLEX_DEFAULT_LIMIT, &outcome, objective, NULL));
    assert_that(isfinite(*objective) && is_finite(contents(x)) && is_finite(contents(y)));
    return outcome;
}

static void check(problem p, FLAG_Simplex_outcome outcome, double optimum)
{
    double objective;
    assert_int_equal(solve(p, &objective), outcome);
    assert_that(outcome != FLAG_SIMPLEX_OPTIMAL ||
                fabs(objective - optimum) <= 1e-7 * fmax(1.0, fabs(optimum)));
}

/* ---- Zeros with rounding errors ---- */

typedef enum basis { CHEBYSHEV, POWERS, WAVES, BASES } basis;

static double term(basis b, FLAG_Dim j, double t)
{
    if (b == WAVES)
        return cos((double)j * M_PI * (t + 1) / 2);
    return b == POWERS ? pow(t, (double)j) : cos((double)j * acos(t));
}

/* The best fit of |t - 1/4| by n terms at Chebyshev's points, in the maximum norm. The errors lie
   in one last column, or in one for each point, which gives the 1-norm. */
static problem fit(basis b, FLAG_Dim n, FLAG_Dim points, FLAG_Dim errors)
{
    const problem p = zero_problem(2 * points, n + errors);
    FOR_EACH_ENTRY (i, j, p.A) {
        const FLAG_Dim k = i / 2;
        const double t = cos(M_PI * (double)k / (double)(points - 1)), f = fabs(t - 0.25);
        const double side = i % 2 ? 1 : -1;
        at(p.A, i, j)->value = j < n ? term(b, j, t) : j == n + k % errors ? side : 0;
        at(p.c, j, 0)->value = j >= n;
        set_bounds(p.rows, i, i % 2 ? f : -INF, i % 2 ? INF : f);
        set_bounds(p.bounds, j, -INF, INF);
    }
    return p;
}

static void check_fit(basis b, FLAG_Dim n, FLAG_Dim points, FLAG_Dim errors)
{
    describe_case("basis %d, %d terms, %d points, %d errors", b, (int)n, (int)points, (int)errors);
    const problem clean = fit(b == POWERS ? CHEBYSHEV : b, n, points, errors);
    FOR_EACH_ENTRY (i, j, clean.A)
        if (fabs(get(clean.A, i, j)) < 1e-13)
            at(clean.A, i, j)->value = 0;
    double optimum;
    assert_that(solve(clean, &optimum) == FLAG_SIMPLEX_OPTIMAL);
    check(fit(b, n, points, errors), FLAG_SIMPLEX_OPTIMAL, optimum);
    scratch_release();
}

TEST(fits_whose_zeros_are_rounding_errors_are_solved)
{
    for (basis b = 0; b < BASES; b++)
        for (FLAG_Dim n = 2; n <= 10; n += 2)
            for (FLAG_Dim points = 2 * n + 1; points <= 25; points += 6) {
                check_fit(b, n, points, 1);
                check_fit(b, n, points, points);
            }
}

/* exp(t) is a polynomial of degree 13 but for rounding, so nearly all rows are active at the end.
 */
TEST(poor_units_leave_iterations_for_better_ones)
{
    const FLAG_Dim n = 14, points = 51;
    const problem p = zero_problem(2 * points, n + 1);
    FOR_EACH_ENTRY (i, j, p.A) {
        const bool above = i >= points;
        const double t = -1 + (double)(i % points) * 0.04;
        at(p.A, i, j)->value = j < n ? pow(t, (double)j) : above ? 1 : -1;
        set_bounds(p.rows, i, above ? exp(t) : -INF, above ? INF : exp(t));
        set_bounds(p.bounds, j, j < n ? -INF : 0, INF);
    }
    at(p.c, n, 0)->value = 1;
    check(p, FLAG_SIMPLEX_OPTIMAL, 0);
}

/* Chebyshev: t^n comes within 2^(1 - n) of a polynomial of lower degree, and no nearer. */
TEST(the_best_fit_of_a_power_has_its_known_error)
{
    for (FLAG_Dim n = 2; n <= 12; n++) {
        describe_case("degree %d", (int)n);
        const problem p = fit(POWERS, n, 2 * n + 1, 1);
        for (FLAG_Dim i = 0; i < p.A.m; i++)
            at(p.rows, i, i % 2 ? 0 : 1)->value = pow(get(p.A, i, 1), (double)n);
        check(p, FLAG_SIMPLEX_OPTIMAL, ldexp(2, -(int)n));
    }
}

TEST(random_problems_with_noise_for_zeros_get_a_verdict)
{
    for (uint64_t seed = 0; seed < 100; seed++) {
        describe_case("seed %d", (int)seed);
        chance_seed(seed);
        const problem p = random_problem(12, 12, seed % 3 == 0);
        for (FLAG_Dim i = 0; i < 12; i++)
            at(p.A, i, i)->value = 1;
        double optimum, objective;
        const FLAG_Simplex_outcome outcome = solve(p, &optimum);
        FOR_EACH_ENTRY (i, j, p.A)
            if (get(p.A, i, j) == 0)
                at(p.A, i, j)->value = 2e-16 * chance_real();
        if (outcome == FLAG_SIMPLEX_OPTIMAL)
            check(p, outcome, optimum);
        else /* the noise may well bring a solution, far away */
            assert_int_not_equal(solve(p, &objective), FLAG_SIMPLEX_INACCURATE);
        scratch_release();
    }
}

/* ---- Tiny elements that are meant ---- */

/* Maximize e x, where e x + y <= 1 and x + y >= 1. */
TEST(a_tiny_element_can_decide_the_optimum)
{
    for (int exponent = 8; exponent <= 20; exponent += 2) {
        describe_case("1e-%d", exponent);
        const double e = pow(10, -exponent);
        const dense A = MATRIX(2, 2, e, 1, 1, 1), bounds = MATRIX(2, 2, 0, INF, 0, INF);
        check((problem){A, MATRIX(2, 1, -e, 0), MATRIX(2, 2, -INF, 1, 1, INF), bounds},
              FLAG_SIMPLEX_OPTIMAL, -1);
        check((problem){A, MATRIX(2, 1, -1, 0), MATRIX(2, 2, -INF, 1, 1, INF), bounds},
              FLAG_SIMPLEX_OPTIMAL, -1 / e);
        check((problem){A, MATRIX(2, 1, 0, 1), MATRIX(2, 2, 1, INF, 1, INF), bounds},
              FLAG_SIMPLEX_OPTIMAL, 0);
        check((problem){A, MATRIX(2, 1, 0, -1), MATRIX(2, 2, -INF, 1, 0.5 / e, INF), bounds},
              FLAG_SIMPLEX_OPTIMAL, -0.5 / (1 - e));
    }
}

/* Minimize the sum s of all unknowns but x, where e x + s >= 1. The other rows then hold anyway,
   but let no units make e ordinary. */
TEST(a_tiny_element_ends_a_gentle_edge)
{
    problem p = zero_problem(12, 12);
    FOR_EACH_ENTRY (i, j, p.A) {
        at(p.A, i, j)->value = (double)(1 + (i + j) % 4);
        set_bounds(p.rows, i, 1, INF);
        set_bounds(p.bounds, j, 0, INF);
    }
    assign(window(p.c, 1, 0, 11, 1), filled(11, 1, 1));
    assign(window(p.A, 0, 0, 1, 12), filled(1, 12, 1));
    for (int exponent = 10; exponent <= 13; exponent++) {
        describe_case("1e-%d", exponent);
        at(p.A, 0, 0)->value = pow(10, -exponent);
        check(p, FLAG_SIMPLEX_OPTIMAL, 0);
    }
}

/* Twice the same program, whose optimum is -3.5, once with unknowns in other units. */
TEST(independent_blocks_have_their_own_units)
{
    for (int exponent = -30; exponent <= 30; exponent += 10) {
        describe_case("1e%d", exponent);
        const double u = pow(10, exponent);
        check((problem){MATRIX(2, 4, 1, 2, 0, 0, 0, 0, 1, 2), MATRIX(4, 1, -1, -1, -1 / u, -1 / u),
                        MATRIX(2, 2, -INF, 4, -INF, 4 * u),
                        MATRIX(4, 2, 0, 3, 0, 9, 0, 3 * u, 0, 9 * u)},
              FLAG_SIMPLEX_OPTIMAL, -7);
    }
}

TEST(a_loose_row_of_zeros_sets_no_unit)
{
    check((problem){MATRIX(2, 1, -1, 0), MATRIX(1, 1, 1e17), MATRIX(2, 2, -INF, 2e-17, -INF, 5),
                    MATRIX(1, 2, -7e-17, 0)},
          FLAG_SIMPLEX_OPTIMAL, -2);
}

/* Many of these have an empty row or column, whose one number is tiny in its units. */
TEST(units_that_spread_widely_change_no_verdict)
{
    for (uint64_t seed = 0; seed < 400; seed++) {
        describe_case("seed %d", (int)seed);
        chance_seed(seed);
        const FLAG_Dim m = chance_between(1, 16), n = chance_between(1, 16);
        const problem p = rough_problem(m, n, seed % 3 == 0, 0);
        double optimum;
        const FLAG_Simplex_outcome outcome = solve(p, &optimum);
        check(disguised(p, 25), outcome, optimum);
        scratch_release();
    }
}

/* Each row holds two neighbours, so the means settle slowly. With x(j) + x(j + 1) >= 1 and x >= 0,
   the least sum of 2k unknowns is k. */
TEST(far_units_along_a_chain_change_no_optimum)
{
    for (uint64_t seed = 0; seed < 40; seed++) {
        describe_case("seed %d", (int)seed);
        chance_seed(seed);
        const FLAG_Dim k = chance_between(2, 4);
        const problem p = zero_problem(2 * k - 1, 2 * k);
        FOR_EACH_ENTRY (i, j, p.A) {
            at(p.A, i, j)->value = j == i || j == i + 1;
            at(p.c, j, 0)->value = 1;
            set_bounds(p.rows, i, 1, INF);
            set_bounds(p.bounds, j, 0, INF);
        }
        check(disguised(p, 45), FLAG_SIMPLEX_OPTIMAL, (double)k);
        scratch_release();
    }
}

/* ---- The ends of the range ---- */

static void multiply(dense A, int exponent)
{
    FOR_EACH_ENTRY (i, j, A)
        at(A, i, j)->value = ldexp(get(A, i, j), exponent);
}

TEST(extreme_data_gets_its_verdict_or_none_and_finite_results)
{
    static const int exponents[] = {-1060, -1000, -500, 0, 0, 500, 1010};
    for (int k = 0; k < 100; k++) {
        const int of_rows = CHANCE_PICK(exponents), of_costs = CHANCE_PICK(exponents);
        const bool in_matrix = chance_coin();
        describe_case("problem %d", k);
        const problem p = random_problem(5, 5, k % 3 == 0);
        double optimum, objective;
        const FLAG_Simplex_outcome expected = solve(p, &optimum);
        multiply(p.rows, of_rows);
        multiply(in_matrix ? p.A : p.bounds, of_rows);
        multiply(p.c, of_costs);
        const FLAG_Simplex_outcome outcome = solve(p, &objective);
        assert_that(outcome == expected || outcome == FLAG_SIMPLEX_INACCURATE);
        const int shift = of_costs + (in_matrix ? 0 : of_rows);
        if (outcome == FLAG_SIMPLEX_OPTIMAL)
            assert_that(fabs(objective - ldexp(optimum, shift)) <= ldexp(1e-7, shift) + 0x1p-1070);
        scratch_release();
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        simplex_test(fits_whose_zeros_are_rounding_errors_are_solved),
        simplex_test(poor_units_leave_iterations_for_better_ones),
        simplex_test(the_best_fit_of_a_power_has_its_known_error),
        simplex_test(random_problems_with_noise_for_zeros_get_a_verdict),
        simplex_test(a_tiny_element_can_decide_the_optimum),
        simplex_test(a_tiny_element_ends_a_gentle_edge),
        simplex_test(independent_blocks_have_their_own_units),
        simplex_test(a_loose_row_of_zeros_sets_no_unit),
        simplex_test(units_that_spread_widely_change_no_verdict),
        simplex_test(far_units_along_a_chain_change_no_optimum),
        simplex_test(extreme_data_gets_its_verdict_or_none_and_finite_results),
    };
    return RUN_TESTS(tests, argc, argv);
}
