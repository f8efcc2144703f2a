/* The units of FLAG_SLSQP, and its calls of the problem's functions. */
#include <string.h>

#include "common/readback.h"
#include "sqp.h"

/* A guess of 0 gets at least this share of the way that it takes to change the functions. */
static const double LEAST_SHARE = 0x1p-10;

/* Unknowns are of like scale within this factor. */
static const double MOST_RATIO = 16.0;

/* Fewer unknowns are alike by chance too often. */
enum { LEAST_MAJORITY = 8 };

/* Equalities that repeat each other may disagree by their tolerances, and by this at least. */
static const double LEAST_LEEWAY = 0x1p-42;

/* Units stay between its reciprocal and it, so that their squares are in range. */
static const double MOST_UNIT = 0x1p400;

/* ---- Evaluating ---- */

void flag_sqp_unscale(const flag_sqp *s, const flag_point *point, double *x)
{
    const double *lower = s->problem->bounds, *upper = lower + s->n;
    for (FLAG_Dim j = 0; j < s->n; j++)
        x[j] = fmin(fmax(point->x[j] * s->units[j], lower[j]), upper[j]);
}

/* Multiplies each derivative by its factor, and all by `common`. Gives the sum of magnitudes. */
static double scale_gradient(FLAG_Dim n, const double *factors, double common, double *gradient)
{
    double sum = 0.0;
    for (FLAG_Dim j = 0; j < n; j++) {
        gradient[j] *= factors[j] * common;
        sum += fabs(gradient[j]);
    }
    return sum;
}

/* The functions run outside the solver's scope, so their own calls behave as they do anywhere. */
bool flag_sqp_evaluate(flag_sqp *s, flag_point *point, bool with_derivatives)
{
    if (!flag_catch_up(s->call) || s->problem->is_stopped)
        return false;
    flag_sqp_unscale(s, point, s->unscaled);
    if (!isfinite(flag_largest(s->n, s->unscaled)))
        return false;
    flag_scope_close(&s->scope);
    flag_nlp_evaluate(s->problem, s->unscaled, point, with_derivatives ? s->jacobian : NULL);
    if (FLAG_Get_context() != s->call->context)
        FLAG_Set_context(s->call->context);
    s->scope = flag_scope_open_idle(s->call->name);
    s->evaluations++;

    bool is_finite = isfinite(point->f) && !s->problem->is_stopped;
    if (is_finite && with_derivatives)
        is_finite = isfinite(scale_gradient(s->n, s->units, 1.0, point->g));
    for (FLAG_Dim i = 0; i < s->m && is_finite; i++) {
        const double factor = 1.0 / s->units[s->n + i];
        point->c[i] *= factor;
        is_finite = isfinite(point->c[i]) &&
                    (!with_derivatives ||
                     isfinite(scale_gradient(s->n, s->units, factor, s->jacobian + i * s->n)));
    }
    return is_finite;
}

/* Takes s->jacobian as that of s->at. */
static void adopt_jacobian(flag_sqp *s)
{
    double steepness = 0.0;
    for (FLAG_Dim i = 0; i < s->m; i++) {
        double terms = 0.0, floors = 0.0;
        for (FLAG_Dim j = 0; j < s->n; j++) {
            const double slope = fabs(s->jacobian[i * s->n + j]), x = fabs(s->at.x[j]);
            terms += slope * x;
            floors += slope * (x > s->sizes[j] ? x : s->sizes[j]);
            steepness = slope > steepness ? slope : steepness;
        }
        s->terms[i] = terms;
        s->noises[i] = SQP_NOISE * floors;
    }
    s->steepness = steepness;
    s->has_proposal = false;
    flag_put_doubles(s->call, s->jacobian, s->model.J);
}

void flag_sqp_arrive(flag_sqp *s)
{
    const flag_point left = s->at;
    s->at = s->trial;
    s->trial = left;
    adopt_jacobian(s);
}

/* ---- Choosing units ---- */

/* Multiplies *unit by about `factor`, and gives the power of two that it was. */
static double change_unit(double *unit, double factor)
{
    const double old = *unit;
    if (factor > 0.0)
        *unit = ldexp(1.0, ilogb(fmin(fmax(old * factor, 1.0 / MOST_UNIT), MOST_UNIT)));
    return *unit / old;
}

