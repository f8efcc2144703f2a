/* FLAG_Simplex, against known answers and against GLPK. */
#include <math.h>
#include <stdlib.h>

#include "support/chance.h"
#include "support/harness.h"
#include "support/operand.h"
#include "support/program/files.h"
#include "support/scratch.h"
#include "support/solvers/glpk_peer.h"

static const double TOLERANCE = 1e-7;

typedef struct answer {
    FLAG_Simplex_outcome outcome;
    double objective;
    FLAG_Dim iterations;
    dense x, y;
} answer;

static FLAG_Obj object(dense A)
{
    return place(FLAG_DOUBLE, any_layout(), A)->view;
}

static FLAG_Error try_to_solve(problem p, FLAG_Dim limit, answer *a)
{
    const operand *x = place(FLAG_DOUBLE, any_layout(), filled(p.A.n, 1, 7));
    const operand *y = place(FLAG_DOUBLE, any_layout(), filled(p.A.m, 1, 7));
    const FLAG_Obj A = program_matrix(p.A), c = object(p.c);
    const FLAG_Obj rows = object(p.rows), bounds = object(p.bounds);
    const FLAG_Error error = FLAG_Simplex(A, c, rows, bounds, x->view, y->view, limit, &a->outcome,
                                          &a->objective, &a->iterations);
    a->x = fetch(x);
    a->y = fetch(y);
    return error;
}

/* The least of multiplier * z within bounds i, where a multiplier within the error counts as 0. */
static double least_product(dense bounds, FLAG_Dim i, double multiplier, double error)
{
    const double bound = get(bounds, i, multiplier > 0 ? 0 : 1);
    return fabs(multiplier) <= error && isinf(bound) ? 0.0 : multiplier * bound;
}

static void check_feasible(problem p, dense x)
{
    for (FLAG_Dim j = 0; j < p.A.n; j++)
        assert_that(get(p.bounds, j, 0) <= get(x, j, 0) && get(x, j, 0) <= get(p.bounds, j, 1));
    for (FLAG_Dim i = 0; i < p.A.m; i++) {
        double sum = 0.0, size = 1.0;
        for (FLAG_Dim j = 0; j < p.A.n; j++) {
            sum += get(p.A, i, j) * get(x, j, 0);
            size += fabs(get(p.A, i, j) * get(x, j, 0));
        }
        assert_that(fmax(get(p.rows, i, 0) - sum, sum - get(p.rows, i, 1)) <= TOLERANCE * size);
    }
}

static bool is_near(double value, double expected)
{
    return fabs(value - expected) <= TOLERANCE * fmax(1.0, fabs(expected));
}

/* The bound that y puts on the objective must meet c^T x. */
static void check_duality(problem p, const answer *a)
{
    double primal = 0.0, dual = 0.0;
    for (FLAG_Dim i = 0; i < p.A.m; i++)
        dual += least_product(p.rows, i, get(a->y, i, 0), TOLERANCE);
    for (FLAG_Dim j = 0; j < p.A.n; j++) {
        double reduced = get(p.c, j, 0), size = 1.0;
        for (FLAG_Dim i = 0; i < p.A.m; i++) {
            reduced -= get(p.A, i, j) * get(a->y, i, 0);
            size += fabs(get(p.A, i, j) * get(a->y, i, 0));
        }
        primal += get(p.c, j, 0) * get(a->x, j, 0);
        dual += least_product(p.bounds, j, reduced, TOLERANCE * size);
    }
    assert_that(is_near(primal, a->objective) && is_near(dual, a->objective));
}

static answer check(problem p, FLAG_Simplex_outcome outcome, double objective)
{
    answer a;
    assert_success(try_to_solve(p, FLAG_SIMPLEX_DEFAULT_LIMIT, &a));
    if (a.outcome != outcome ||
        (outcome == FLAG_SIMPLEX_OPTIMAL && !is_near(a.objective, objective)))
        fail_case("outcome %d with %.12g, not %d with %.12g", a.outcome, a.objective, outcome,
                  objective);
    if (outcome != FLAG_SIMPLEX_INFEASIBLE)
        check_feasible(p, a.x);
    if (outcome == FLAG_SIMPLEX_OPTIMAL)
        check_duality(p, &a);
    else
        assert_close("y", FLAG_DOUBLE, a.y, filled(p.A.m, 1, 0));
    return a;
}

