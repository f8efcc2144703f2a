#include "nonlinear.h"

#include <math.h>
#include <stdlib.h>

#include "core/program.h"
#include "measure/residual.h"

static double bent(double x)
{
    return x + x * x * x / 10;
}

static double slope_of_bent(double x)
{
    return 1 + 0.3 * x * x;
}

double nonlinear_objective(unsigned n, const double *x, double *gradient, void *data)
{
    Nonlinear *problem = data;
    double sum = 0;
    for (unsigned j = 0; j < n; j++) {
        sum += cosh(x[j]) + problem->c[j] * x[j];
        if (gradient)
            gradient[j] = sinh(x[j]) + problem->c[j];
    }
    problem->evaluations++;
    return sum;
}

void nonlinear_equalities(unsigned m, double *values, unsigned n, const double *x, double *gradient,
                          void *data)
{
    const Nonlinear *problem = data;
    for (size_t i = 0; i < m; i++) {
        const double *row = problem->A + i * n;
        double sum = -problem->b[i];
        for (size_t j = 0; j < n; j++) {
            sum += row[j] * bent(x[j]);
            if (gradient)
                gradient[i * n + j] = row[j] * slope_of_bent(x[j]);
        }
        values[i] = sum;
    }
}

static double uniform(unsigned short seed[3])
{
    return 2 * erand48(seed) - 1;
}

/* c cancels the rest of the Lagrangian's gradient. Each multiplier is below 1 / 2, so that the
   constraints' part of it has a standard deviation of 1 / 6. */
static void fit_to_solution(const Nonlinear *p, unsigned short seed[3])
{
    for (size_t j = 0; j < p->n; j++) {
        const bool is_held = j % 5 == 4;
        const double place = uniform(seed), force = 0.6 + 0.4 * uniform(seed);
        p->solution[j] = is_held ? copysign(1, place) : 0.9 * place;
        p->c[j] = -sinh(p->solution[j]) - (is_held ? copysign(force, place) : 0);
        p->lower[j] = -1;
        p->upper[j] = 1;
    }
    for (size_t i = 0; i < p->m; i++) {
        const double multiplier = uniform(seed) / 2;
        for (size_t j = 0; j < p->n; j++) {
            const double a = p->A[i * p->n + j] = uniform(seed) / sqrt(p->m);
            p->b[i] += a * bent(p->solution[j]);
            p->c[j] -= multiplier * a * slope_of_bent(p->solution[j]);
        }
    }
}

Nonlinear nonlinear_create(FLAG_Dim n)
{
    enum { MATRICES = 10 }; /* of order n, at which the solver's own need peaks */
    size_t free_bytes = 0;
    require(FLAG_Get_memory(&free_bytes, NULL));
    const double needed = MATRICES * sizeof(double) * (double)n * (double)n;
    if (needed > (double)free_bytes)
        refuse("%lld unknowns take %.0f bytes, and %zu are free", (long long)n, needed, free_bytes);

    Nonlinear p = {.n = (unsigned)n, .m = (unsigned)n / 2};
    p.A = allocate((size_t)p.m * p.n, sizeof *p.A);
    double **const vectors[] = {&p.b, &p.c, &p.lower, &p.upper, &p.solution};
    for (size_t k = 0; k < LENGTH(vectors); k++)
        *vectors[k] = allocate(p.n, sizeof(double));
    fit_to_solution(&p, (unsigned short[]){1, 2, 3});
    return p;
}

void nonlinear_free(Nonlinear *problem)
{
    double *const arrays[] = {problem->A,     problem->b,     problem->c,
                              problem->lower, problem->upper, problem->solution};
    for (size_t k = 0; k < LENGTH(arrays); k++)
        free(arrays[k]);
}

double nonlinear_residual(const Nonlinear *problem, const double *x)
{
    double worst = 0;
    for (unsigned j = 0; j < problem->n; j++)
        worst = residual_worse(worst, fabs(x[j] - problem->solution[j]));
    return worst / 1e-6;
}
