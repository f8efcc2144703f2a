/* SLSQP on bad scales, degenerate constraints, and functions that misbehave. */
#include <math.h>
#include <string.h>

#include "support/harness.h"
#include "support/scratch.h"
#include "support/solvers/nonlinear.h"

#define FORMULA(name) static double complex name(const double complex *x, double complex *c)

typedef struct outcome {
    FLAG_Error error;
    double x[MOST_UNKNOWNS], objective;
    FLAG_NLP *problem;
} outcome;

static outcome solve(const nonlinear *p)
{
    outcome o = {.objective = NAN, .problem = nlp_of(p)};
    memcpy(o.x, p->start, sizeof o.x);
    o.error = FLAG_SLSQP(o.problem, o.x, &o.objective);
    return o;
}

static outcome check_solution(const nonlinear *p, const double *solution)
{
    const outcome o = solve(p);
    assert_success(o.error);
    for (unsigned j = 0; j < p->n; j++)
        if (!(fabs(o.x[j] - solution[j]) <= 1e-6 * fmax(1, fabs(solution[j]))))
            fail_case("x[%u] is %.17g, not %g", j, o.x[j], solution[j]);
    return o;
}

#define POINT(...) ((const double[MOST_UNKNOWNS]){__VA_ARGS__})

/* ---- Scales ---- */

static double scale;

FORMULA(line)
{
    c[0] = 0;
    return -scale * x[1];
}

TEST(a_line_of_any_slope_ends_on_its_bound)
{
    for (int exponent = -24; exponent <= 24; exponent += 8) {
        scale = pow(10, exponent);
        const nonlinear p = {"a line", line, 1, 0, 0, 0, {-0.3}, BOUNDS(-1), BOUNDS(1)};
        const outcome o = solve(&p);
        assert_success(o.error);
        assert_that(o.x[0] == 1 && o.objective == -scale);
        check_first_order(&p, o.problem, o.x);
    }
}

FORMULA(line_to_a_wall)
{
    c[0] = x[1] - scale;
    return -x[1];
}

/* Along a line B shrinks, so the Lagrangian's gradient is small some way before the wall. */
TEST(a_multiplier_does_not_excuse_a_slack)
{
    const double tolerance = 0.05;
    for (int wall = 2; wall < 48; wall++) {
        scale = wall;
        for (unsigned is_row = 0; is_row <= 1; is_row++) {
            const double *upper = is_row ? NULL : BOUNDS(scale);
            FLAG_NLP *problem =
                nlp_of(&(nonlinear){"a wall", line_to_a_wall, 1, 0, is_row, 0, {0}, NULL, upper});
            double x = 0, mu = 0, nu = 0;
            assert_success(FLAG_NLP_set_tolerance(problem, tolerance));
            assert_success(FLAG_SLSQP(problem, &x, NULL));
            assert_success(FLAG_NLP_get_multipliers(problem, NULL, &mu, &nu));
            assert_that(mu + nu >= 1 - tolerance);
            assert_that((mu + nu) * (scale - x) <= tolerance * fmax(1, x));
        }
    }
}

FORMULA(valley)
{
    c[0] = (x[1] * x[1] + x[2] * x[2] - 4) / scale;
    return scale * (100 * (x[2] - x[1] * x[1]) * (x[2] - x[1] * x[1]) + (1 - x[1]) * (1 - x[1]));
}

TEST(the_scales_of_the_functions_do_not_matter)
{
    for (int exponent = -12; exponent <= 12; exponent += 6) {
        scale = pow(10, exponent);
        check_solution(&(nonlinear){"a valley", valley, 2, 0, 1, 0, {-1.2, 1}, NULL, NULL},
                       POINT(1, 1));
    }
}

FORMULA(steep_wall)
{
    c[0] = -x[1];
    return scale * x[1] + 100 * (x[3] - x[2] * x[2]) * (x[3] - x[2] * x[2]) +
           (1 - x[2]) * (1 - x[2]);
}

TEST(a_steep_cost_on_one_unknown_does_not_hide_the_others)
{
    scale = 1e9;
    for (unsigned kind = 0; kind < 3; kind++) {
        const double *lower = kind == 0 ? BOUNDS(0, -9, -9) : NULL;
        const outcome o = solve(&(nonlinear){
            "a steep wall", steep_wall, 3, kind == 1, kind == 2, 0, {1, -1.2, 1}, lower, NULL});
        assert_success(o.error);
        assert_that(fabs(o.objective) < 1e-8);
    }
}

FORMULA(rounded_valley)
{
    const double complex f = valley(x, c);
    return (f + 1e10) - 1e10;
}