void flag_sqp_rescale(flag_sqp *s, double *factors)
{
    const FLAG_Dim n = s->n;
    for (FLAG_Dim j = 0; j < n; j++) {
        factors[j] = change_unit(&s->units[j], factors[j]);
        s->at.x[j] /= factors[j];
        s->at.g[j] *= factors[j];
        s->sizes[j] /= factors[j];
        s->sensitivities[j] *= factors[j];
    }
    for (FLAG_Dim k = 0; k < 2 * n; k++)
        s->model.bounds[k] = s->problem->bounds[k] / s->units[k % n];
    for (FLAG_Dim i = 0; i < s->m; i++) {
        double *gradient = s->jacobian + i * n;
        const double change = scale_gradient(n, factors, 1.0, gradient);
        const double factor = 1.0 / change_unit(&s->units[n + i], change + fabs(s->at.c[i]));
        s->at.c[i] *= factor;
        s->proposal.lambda[i] /= factor;
        for (FLAG_Dim j = 0; j < n; j++)
            gradient[j] *= factor;
    }
    s->model.leeway = LEAST_LEEWAY;
    for (FLAG_Dim i = 0; i < s->problem->equalities; i++)
        s->model.leeway = fmax(s->model.leeway, s->tolerances[i] / s->units[n + i]);
    adopt_jacobian(s);
}

/* Raises each element of `ways` to the distance along its unknown over which a function changes by
   as much as its terms. */
static void extend_ways(const flag_sqp *s, double value, const double *gradient, double *ways)
{
    double terms = fabs(value);
    for (FLAG_Dim j = 0; j < s->n; j++)
        terms += fabs(gradient[j] * s->at.x[j]);
    for (FLAG_Dim j = 0; j < s->n; j++)
        if (gradient[j] != 0.0 && ways[j] * fabs(gradient[j]) < terms)
            ways[j] = terms / fabs(gradient[j]);
}

/* The largest element of the guess if most of those that are not 0 are like it, and otherwise 0. */
static double common_size(const flag_sqp *s)
{
    const double largest = flag_largest(s->n, s->at.x);
    FLAG_Dim majority = 0;
    for (FLAG_Dim j = 0; j < s->n; j++)
        if (s->at.x[j] != 0.0)
            majority += MOST_RATIO * fabs(s->at.x[j]) >= largest ? 1 : -1;
    return majority >= LEAST_MAJORITY ? largest : 0.0;
}

/* An element of the guess may be small by chance. So it takes the common size, unless the
   derivatives or the bounds show it to be of another scale. */
static void guess_units(flag_sqp *s)
{
    const double *lower = s->problem->bounds, *upper = lower + s->n;
    double *units = s->first_units;
    for (FLAG_Dim i = 0; i < s->m; i++)
        extend_ways(s, s->at.c[i], s->jacobian + i * s->n, units);
    const bool is_bare = s->at.f == 0.0 && flag_largest(s->n, s->at.x) == 0.0;
    double value = s->at.f;
    for (FLAG_Dim j = 0; j < s->n && is_bare; j++)
        value = fmax(value, fabs(s->at.g[j]) * units[j]);
    extend_ways(s, value, s->at.g, units);
    const double common = common_size(s);
    for (FLAG_Dim j = 0; j < s->n; j++) {
        const double x = fabs(s->at.x[j]), known = x > 0.0 ? x : 1.0;
        const double way = fmin(units[j] > 0.0 ? units[j] : known, upper[j] - lower[j]);
        if (x > 0.0)
            units[j] = common <= MOST_RATIO * way ? fmax(x, fmin(common, way)) : x;
        else
            units[j] = fmax(LEAST_SHARE * way, fmin(way, 1.0));
    }
    memcpy(s->sizes, units, (size_t)s->n * sizeof *units);
    flag_sqp_rescale(s, units);
}

bool flag_sqp_start(flag_sqp *s, const double *guess)
{
    const double *lower = s->problem->bounds, *upper = lower + s->n;
    for (FLAG_Dim k = 0; k < s->n + s->m; k++)
        s->units[k] = 1.0;
    for (FLAG_Dim j = 0; j < s->n; j++)
        s->at.x[j] = fmin(fmax(guess[j], lower[j]), upper[j]);
    if (!flag_sqp_evaluate(s, &s->at, true))
        return false;
    s->first_f = s->at.f;
    s->smoothness = 1.0;
    s->first_slope = flag_largest(s->n, s->at.g);
    guess_units(s);
    const double slope = flag_largest(s->n, s->at.g);
    s->variation = slope > 0.0 ? slope : s->at.f != 0.0 ? fabs(s->at.f) : 1.0;
    return true;
}
