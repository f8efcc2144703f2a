/* The Hessian H of the Lagrangian, by differences of its gradient. BFGS knows only the directions
   in which it has stepped, and so can neither prove a solution nor find the scale of an unknown
   that has not moved. */
#include <string.h>

#include "common/readback.h"
#include "core/heap.h"
#include "sqp.h"

/* A difference is taken over this share of an unknown's span. */
static const double STEP = 0x1p-20;

/* If the functions turn within it, as they do where an unknown has a large offset, it is shortened
   by this factor, a few times at most. */
static const double SHORTENING = 0x1p-8;

/* A change of f by this share is no rounding error. */
static const double PLAIN_CHANGE = 0x1p-16;

/* A difference is taken again if the span then turns out to be off by more than this factor. */
static const double MOST_MISFIT = 0x1p10;

/* A span is at least this share of the unit, below which differences are rounding errors. */
static const double LEAST_SPAN = 0x1p-16;

/* B gets this share of the curvature that would double the gradient over an unknown's size, which
   keeps the steps of a linear problem in range. */
static const double LEAST_CURVATURE = 0x1p-16;

/* Multipliers so much larger than the gradient of f come from a penalty, or from a B that earlier
   ones have inflated. They would do the same to H. */
static const double MOST_FORCE = 0x1p16;

enum { MOST_SHORTENINGS = 3, MOST_PASSES = 4 };

/* The columns of the table in host memory, which has a row for each unknown. */
enum {
    GRADIENT, /* of the Lagrangian */
    TERMS,    /* the sum of the magnitudes of its terms */
    SPAN,     /* over a share of which the difference was taken, or 0 */
    SHARE,    /* what shortening has left of that share */
    SHORTEST, /* the least and the greatest distance over which a constraint changes by its terms */
    LONGEST,
    WORK_DONE, /* the most that the terms of one of those constraints are worth in f */
    UNIT,
    DIAGONAL, /* enough to make H diagonally dominant */
    COLUMNS
};

typedef struct hessian {
    flag_sqp *s;
    FLAG_Dim n;
    double *H, *jacobian; /* the second serves the points nearby */
    double *of[COLUMNS];
} hessian;

static bool is_held(const flag_sqp *s, FLAG_Dim j)
{
    const double *lower = s->model.bounds, *upper = lower + s->n;
    return lower[j] == upper[j] ||
           (s->has_proposal && s->proposal.nu[j] != 0.0 && s->proposal.d[j] == 0.0);
}

/* ---- Differences ---- */

/* At the point that was evaluated last. */
static void find_gradient(const flag_sqp *s, const flag_point *point, double *gradient)
{
    memcpy(gradient, point->g, (size_t)s->n * sizeof *gradient);
    for (FLAG_Dim i = 0; i < s->m; i++) {
        const double multiplier = s->proposal.lambda[i];
        for (FLAG_Dim j = 0; j < s->n && multiplier != 0.0; j++)
            gradient[j] += multiplier * s->jacobian[i * s->n + j];
    }
}

/* Fills column j of H. Returns whether the functions are finite there. */
static bool take_difference(const hessian *h, FLAG_Dim j, double step)
{
    flag_sqp *s = h->s;
    memcpy(s->trial.x, s->at.x, (size_t)h->n * sizeof *s->at.x);
    s->trial.x[j] = fmin(fmax(s->at.x[j] + step, s->model.bounds[j]), s->model.bounds[h->n + j]);
    step = s->trial.x[j] - s->at.x[j];
    double *const kept = s->jacobian, *column = h->H + j * h->n;
    s->jacobian = h->jacobian;
    const bool is_finite = step != 0.0 && flag_sqp_evaluate(s, &s->trial, true);
    if (is_finite)
        find_gradient(s, &s->trial, column);
    for (FLAG_Dim k = 0; k < h->n && is_finite; k++)
        column[k] = (column[k] - h->of[GRADIENT][k]) / step;
    s->jacobian = kept;
    return is_finite;
}

/* Whether the gradients at the ends of the last difference account for the change in between. */
static bool is_smooth(const hessian *h, FLAG_Dim j)
{
    const flag_sqp *s = h->s;
    const double step = s->trial.x[j] - s->at.x[j], bend = h->H[j * h->n + j] * step * step / 2;
    double miss = s->trial.f - s->at.f - h->of[GRADIENT][j] * step - bend;
    double terms = fabs(s->at.f) + fabs(s->first_f);
    for (FLAG_Dim i = 0; i < s->m; i++) {
        miss += s->proposal.lambda[i] * (s->trial.c[i] - s->at.c[i]);
        terms += fabs(s->proposal.lambda[i]) * s->terms[i];
    }
    return fabs(miss) <= fabs(bend) / 16 + PLAIN_CHANGE * terms;
}