TEST(terms_of_the_objective_may_cancel)
{
    scale = 1;
    for (int start = -8; start < 0; start++)
        check_solution(
            &(nonlinear){"a rounded valley", rounded_valley, 2, 0, 0, 0, {start, 1}, NULL, NULL},
            POINT(1, 1));
}

FORMULA(far_bowl)
{
    c[0] = x[1] * x[1] - x[2] * x[2] / 4;
    return (x[1] - 1e7) * (x[1] - 1e7) + (x[2] - 2e7) * (x[2] - 2e7);
}

TEST(a_distant_solution_is_reached_within_huge_bounds)
{
    check_solution(
        &(nonlinear){
            "a far bowl", far_bowl, 2, 1, 0, 0, {1, 1}, BOUNDS(-1e300, 0), BOUNDS(1e20, INFINITY)},
        POINT(1e7, 2e7));
}

/* ---- Subproblems without a solution, or with many multipliers ---- */

FORMULA(circle)
{
    c[0] = x[1] * x[1] + x[2] * x[2] - 2;
    c[1] = c[0] * (3 + x[1]);
    return x[1] + x[2] + (x[3] - 1) * (x[3] - 1);
}

TEST(a_constraint_may_start_without_a_gradient_or_stand_twice)
{
    for (unsigned equalities = 1; equalities <= 2; equalities++)
        for (int start = 0; start <= 1; start++) {
            const nonlinear p = {"a circle", circle,         3,    equalities, 0,
                                 0,          {-0.5 * start}, NULL, NULL};
            const outcome o = check_solution(&p, POINT(-1, -1, 1));
            check_first_order(&p, o.problem, o.x);
        }
}

/* At x = 1, the tangent of the constraint asks for more than the bound allows. */
FORMULA(parabola)
{
    c[0] = 9 - x[1] * x[1];
    return x[1];
}

TEST(an_inconsistent_subproblem_is_overcome)
{
    check_solution(&(nonlinear){"a parabola", parabola, 1, 0, 1, 0, {1}, BOUNDS(0), BOUNDS(4)},
                   POINT(3));
}

/* Maratos's effect: a whole step along the tangent raises both f and the violation. */
FORMULA(ring)
{
    c[0] = x[1] * x[1] + x[2] * x[2] - 1;
    return scale * c[0] - x[1];
}

TEST(steps_follow_a_curved_constraint)
{
    scale = 1000;
    check_solution(&(nonlinear){"a ring", ring, 2, 1, 0, 0, {cos(2), sin(2)}, NULL, NULL},
                   POINT(1, 0));
}

FORMULA(slab)
{
    c[0] = 0.1 * x[1] + 0.7 * x[2] - 0.3;
    c[1] = -3 * c[0];
    return x[1] * x[1] + x[2] * x[2] + x[3] * x[1];
}

TEST(opposite_inequalities_and_equal_bounds_leave_room)
{
    const nonlinear p = {"a slab", slab, 3, 0, 2, 0, {5, 5, 5}, BOUNDS(-9, -9, 0), BOUNDS(9, 9, 0)};
    const outcome o = check_solution(&p, POINT(0.06, 0.42, 0));
    check_first_order(&p, o.problem, o.x);
}

FORMULA(no_root)
{
    c[0] = x[1] * x[1] + x[2] * x[2] + 1;
    return x[1];
}

FORMULA(gap)
{
    c[0] = x[1] + x[2] + 1;
    c[1] = 1 - x[1] - x[2];
    return x[1] * x[1] + x[2] * x[2];
}

TEST(an_infeasible_problem_ends_at_its_least_violation)
{
    const nonlinear problems[] = {{"no root", no_root, 2, 1, 0, 0, {2, 1}, NULL, NULL},
                                  {"never negative", no_root, 2, 0, 1, 0, {0, 0}, NULL, NULL},
                                  {"a gap", gap, 2, 0, 2, 0, {2, 1}, NULL, NULL},
                                  {"parallel planes", gap, 2, 2, 0, 0, {2, 1}, NULL, NULL},
                                  {"beyond bounds", gap, 2, 1, 0, 0, {2, 1}, BOUNDS(0, 0), NULL}};
    for (size_t k = 0; k < COUNT(problems); k++) {
        const outcome o = solve(&problems[k]);
        assert_error(o.error, FLAG_ERROR_INFEASIBLE, "FLAG_SLSQP", "violation of 1,");
        assert_that(fabs(FLAG_NLP_get_figure(o.problem, FLAG_NLP_VIOLATION) - 1) < 1e-6);
    }
}

/* ---- The functions ---- */

typedef struct probe {
    FLAG_NLP *problem;
    int calls, stopping_call;
    double sign; /* of the derivative that it gives */
} probe;

