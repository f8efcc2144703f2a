#include "nonlinear.h"

#include <math.h>

#include "support/harness.h"
#include "support/scratch.h"

/* `count` of the formula's results, where the objective is the first. */
static void evaluate(const nonlinear *p, unsigned first, unsigned count, const double *x,
                     double *values, double *gradients)
{
    const double step = 0x1p-200;
    for (unsigned j = 0; j < (gradients != NULL ? p->n : 1); j++) {
        double complex z[1 + MOST_UNKNOWNS] = {0}, results[1 + MOST_CONSTRAINTS] = {0};
        for (unsigned k = 0; k < p->n; k++) {
            assert_that(p->lower == NULL || x[k] >= p->lower[k]);
            assert_that(p->upper == NULL || x[k] <= p->upper[k]);
            z[1 + k] = x[k] + (k == j ? step * I : 0);
        }
        results[0] = p->formula(z, results + 1);
        for (unsigned i = 0; i < count; i++) {
            if (j == 0)
                values[i] = creal(results[first + i]);
            if (gradients != NULL)
                gradients[i * p->n + j] = cimag(results[first + i]) / step;
        }
    }
}

double objective_of(unsigned n, const double *x, double *gradient, void *data)
{
    const nonlinear *p = data;
    double value = NAN;
    assert_that(n == p->n);
    evaluate(p, 0, 1, x, &value, gradient);
    return value;
}

void equalities_of(unsigned m, double *values, unsigned n, const double *x, double *gradient,
                   void *data)
{
    const nonlinear *p = data;
    assert_that(n == p->n && m == p->equalities);
    evaluate(p, 1, m, x, values, gradient);
}

void inequalities_of(unsigned m, double *values, unsigned n, const double *x, double *gradient,
                     void *data)
{
    const nonlinear *p = data;
    assert_that(n == p->n && m == p->inequalities);
    evaluate(p, 1 + p->equalities, m, x, values, gradient);
}

static void release(void *problem)
{
    FLAG_NLP_free(problem);
}

FLAG_NLP *nlp_of(const nonlinear *p)
{
    FLAG_NLP *problem = NULL;
    void *data = (void *)p;
    describe_case("%s", p->name);
    assert_success(FLAG_NLP_create(p->n, objective_of, data, &problem));
    scratch_defer(release, problem);
    assert_success(FLAG_NLP_set_bounds(problem, p->lower, p->upper));
    assert_success(
        FLAG_NLP_add_inequalities(problem, p->inequalities, inequalities_of, data, NULL));
    assert_success(FLAG_NLP_add_equalities(problem, p->equalities, equalities_of, data, NULL));
    return problem;
}

void check_first_order(const nonlinear *p, const FLAG_NLP *solved, const double *x)
{
    const unsigned n = p->n, m = p->equalities + p->inequalities;
    double values[1 + MOST_CONSTRAINTS] = {0}, multipliers[1 + MOST_CONSTRAINTS] = {1};
    double gradients[(1 + MOST_CONSTRAINTS) * MOST_UNKNOWNS] = {0}, nu[MOST_UNKNOWNS];
    evaluate(p, 0, 1 + m, x, values, gradients);
    assert_success(
        FLAG_NLP_get_multipliers(solved, multipliers + 1, multipliers + 1 + p->equalities, nu));

    double slope = 1, size = 1, steepness[1 + MOST_CONSTRAINTS] = {0};
    for (unsigned j = 0; j < n; j++) {
        slope = fmax(slope, fabs(gradients[j]));
        size = fmax(size, fabs(x[j]));
        for (unsigned i = 1; i <= m; i++)
            steepness[i] += fabs(gradients[i * n + j]) * fmax(1, fabs(x[j]));
    }
    const double tolerance = 1.01e-8 * slope;
    for (unsigned j = 0; j < n; j++) {
        double sum = nu[j];
        for (unsigned i = 0; i <= m; i++)
            sum += multipliers[i] * gradients[i * n + j];
        if (!(fabs(sum) <= tolerance))
            fail_case("the Lagrangian has a slope of %g along x[%u]", sum, j);
        const double *bounds = nu[j] > 0 ? p->upper : p->lower;
        assert_that(nu[j] == 0 ||
                    (bounds != NULL && nu[j] * (bounds[j] - x[j]) <= tolerance * size));
    }
    for (unsigned i = 1; i <= m; i++) {
        const double noise = 1e-12 * steepness[i];
        assert_that(values[i] <= noise);
        if (i <= p->equalities)
            assert_that(values[i] >= -noise);
        else
            assert_that(multipliers[i] >= 0 &&
                        multipliers[i] * (-values[i] - noise) <= tolerance * size);
    }
}