/* Goes to the side that has more room, or else to that where the functions are defined. */
static void find_column(const hessian *h, FLAG_Dim j, double span)
{
    const double x = h->s->at.x[j], *lower = h->s->model.bounds, *upper = lower + h->n;
    double step = upper[j] - x >= x - lower[j] ? STEP * span : -STEP * span;
    h->of[SPAN][j] = span;
    h->of[SHARE][j] = 1.0;
    for (int k = 0; (take_difference(h, j, step) || take_difference(h, j, -step)) &&
                    k < MOST_SHORTENINGS && !is_smooth(h, j);
         k++) {
        step *= SHORTENING;
        h->of[SHARE][j] *= SHORTENING;
    }
}

/* Takes those differences whose spans no longer fit. Returns whether there were any. */
static bool take_differences(const hessian *h)
{
    const flag_sqp *s = h->s;
    bool has_taken = false;
    for (FLAG_Dim j = 0; j < h->n; j++) {
        const double old = h->of[SPAN][j];
        const double least = fmin(LEAST_SPAN * h->of[UNIT][j], s->first_units[j] / s->units[j]);
        const double span = fmax(flag_sqp_size_of(s, j), least);
        if (is_held(s, j) || (span <= MOST_MISFIT * old && old <= MOST_MISFIT * span))
            continue;
        find_column(h, j, span);
        has_taken = true;
    }
    return has_taken;
}

/* ---- Sizes and units ---- */

/* A constraint without a constant term holds at any scale, and so tells nothing of it. */
static void survey_constraint(const hessian *h, FLAG_Dim i)
{
    const flag_sqp *s = h->s;
    const double *gradient = s->jacobian + i * h->n, multiplier = fabs(s->proposal.lambda[i]);
    const double terms = s->terms[i] + fabs(s->at.c[i]);
    const bool has_scale = fabs(s->at.c[i] - flag_dot(h->n, gradient, s->at.x)) > STEP * terms;
    for (FLAG_Dim j = 0; j < h->n; j++) {
        const double slope = fabs(gradient[j]);
        if (slope == 0.0)
            continue;
        h->of[TERMS][j] += multiplier * slope;
        h->of[WORK_DONE][j] = fmax(h->of[WORK_DONE][j], multiplier * terms);
        h->of[LONGEST][j] = fmax(h->of[LONGEST][j], terms / slope);
        if (has_scale)
            h->of[SHORTEST][j] = fmin(h->of[SHORTEST][j], terms / slope);
    }
}

static void survey(const hessian *h)
{
    const flag_sqp *s = h->s;
    find_gradient(s, &s->at, h->of[GRADIENT]);
    for (FLAG_Dim j = 0; j < h->n; j++) {
        h->of[TERMS][j] = fabs(s->at.g[j]);
        h->of[SHORTEST][j] = INFINITY;
        h->of[UNIT][j] = h->of[SHARE][j] = 1.0;
    }
    for (FLAG_Dim i = 0; i < s->m; i++)
        survey_constraint(h, i);
}

/* sensitivities := the terms of the gradient, and |H| |v| */
static void find_sensitivities(const hessian *h, const double *v)
{
    double *sums = h->s->sensitivities;
    memcpy(sums, h->of[TERMS], (size_t)h->n * sizeof *sums);
    for (FLAG_Dim j = 0; j < h->n; j++)
        for (FLAG_Dim k = 0; k < h->n; k++)
            sums[k] += fabs(h->H[j * h->n + k] * v[j]);
}

/* The least distance over which unknown j changes a constraint, or an element of the gradient, by
   as much as its terms. If it changes none and yet has a slope, the difference was too short. */
static double find_size(const hessian *h, FLAG_Dim j)
{
    const flag_sqp *s = h->s;
    const double *column = h->H + j * h->n, *lower = s->model.bounds, *upper = lower + h->n;
    double size = INFINITY;
    for (FLAG_Dim k = 0; k < h->n; k++)
        if (column[k] != 0.0 && s->sensitivities[k] > 0.0)
            size = fmin(size, s->sensitivities[k] / fabs(column[k]));
    if (column[j] != 0.0)
        size = fmax(size, sqrt(h->of[WORK_DONE][j] / fabs(column[j])));
    size = fmin(size, h->of[SHORTEST][j]);
    if (isinf(size)) {
        const bool has_slope = !is_held(s, j) && fabs(h->of[GRADIENT][j]) > h->of[TERMS][j] / 2;
        const double way = (fabs(s->at.f) + s->variation) / h->of[TERMS][j];
        size = has_slope ? fmax(way, s->sizes[j]) : s->sizes[j];
    }
    const double least = DBL_EPSILON * fmin(s->first_units[j], 1.0) / s->units[j];
    return fmax(fmin(size, upper[j] - lower[j]), fmax(fabs(s->at.x[j]), least));
}

/* In the new units f is about equally curved along each unknown, as far as the constraints and the
   bounds leave room. */