/* x - log(x), which is NaN below 0 and least at 1. */
static double barrier(unsigned n, const double *x, double *gradient, void *data)
{
    probe *p = data;
    assert_int_equal(n, 1);
    if (++p->calls == p->stopping_call)
        assert_success(FLAG_NLP_stop(p->problem));
    if (gradient != NULL)
        gradient[0] = p->sign * (1 - 1 / x[0]);
    return x[0] - log(x[0]);
}

static void release(void *problem)
{
    FLAG_NLP_free(problem);
}

static probe *new_probe(FLAG_NLP_function *objective)
{
    probe *p = scratch_memory(sizeof *p);
    p->sign = 1;
    assert_success(FLAG_NLP_create(1, objective, p, &p->problem));
    scratch_defer(release, p->problem);
    return p;
}

TEST(a_step_to_where_a_function_is_not_defined_is_shortened)
{
    const probe *p = new_probe(barrier);
    double x = 30;
    assert_success(FLAG_SLSQP(p->problem, &x, NULL));
    assert_that(fabs(x - 1) < 1e-7);
    assert_that(FLAG_NLP_get_figure(p->problem, FLAG_NLP_EVALUATIONS) == p->calls);
    assert_that(FLAG_NLP_get_figure(p->problem, FLAG_NLP_OPTIMALITY) == fabs(1 - 1 / x));
}

TEST(the_tolerance_the_limit_and_a_stop_end_the_solve)
{
    probe *p = new_probe(barrier);
    double x = 30, objective = NAN;
    assert_success(FLAG_NLP_set_tolerance(p->problem, 0.1));
    assert_success(FLAG_SLSQP(p->problem, &x, NULL));
    assert_that(fabs(x - 1) > 1e-4 && fabs(x - 1) < 0.12);

    x = 30;
    assert_success(FLAG_NLP_set_limit(p->problem, 1));
    assert_error(FLAG_SLSQP(p->problem, &x, &objective), FLAG_ERROR_NO_CONVERGENCE, "limit");
    assert_that(x < 30 && objective == x - log(x));
    assert_that(FLAG_NLP_get_figure(p->problem, FLAG_NLP_ITERATIONS) == 1);

    assert_success(FLAG_NLP_set_limit(p->problem, -1));
    for (p->stopping_call = 1; p->stopping_call < 6; p->stopping_call++) {
        x = 30;
        p->calls = 0;
        assert_error(FLAG_SLSQP(p->problem, &x, NULL), FLAG_ERROR_NO_CONVERGENCE, "FLAG_NLP_stop");
        assert_that(p->calls == p->stopping_call && x > 0 && x <= 30);
    }
}

TEST(a_wrong_derivative_or_an_unbounded_objective_is_no_success)
{
    probe *p = new_probe(barrier);
    double x = 30;
    p->sign = -1;
    assert_error(FLAG_SLSQP(p->problem, &x, NULL), FLAG_ERROR_NO_CONVERGENCE, "derivatives");
    assert_that(fabs(x - 30) < 1e-9 && p->calls < 100);

    for (int exponent = -12; exponent <= 0; exponent += 12) {
        scale = pow(10, exponent);
        assert_error(solve(&(nonlinear){"a line", line, 1, 0, 0, 0, {0}, NULL, NULL}).error,
                     FLAG_ERROR_NO_CONVERGENCE, "FLAG_SLSQP");
    }
}

static double meddling_barrier(unsigned n, const double *x, double *gradient, void *data)
{
    const probe *p = data;
    const FLAG_Obj A = scratch_object(FLAG_DOUBLE, 1, 1);
    assert_success(FLAG_Set(FLAG_MINUS_ONE, A));
    assert_error(FLAG_Chol(FLAG_LOWER_TRIANGULAR, A), FLAG_ERROR_NOT_POSITIVE_DEFINITE,
                 "FLAG_Chol");
    assert_error(FLAG_NLP_free(p->problem), FLAG_ERROR_ARGUMENT, "being solved");
    assert_error(FLAG_SLSQP(p->problem, &(double){1}, NULL), FLAG_ERROR_ARGUMENT, "being solved");
    return barrier(n, x, gradient, data);
}

TEST(a_function_may_call_the_library)
{
    double x = 3;
    assert_success(FLAG_SLSQP(new_probe(meddling_barrier)->problem, &x, NULL));
    assert_that(fabs(x - 1) < 1e-7);
}

/* x[k] - 1, for the k that `data` points to. */
static double coordinate(unsigned n, const double *x, double *gradient, void *data)
{
    const unsigned k = *(const unsigned *)data;
    for (unsigned j = 0; j < n && gradient != NULL; j++)
        gradient[j] = j == k;
    return x[k] - 1;
}