/* ---- Known answers ---- */

static problem textbook(void)
{
    return (problem){MATRIX(3, 2, 1, 0, 0, 2, 3, 2), MATRIX(2, 1, -3, -5),
                     MATRIX(3, 2, -INF, 4, -INF, 12, -INF, 18), MATRIX(2, 2, 0, INF, 0, INF)};
}

TEST(a_textbook_problem_gives_its_primal_and_dual_values)
{
    const answer a = check(textbook(), FLAG_SIMPLEX_OPTIMAL, -36);
    assert_that(is_near(get(a.x, 0, 0), 2) && is_near(get(a.x, 1, 0), 6));
    assert_that(is_near(get(a.y, 0, 0), 0) && is_near(get(a.y, 1, 0), -1.5));
    assert_that(is_near(get(a.y, 2, 0), -1) && a.iterations == 2);
}

TEST(the_limit_stops_at_a_feasible_point)
{
    for (FLAG_Dim limit = 0; limit <= 2; limit++) {
        answer a;
        assert_success(try_to_solve(textbook(), limit, &a));
        assert_that(a.outcome == (limit < 2 ? FLAG_SIMPLEX_LIMIT : FLAG_SIMPLEX_OPTIMAL));
        assert_that(a.iterations == limit);
        check_feasible(textbook(), a.x);
    }
}

static dense nonnegative(FLAG_Dim n)
{
    const dense bounds = filled(n, 2, 0);
    assign(window(bounds, 0, 1, n, 1), filled(n, 1, INF));
    return bounds;
}

TEST(the_examples_of_beale_and_kuhn_do_not_cycle)
{
    check((problem){MATRIX(3, 4, 0.25, -60, -0.04, 9, 0.5, -90, -0.02, 3, 0, 0, 1, 0),
                    MATRIX(4, 1, -0.75, 150, -0.02, 6), MATRIX(3, 2, -INF, 0, -INF, 0, -INF, 1),
                    nonnegative(4)},
          FLAG_SIMPLEX_OPTIMAL, -0.05);
    check((problem){MATRIX(3, 4, -2, -9, 1, 9, 1.0 / 3, 1, -1.0 / 3, -2, 2, 3, -1, -12),
                    MATRIX(4, 1, -2, -3, 1, 12), MATRIX(3, 2, -INF, 0, -INF, 0, -INF, 2),
                    nonnegative(4)},
          FLAG_SIMPLEX_OPTIMAL, -2);
}

/* Hall and McKinnon's example, in which steepest edges lead round a cycle of six steps. Their third
   row makes some edges long. Scaling would undo that, so here it is repeated, and the last row and
   the fixed columns of ones pin the other scales. */
TEST(a_cycle_of_steepest_edges_is_broken)
{
    const FLAG_Dim m = 563, n = 44;
    const dense rows = MATRIX(4, 4, 0.4, 0.2, -1.4, -0.2, -1.95, -0.35, 1.95, 0.1, 0, -0.25, 1.95,
                              0.1, 0, 0, 0, 0.25);
    problem p = zero_problem(m, n);
    p.A = filled(m, n, 1);
    for (FLAG_Dim i = 0; i < m; i++) {
        assign(window(p.A, i, 0, 1, 4), window(rows, i < 2 ? i : 2 + (i == m - 1), 0, 1, 4));
        set_bounds(p.rows, i, -INF, i < 2 ? 0 : INF);
    }
    assign(window(p.c, 0, 0, 4, 1), MATRIX(4, 1, -1, -1.75, 12.25, 0.5));
    assign(window(p.bounds, 0, 1, 4, 1), filled(4, 1, 1));

    answer a;
    assert_success(try_to_solve(p, 60, &a));
    assert_that(a.outcome == FLAG_SIMPLEX_OPTIMAL && is_near(a.objective, -1.25));
    assert_that(a.iterations > 12); /* or the cycle was never entered */
}