static void find_scales(const hessian *h)
{
    flag_sqp *s = h->s;
    const double *lower = s->model.bounds, *upper = lower + h->n;
    find_sensitivities(h, s->at.x);
    for (FLAG_Dim j = 0; j < h->n; j++)
        s->sizes[j] = find_size(h, j);
    find_sensitivities(h, s->sizes);

    double variation = 0.0;
    for (FLAG_Dim j = 0; j < h->n; j++)
        variation = fmax(variation, s->sensitivities[j] * s->sizes[j]);
    s->variation = isnormal(variation) ? variation : s->variation;
    for (FLAG_Dim j = 0; j < h->n; j++) {
        const double size = s->sizes[j], curvature = s->sensitivities[j] / size;
        double unit = curvature > 0.0 ? sqrt(s->variation / curvature) : size;
        unit = fmin(unit, upper[j] - lower[j]);
        unit = h->of[LONGEST][j] > 0.0 ? fmin(unit, h->of[LONGEST][j]) : unit;
        h->of[UNIT][j] = fmax(unit, size);
    }
}

/* ---- B ---- */

/* Of the two differences for an element, that of the smaller equation has less rounding error. An
   unknown that a bound holds has no say in the step of the others. */
static void symmetrize(const hessian *h)
{
    const flag_sqp *s = h->s;
    const double *spans = h->of[SPAN];
    for (FLAG_Dim j = 0; j < h->n; j++)
        for (FLAG_Dim k = 0; k < j; k++) {
            double *upper = &h->H[j * h->n + k], *lower = &h->H[k * h->n + j];
            const bool is_upper = s->sensitivities[k] * spans[k] < s->sensitivities[j] * spans[j];
            *upper = *lower = is_held(s, j) || is_held(s, k) ? 0.0 : is_upper ? *upper : *lower;
        }
}

/* Brings H into the new units, with some curvature along every unknown. */
static void convert(const hessian *h)
{
    const flag_sqp *s = h->s;
    const double *factors = h->of[UNIT];
    for (FLAG_Dim j = 0; j < h->n; j++) {
        double *column = h->H + j * h->n;
        for (FLAG_Dim k = 0; k < h->n; k++)
            column[k] *= factors[j] * factors[k];
        const double dominant = s->sensitivities[j] / s->sizes[j];
        h->of[DIAGONAL][j] = isnormal(dominant) ? dominant : s->variation;
        const double slope = h->of[TERMS][j] * factors[j];
        column[j] +=
            h->of[SPAN][j] > 0.0 ? LEAST_CURVATURE * slope / s->sizes[j] : h->of[DIAGONAL][j];
    }
}

/* Where those of the proposal will not do, each violation stands in for its multiplier. */
static void choose_multipliers(const flag_sqp *s)
{
    double *lambda = s->proposal.lambda;
    const double slope = flag_largest(s->n, s->at.g);
    if (s->has_proposal && flag_largest(s->m, lambda) <= MOST_FORCE * slope)
        return;
    const double force = slope > 0.0 ? slope : s->variation;
    const double weight =
        flag_sqp_is_feasible(s, SQP_LENIENT) ? 0.0 : force / flag_sqp_worst(s, &s->at);
    for (FLAG_Dim i = 0; i < s->m; i++)
        lambda[i] = weight * copysign(flag_sqp_violation(s, &s->at, i), s->at.c[i]);
}

static bool measure(const hessian *h)
{
    flag_sqp *s = h->s;
    memcpy(s->trial.x, s->at.x, (size_t)h->n * sizeof *s->at.x);
    if (!flag_sqp_evaluate(s, &s->trial, true))
        return false;
    choose_multipliers(s);
    survey(h);
    int passes = 0;
    while (passes < MOST_PASSES && (take_differences(h) || passes == 0)) {
        find_scales(h);
        passes++;
    }
    s->smoothness = 1.0;
    for (FLAG_Dim j = 0; j < h->n; j++)
        s->smoothness = fmin(s->smoothness, h->of[SHARE][j]);
    symmetrize(h);
    find_sensitivities(h, s->sizes);
    flag_sqp_rescale(s, h->of[UNIT]);
    s->measured_force = flag_largest(s->m, s->proposal.lambda);
    convert(h);
    return flag_model_adopt(&s->model, h->H, h->of[DIAGONAL]);
}

bool flag_sqp_measure(flag_sqp *s)
{
    const FLAG_Dim n = s->n;
    hessian h = {s, n, .H = flag_host_array(s->call, n + s->m + COLUMNS, (size_t)n * sizeof *h.H)};
    if (h.H == NULL)
        return false;
    h.jacobian = h.H + n * n;
    for (int k = 0; k < COLUMNS; k++)
        h.of[k] = h.jacobian + (s->m + k) * n;
    const bool is_measured = measure(&h);
    flag_heap_release(h.H);
    return is_measured;
}