FORMULA(bowl)
{
    double complex sum = c[0] = 0;
    for (int j = 1; j <= 5; j++)
        sum += (x[j] - 1 - j) * (x[j] - 1 - j) / 2;
    return sum;
}

TEST(multipliers_follow_the_order_of_their_constraints)
{
    static unsigned places[] = {3, 1, 0, 2};
    const nonlinear p = {"a bowl", bowl, 5, 0, 0, 0, {0}, BOUNDS(0, 0, 0, 0, 11), NULL};
    FLAG_NLP *problem = nlp_of(&p);
    for (int k = 0; k < 4; k++)
        assert_success((k % 2 ? FLAG_NLP_add_equality
                              : FLAG_NLP_add_inequality)(problem, coordinate, &places[k], 0));
    double x[5] = {0}, found[9];
    const double expected[] = {2, 3, 4, 1, 0, 0, 0, 0, -5};
    assert_success(FLAG_SLSQP(problem, x, NULL));
    assert_success(FLAG_NLP_get_multipliers(problem, found, found + 2, found + 4));
    for (size_t k = 0; k < COUNT(found); k++)
        assert_that(fabs(found[k] - expected[k]) < 1e-7);
}

/* ---- Bad input ---- */

static FLAG_Error refuse_to_factor(FLAG_Obj A, FLAG_Obj t)
{
    (void)A, (void)t;
    return FLAG_ERROR_FILE;
}

TEST(bad_problems_are_refused_before_any_write)
{
    const FLAG_Error bad = FLAG_ERROR_ARGUMENT;
    probe *p = new_probe(barrier);
    FLAG_NLP *problem = p->problem, *none = problem;
    assert_error(FLAG_NLP_create(0, barrier, NULL, &none), bad, "n is 0");
    assert_null(none);
    assert_error(FLAG_NLP_create(1, NULL, NULL, &none), bad, "objective");
    assert_error(FLAG_NLP_set_bounds(problem, POINT(2), POINT(1)), bad, "x[0]", "between 2 and 1");
    assert_error(FLAG_NLP_set_bounds(problem, POINT(NAN), NULL), bad, "x[0]");
    assert_error(FLAG_NLP_add_equality(problem, NULL, NULL, 0), bad, "function");
    assert_error(FLAG_NLP_add_inequality(problem, barrier, p, -1), bad, "tolerance");
    assert_error(FLAG_NLP_set_tolerance(problem, 0), bad, "tolerance");
    assert_error(FLAG_NLP_get_multipliers(problem, NULL, NULL, NULL), bad, "no solve");
    assert_error(FLAG_SLSQP(NULL, &(double){1}, NULL), bad, "problem is NULL");
    assert_error(FLAG_SLSQP(problem, NULL, NULL), bad, "x is NULL");
    assert_error(FLAG_SLSQP(problem, &(double){NAN}, NULL), bad, "x[0] is nan");

    double x = -1, objective = 7;
    assert_error(FLAG_SLSQP(problem, &x, &objective), bad, "at the guess");
    assert_that(x == -1);
    x = 3;
    assert_success(FLAG_NLP_set_QR(problem, refuse_to_factor));
    assert_error(FLAG_SLSQP(problem, &x, &objective), FLAG_ERROR_FILE, "QR");
    assert_that(x == 3 && objective == 7);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(a_line_of_any_slope_ends_on_its_bound),
        library_test(a_multiplier_does_not_excuse_a_slack),
        library_test(the_scales_of_the_functions_do_not_matter),
        library_test(a_steep_cost_on_one_unknown_does_not_hide_the_others),
        library_test(terms_of_the_objective_may_cancel),
        library_test(a_distant_solution_is_reached_within_huge_bounds),
        library_test(a_constraint_may_start_without_a_gradient_or_stand_twice),
        library_test(an_inconsistent_subproblem_is_overcome),
        library_test(steps_follow_a_curved_constraint),
        library_test(opposite_inequalities_and_equal_bounds_leave_room),
        library_test(an_infeasible_problem_ends_at_its_least_violation),
        library_test(a_step_to_where_a_function_is_not_defined_is_shortened),
        library_test(the_tolerance_the_limit_and_a_stop_end_the_solve),
        library_test(a_wrong_derivative_or_an_unbounded_objective_is_no_success),
        library_test(a_function_may_call_the_library),
        library_test(multipliers_follow_the_order_of_their_constraints),
        library_test(bad_problems_are_refused_before_any_write),
    };
    return RUN_TESTS(tests, argc, argv);
}