/* The largest reduced cost would visit all 2^n vertices. */
TEST(the_cube_of_klee_and_minty_takes_few_steps)
{
    const int n = 16;
    problem p = zero_problem(n, n);
    p.bounds = nonnegative(n);
    for (int i = 0; i < n; i++) {
        for (int j = 0; j <= i; j++)
            at(p.A, i, j)->value = j < i ? ldexp(2, i - j) : 1;
        at(p.c, i, 0)->value = -ldexp(1, n - 1 - i);
        set_bounds(p.rows, i, -INF, pow(5, i + 1));
    }
    assert_that(check(p, FLAG_SIMPLEX_OPTIMAL, -pow(5, n)).iterations < (FLAG_Dim)n * n);
}

TEST(problems_without_rows_or_columns_are_solved)
{
    check(zero_problem(0, 0), FLAG_SIMPLEX_OPTIMAL, 0);
    problem p = zero_problem(2, 0);
    check(p, FLAG_SIMPLEX_OPTIMAL, 0);
    set_bounds(p.rows, 1, 1, 2);
    check(p, FLAG_SIMPLEX_INFEASIBLE, 0);

    p = zero_problem(0, 3);
    p.c = MATRIX(3, 1, 1, -2, 0);
    p.bounds = MATRIX(3, 2, -1, 5, -1, 5, -INF, INF);
    check(p, FLAG_SIMPLEX_OPTIMAL, -11);
    set_bounds(p.bounds, 1, 0, INF);
    check(p, FLAG_SIMPLEX_UNBOUNDED, 0);
}

TEST(crossed_bounds_are_infeasible)
{
    const double pairs[][2] = {{1, 1 - 1e-15}, {INF, INF}, {-INF, -INF}, {INF, -INF}};
    for (size_t k = 0; k < 2 * COUNT(pairs); k++) {
        const problem p = textbook();
        set_bounds(k % 2 ? p.rows : p.bounds, 1, pairs[k / 2][0], pairs[k / 2][1]);
        check(p, FLAG_SIMPLEX_INFEASIBLE, 0);
    }
}

TEST(the_units_of_a_problem_do_not_matter)
{
    const double factors[] = {1e-40, 1e-12, 1e12, 1e40};
    for (size_t k = 0; k < COUNT(factors); k++) {
        const double f = factors[k];
        describe_case("factor %g", f);
        problem p = textbook();
        p.rows = MATRIX(3, 2, -INF, 4 * f, -INF, 12 * f, -INF, 18 * f);
        p.c = MATRIX(2, 1, -3 / f, -5 / f);
        check(p, FLAG_SIMPLEX_OPTIMAL, -36);
        set_bounds(p.bounds, 1, 6.001 * f, INF);
        check(p, FLAG_SIMPLEX_INFEASIBLE, 0);
    }
}

TEST(huge_bounds_leave_small_ones_their_meaning)
{
    const problem p = textbook();
    set_bounds(p.bounds, 0, -1e30, 1e30);
    set_bounds(p.bounds, 1, -1e30, 1e30);
    set_bounds(p.rows, 0, -1e30, 4);
    answer a;
    assert_success(try_to_solve(p, FLAG_SIMPLEX_DEFAULT_LIMIT, &a));
    assert_that(a.outcome == FLAG_SIMPLEX_OPTIMAL && is_near(a.objective, -36));
}

/* ---- Bad input ---- */

static void check_refusal(problem p, FLAG_Error code, const char *words)
{
    answer a;
    assert_error(try_to_solve(p, FLAG_SIMPLEX_DEFAULT_LIMIT, &a), code, "FLAG_Simplex", words);
    assert_close("x", FLAG_DOUBLE, a.x, filled(p.A.n, 1, 7));
    assert_close("y", FLAG_DOUBLE, a.y, filled(p.A.m, 1, 7));
}

TEST(what_is_not_a_number_is_refused)
{
    const char *const messages[] = {"A has a NaN in row 2, column 1",
                                    "c has a NaN",
                                    "row_bounds has a NaN",
                                    ": bounds has a NaN",
                                    "A has an infinity",
                                    "c has an infinity"};
    for (size_t k = 0; k < COUNT(messages); k++) {
        const problem p = textbook();
        const dense parts[] = {p.A, p.c, p.rows, p.bounds};
        at(parts[k % 4], 1, 0)->value = k < 4 ? NAN : -INF;
        check_refusal(p, FLAG_ERROR_ARGUMENT, messages[k]);
    }
}

