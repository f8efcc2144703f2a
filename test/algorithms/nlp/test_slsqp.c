/* SLSQP on the classical problems, beside NLopt's. */
#include <math.h>
#include <nlopt.h>
#include <string.h>

#include "support/chance.h"
#include "support/harness.h"
#include "support/scratch.h"
#include "support/solvers/nonlinear.h"

#define FOR_EACH_CLASSIC(p) for (const nonlinear *(p) = classics; (p)->name != NULL; (p)++)

static bool is_optimum(const nonlinear *p, double objective, double tolerance)
{
    return fabs(objective - p->optimum) <= tolerance * fmax(1, fabs(p->optimum));
}

/* The very same functions serve. NLopt wants a guess within the bounds. */
static double solve_by_nlopt(const nonlinear *p, double *x)
{
    double tolerances[MOST_CONSTRAINTS], objective = NAN;
    for (int i = 0; i < MOST_CONSTRAINTS; i++)
        tolerances[i] = 1e-8;
    for (unsigned j = 0; j < p->n; j++)
        x[j] =
            fmin(fmax(x[j], p->lower ? p->lower[j] : -INFINITY), p->upper ? p->upper[j] : INFINITY);
    nlopt_opt peer = nlopt_create(NLOPT_LD_SLSQP, p->n);
    void *data = (void *)p;
    nlopt_set_min_objective(peer, objective_of, data);
    nlopt_add_equality_mconstraint(peer, p->equalities, equalities_of, data, tolerances);
    nlopt_add_inequality_mconstraint(peer, p->inequalities, inequalities_of, data, tolerances);
    if (p->lower != NULL)
        nlopt_set_lower_bounds(peer, p->lower);
    if (p->upper != NULL)
        nlopt_set_upper_bounds(peer, p->upper);
    nlopt_set_xtol_rel(peer, 1e-10);
    nlopt_set_maxeval(peer, 3000);
    nlopt_optimize(peer, x, &objective);
    nlopt_destroy(peer);
    return objective;
}

/* NLopt gives up on HS61 at once, where the equalities have dependent gradients. */
TEST(each_classic_reaches_its_optimum_as_nlopt_does)
{
    int agreed = 0;
    FOR_EACH_CLASSIC (p) {
        double x[MOST_UNKNOWNS], y[MOST_UNKNOWNS], objective = NAN;
        memcpy(x, p->start, sizeof x);
        memcpy(y, p->start, sizeof y);
        FLAG_NLP *problem = nlp_of(p);
        assert_success(FLAG_SLSQP(problem, x, &objective));
        assert_that(is_optimum(p, objective, 1e-8) &&
                    objective == objective_of(p->n, x, NULL, (void *)p));
        check_first_order(p, problem, x);
        assert_that(FLAG_NLP_get_figure(problem, FLAG_NLP_EVALUATIONS) <= 80);

        if (strcmp(p->name, "HS61") != 0) {
            assert_that(is_optimum(p, solve_by_nlopt(p, y), 1e-6));
            for (unsigned j = 0; j < p->n; j++)
                assert_that(fabs(x[j] - y[j]) <= 1e-3 * fmax(1, fabs(x[j])));
            agreed++;
        }
        scratch_release();
    }
    assert_int_equal(agreed, 22);
}

/* A guess may lead to another local minimum, of the objective or of the violation. */
TEST(a_success_from_any_guess_meets_the_conditions)
{
    int tried = 0, solved = 0, best = 0, peers_best = 0;
    FOR_EACH_CLASSIC (p) {
        for (int round = 0; round < (on_gpu() ? 1 : 12); round++, tried++) {
            double x[MOST_UNKNOWNS] = {0}, y[MOST_UNKNOWNS] = {0}, objective = NAN;
            for (unsigned j = 0; j < p->n; j++)
                x[j] = y[j] = p->start[j] + 3 * (1 + fabs(p->start[j])) * chance_real();
            FLAG_NLP *problem = nlp_of(p);
            assert_success(FLAG_NLP_set_limit(problem, 200));
            if (FLAG_SLSQP(problem, x, &objective) == FLAG_SUCCESS) {
                check_first_order(p, problem, x);
                solved++;
                best += is_optimum(p, objective, 1e-6);
            }
            FLAG_Status_clear();
            peers_best += is_optimum(p, solve_by_nlopt(p, y), 1e-6);
            scratch_release();
        }
    }
    describe_case("%d of %d solved, and %d to the optimum beside NLopt's %d", solved, tried, best,
                  peers_best);
    assert_that(solved >= 0.9 * tried && best >= peers_best);
}

static int factorizations;

static FLAG_Error count_and_factor(FLAG_Obj A, FLAG_Obj t)
{
    factorizations++;
    return FLAG_QR_streams(A, t);
}

TEST(the_two_stream_qr_can_take_the_subproblems)
{
    FOR_EACH_CLASSIC (p) {
        double x[MOST_UNKNOWNS], objective = NAN;
        memcpy(x, p->start, sizeof x);
        FLAG_NLP *problem = nlp_of(p);
        factorizations = 0;
        assert_success(FLAG_NLP_set_QR(problem, count_and_factor));
        assert_success(FLAG_SLSQP(problem, x, &objective));
        assert_that(is_optimum(p, objective, 1e-8));
        assert_that(factorizations > FLAG_NLP_get_figure(problem, FLAG_NLP_ITERATIONS));
        scratch_release();
    }
}

TEST(a_solution_serves_as_a_guess)
{
    FOR_EACH_CLASSIC (p) {
        double x[MOST_UNKNOWNS], objective = NAN;
        memcpy(x, p->start, sizeof x);
        FLAG_NLP *problem = nlp_of(p);
        assert_success(FLAG_SLSQP(problem, x, NULL));
        assert_success(FLAG_SLSQP(problem, x, &objective));
        assert_that(is_optimum(p, objective, 1e-8));
        scratch_release();
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(each_classic_reaches_its_optimum_as_nlopt_does),
        library_test(a_success_from_any_guess_meets_the_conditions),
        library_test(the_two_stream_qr_can_take_the_subproblems),
        library_test(a_solution_serves_as_a_guess),
    };
    return RUN_TESTS(tests, argc, argv);
}