TEST(bad_shapes_types_and_sizes_are_refused)
{
    problem p = textbook();
    p.c = filled(3, 1, 0);
    check_refusal(p, FLAG_ERROR_SHAPE, "each column");
    p = textbook();
    p.rows = filled(3, 1, 0);
    check_refusal(p, FLAG_ERROR_SHAPE, "m x 2");
    check_refusal(zero_problem(FLAG_SIMPLEX_MOST_ROWS + 1, 1), FLAG_ERROR_ARGUMENT, "32769 rows");

    FLAG_Simplex_outcome outcome;
    const FLAG_Obj F = scratch_object(FLAG_FLOAT, 1, 1);
    const FLAG_Obj v = object(filled(1, 1, 1)), B = object(filled(1, 2, 1));
    assert_error(FLAG_Simplex(F, v, B, B, v, v, 9, &outcome, NULL, NULL), FLAG_ERROR_TYPE,
                 "FLAG_DOUBLE");
    assert_error(FLAG_Simplex(v, v, B, B, v, duplicate(v), 9, NULL, NULL, NULL),
                 FLAG_ERROR_ARGUMENT, "outcome");
    assert_error(FLAG_Simplex(v, v, B, B, v, v, 9, &outcome, NULL, NULL), FLAG_ERROR_ARGUMENT,
                 "x overlaps y");
}

/* ---- GLPK ---- */

TEST(random_problems_end_as_in_glpk)
{
    enum { CASES = 150 };
    int seen[3] = {0};
    for (int k = 0; k < CASES; k++) {
        const int64_t most = k % 10 == 0 ? 70 : 14;
        const FLAG_Dim m = chance_between(1, most), n = chance_between(1, most);
        describe_case("problem %d, %d x %d", k, (int)m, (int)n);
        const problem p = random_problem(m, n, k % 3 == 0);
        double objective;
        const FLAG_Simplex_outcome outcome = solve_by_glpk(p, &objective);
        check(disguised(p, chance_coin() ? 0 : 4), outcome, objective);
        seen[outcome - FLAG_SIMPLEX_OPTIMAL]++;
        scratch_release();
    }
    for (size_t k = 0; k < COUNT(seen); k++)
        assert_that(seen[k] >= CASES / 15);
}

/* Every row passes through the origin, so hundreds of steps have no length. */
TEST(the_tip_of_a_cone_is_left_or_proved_optimal)
{
    for (FLAG_Dim n = 60; n <= 150; n += 45) {
        problem p = zero_problem(120, n);
        FOR_EACH_ENTRY (i, j, p.A) {
            at(p.A, i, j)->value = (double)chance_between(-1, 1);
            at(p.c, j, 0)->value = (double)chance_between(-3, 0);
            set_bounds(p.rows, i, -INF, 0);
            set_bounds(p.bounds, j, 0, 1);
        }
        double objective;
        assert_that(solve_by_glpk(p, &objective) == FLAG_SIMPLEX_OPTIMAL);
        check(p, FLAG_SIMPLEX_OPTIMAL, objective);
    }
}

/* ---- Poor conditioning ---- */

/* The best fit of |t - 0.4| at 60 points by a polynomial of degree 13, in the maximum norm. */
static problem minimax(bool in_powers)
{
    const FLAG_Dim points = 60, n = 14;
    const problem p = zero_problem(2 * points, n + 1);
    at(p.c, n, 0)->value = 1;
    FOR_EACH_ENTRY (i, j, p.A) {
        const double t = floor((double)i / 2) / (double)(points - 1), f = fabs(t - 0.4);
        const double term = in_powers ? pow(t, (double)j) : cos((double)j * acos(2 * t - 1));
        at(p.A, i, j)->value = j < n ? term : i % 2 ? 1 : -1;
        set_bounds(p.rows, i, i % 2 ? f : -INF, i % 2 ? INF : f);
        set_bounds(p.bounds, j, -INF, INF);
    }
    return p;
}

/* The powers have a condition of 1e9, and Chebyshev's polynomials one near 1. */
TEST(a_fit_in_powers_does_not_cycle_between_the_phases)
{
    double objective;
    answer a;
    assert_that(solve_by_glpk(minimax(false), &objective) == FLAG_SIMPLEX_OPTIMAL);
    assert_success(try_to_solve(minimax(true), 2000, &a));
    assert_that(a.outcome == FLAG_SIMPLEX_OPTIMAL && is_near(a.objective, objective));
}

/* ---- Poor scaling ---- */

/* The prices are huge here, so a sum for the dual objective would be mostly rounding errors. */
static void check_exactly(problem p)
{
    double objective;
    answer a;
    assert_success(try_to_solve(p, FLAG_SIMPLEX_DEFAULT_LIMIT, &a));
    assert_int_equal(a.outcome, solve_exactly(p, &objective));
    assert_that(a.outcome != FLAG_SIMPLEX_OPTIMAL || is_near(a.objective, objective));
    check_feasible(p, a.x);
}

/* Each has a vertex with a reduced cost that is within the first tolerance, and of the wrong
   sign. */
TEST(a_gentle_slope_is_followed_to_its_end)
{
    check_exactly(
        (problem){MATRIX(4, 3, 0.0019, 0, 0, 0, 2784, -8.4e-5, 0, 0, -28.76, 0.00033, 0, 0.0058),
                  MATRIX(3, 1, -0.0018, -9.8e-5, -0.1565),
                  MATRIX(4, 2, -344, INF, 22.66, INF, 102060.75, 102061.8, -INF, 1166),
                  MATRIX(3, 2, -INF, 404, -INF, 8, -3548.72, -3548.69)});
    check_exactly((problem){MATRIX(1, 3, 0x1p-10, -0x1p-14, 786432),
                            MATRIX(3, 1, -196608, 0x1p-9, -0x3p-14), MATRIX(1, 2, 786430, INF),
                            MATRIX(3, 2, 0, 1, -2, -1, -2, INF)});
}

/* Each has a better vertex that is infeasible by less than the first tolerance. */
TEST(a_slight_violation_buys_nothing)
{
    check_exactly(
        (problem){MATRIX(4, 2, 24576, -393216, -73728, 1179648, -0x1p-11, 0x1p-7, 8192, -0x3p-12),
                  MATRIX(2, 1, 0x1p-9, 12288),
                  MATRIX(4, 2, -49153, -49149, 147455, 147459, -1, 3, -16385, -16384),
                  MATRIX(2, 2, -2, -2, -3, 0)});
    check_exactly((problem){MATRIX(3, 4, 0, 0x1p-17, 4096, 0, 0, -524288, 0, 0, 0, 0, -393216, 0),
                            MATRIX(4, 1, 0.75, -131072, -0x1p-18, 0),
                            MATRIX(3, 2, -4096, -4096, -3, 3, 393216, 393216),
                            MATRIX(4, 2, 1, 2, 0, 3, -4, -1, -2, 1)});
}

/* Returns whether there is a verdict, which must be the right one. */
static bool decides_rough(uint64_t seed, int64_t most, double decades)
{
    describe_case("seed %d", (int)seed);
    chance_seed(seed);
    const FLAG_Dim m = chance_between(1, most), n = chance_between(1, most);
    const problem p = rough_problem(m, n, seed % 3 == 0, decades);
    answer a;
    assert_success(try_to_solve(p, FLAG_SIMPLEX_DEFAULT_LIMIT, &a));
    double objective;
    const FLAG_Simplex_outcome outcome = solve_exactly(p, &objective);
    assert_that(a.outcome == outcome || a.outcome == FLAG_SIMPLEX_INACCURATE);
    assert_that(a.outcome != FLAG_SIMPLEX_OPTIMAL || is_near(a.objective, objective));
    scratch_release();
    return a.outcome == outcome;
}

TEST(rough_problems_end_as_in_exact_arithmetic)
{
    enum { CASES = 300 };
    int verdicts = 0;
    for (uint64_t seed = 0; seed < CASES; seed++)
        verdicts += decides_rough(seed, 8, 4);
    assert_that(verdicts >= CASES - 3);
    decides_rough(844, 16, 4); /* only a tiny element ends an edge */
}

/* Every vertex that the method reaches here has a violation whose price shows in the objective. */
TEST(a_gap_to_the_dual_bound_is_no_optimum)
{
    decides_rough(7004, 4, 6);
}

TEST(an_optimum_is_kept_if_it_cannot_be_sharpened)
{
    const problem p = {filled(0, 2, 0), MATRIX(2, 1, 1, -3e-12), filled(0, 2, 0),
                       MATRIX(2, 2, 0, 1, 0, 1)};
    for (FLAG_Dim limit = 0; limit <= 1; limit++) {
        answer a;
        assert_success(try_to_solve(p, limit, &a));
        assert_that(a.outcome == FLAG_SIMPLEX_OPTIMAL && get(a.x, 1, 0) == (double)limit);
    }
}

/* Scaling stops short of these factors. The optimum is at (3, 0.5). */
TEST(a_row_or_a_cost_beyond_the_scaling_gives_no_false_optimum)
{
    for (int exponent = -300; exponent <= 300; exponent += 30)
        for (int in_costs = 0; in_costs <= 1; in_costs++) {
            const double s = in_costs ? 1 : pow(10, exponent), t = in_costs ? pow(10, exponent) : 1;
            problem p = zero_problem(1, 2);
            p.A = MATRIX(1, 2, s, 2 * s);
            p.c = MATRIX(2, 1, -t, -t);
            p.rows = MATRIX(1, 2, -INF, 4 * s);
            p.bounds = MATRIX(2, 2, 0, 3, 0, 9);
            answer a;
            describe_case("the row times %g, and the costs times %g", s, t);
            assert_success(try_to_solve(p, FLAG_SIMPLEX_DEFAULT_LIMIT, &a));
            if (a.outcome != FLAG_SIMPLEX_INACCURATE || abs(exponent) <= 60)
                assert_that(a.outcome == FLAG_SIMPLEX_OPTIMAL &&
                            distance(a.x, MATRIX(2, 1, 3, 0.5)) < 1e-7);
        }
}

/* ---- Netlib ---- */

/* With wrong weights the edges are not the steepest, and only the count of steps shows it. */
static void check_netlib(const char *name, double optimum, FLAG_Dim most_steps)
{
    describe_case("%s", name);
    const problem p = read_by_glpk(data_path(scratch_text("mps/%s.mps", name)));
    const answer a = check(disguised(p, 0), FLAG_SIMPLEX_OPTIMAL, optimum);
    assert_that(a.iterations <= most_steps);
    scratch_release();
}

TEST(netlib_problems_are_solved_in_any_order)
{
    check_netlib("afiro", -464.753142857143, 40);
    check_netlib("adlittle", 225494.963162383, 115);
    check_netlib("blend", -30.8121498458282, 120);
    check_netlib("boeing2", -315.018728015202, 220);
    check_netlib("capri", 2690.01291376816, 480);
    check_netlib("e226", -18.751929066, 400);
    check_netlib("forplan", -664.218961272207, 340);
    check_netlib("kb2", -1749.90012990619, 65);
}

TEST(so_are_the_large_ones)
{
    require_gpu();
    check_netlib("degen2", -1435.178, 1150);
    check_netlib("25fv47", 5501.84588828675, 2900);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        simplex_test(a_textbook_problem_gives_its_primal_and_dual_values),
        simplex_test(the_limit_stops_at_a_feasible_point),
        simplex_test(the_examples_of_beale_and_kuhn_do_not_cycle),
        simplex_test(a_cycle_of_steepest_edges_is_broken),
        simplex_test(the_cube_of_klee_and_minty_takes_few_steps),
        simplex_test(problems_without_rows_or_columns_are_solved),
        simplex_test(crossed_bounds_are_infeasible),
        simplex_test(the_units_of_a_problem_do_not_matter),
        simplex_test(huge_bounds_leave_small_ones_their_meaning),
        library_test(what_is_not_a_number_is_refused),
        library_test(bad_shapes_types_and_sizes_are_refused),
        simplex_test(random_problems_end_as_in_glpk),
        simplex_test(the_tip_of_a_cone_is_left_or_proved_optimal),
        simplex_test(a_fit_in_powers_does_not_cycle_between_the_phases),
        simplex_test(a_gentle_slope_is_followed_to_its_end),
        simplex_test(a_slight_violation_buys_nothing),
        simplex_test(rough_problems_end_as_in_exact_arithmetic),
        simplex_test(a_gap_to_the_dual_bound_is_no_optimum),
        simplex_test(an_optimum_is_kept_if_it_cannot_be_sharpened),
        simplex_test(netlib_problems_are_solved_in_any_order),
        simplex_test(so_are_the_large_ones),
        simplex_test(a_row_or_a_cost_beyond_the_scaling_gives_no_false_optimum),
    };
    return RUN_TESTS(tests, argc, argv);
}
