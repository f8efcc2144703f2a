/* The line search of FLAG_SLSQP. */
#include "sqp.h"

/* The share of the predicted fall in merit that a step must achieve. */
static const double SUFFICIENT = 0.1;

/* ---- The merit ---- */

static double cost_of(const flag_sqp *s, FLAG_Dim i, double violation)
{
    return s->penalty > 0.0 ? s->penalty / 2 * violation * violation : s->weights[i] * violation;
}

static double merit_of(const flag_sqp *s, const flag_point *point)
{
    double merit = point->f;
    for (FLAG_Dim i = 0; i < s->m; i++)
        merit += cost_of(s, i, flag_sqp_violation(s, point, i));
    return merit;
}

/* The change over the whole step by the linear model, which bounds the slope from above. */
static double predicted_change(const flag_sqp *s)
{
    double change = flag_dot(s->n, s->at.g, s->proposal.d);
    for (FLAG_Dim i = 0; i < s->m; i++) {
        const double left = s->penalty > 0.0 ? s->proposal.lambda[i] / s->penalty : 0.0;
        change += cost_of(s, i, left) - cost_of(s, i, flag_sqp_violation(s, &s->at, i));
    }
    return change;
}

static double noise_of_merit(const flag_sqp *s)
{
    double noise = SQP_NOISE * fabs(s->at.f);
    for (FLAG_Dim j = 0; j < s->n; j++)
        noise += SQP_NOISE * fabs(s->at.g[j]) *
                 fmax(fabs(s->at.x[j]), fmin(s->sizes[j], s->first_units[j] / s->units[j]));
    for (FLAG_Dim i = 0; i < s->m; i++) {
        const double violation = flag_sqp_violation(s, &s->at, i);
        noise +=
            cost_of(s, i, violation * (1 + SQP_NOISE) + s->noises[i]) - cost_of(s, i, violation);
    }
    return noise;
}

/* A weight above its multiplier makes the proposal a direction of descent. As in Powell's rule, it
   comes down only slowly. */
static void weigh_constraints(const flag_sqp *s)
{
    for (FLAG_Dim i = 0; i < s->m && s->penalty == 0.0; i++) {
        const double needed = 1.25 * fabs(s->proposal.lambda[i]);
        s->weights[i] = fmax(needed, (s->weights[i] + needed) / 2);
    }
}

/* ---- The search ---- */

/* The path leaves along the proposal and curves towards `end`, on whose bounds it lands exactly.
   Returns whether the point is a new one. */
static bool place_trial(const flag_sqp *s, const flag_proposal *end, double length)
{
    const double *lower = s->model.bounds, *upper = lower + s->n, *d = s->proposal.d;
    bool is_new = false;
    for (FLAG_Dim j = 0; j < s->n; j++) {
        double x = s->at.x[j] + length * (d[j] + length * (end->d[j] - d[j]));
        if (length == 1.0 && end->nu[j] != 0.0)
            x = end->nu[j] > 0.0 ? upper[j] : lower[j];
        s->trial.x[j] = fmin(fmax(x, lower[j]), upper[j]);
        is_new |= s->trial.x[j] != s->at.x[j];
    }
    return is_new;
}

/* A straight step leaves curved constraints, and the merit would then allow only tiny ones. So the
   subproblem is solved again with their values after the whole step, which the trial holds. Returns
   whether that has given a correction. */
static bool correct(const flag_sqp *s)
{
    const flag_point shifted = {.x = s->at.x, .g = s->at.g, .c = s->trial.c};
    flag_model_discount(&s->model, s->proposal.d, shifted.c);
    return flag_model_solve(&s->model, &shifted, s->penalty, s->steepness, &s->correction) ==
               QP_SOLVED &&
           flag_largest(s->n, s->correction.d) <= 8 * flag_largest(s->n, s->proposal.d);
}

/* Close to a solution the merit can no longer tell, and a step need only do no visible harm. Far
   from one it may fall without bound, so the violation has a ceiling. The whole step is usually
   taken, and it alone gets its derivatives at once. */
flag_stride flag_sqp_search(flag_sqp *s)
{
    weigh_constraints(s);
    const double start = merit_of(s, &s->at), slope = predicted_change(s);
    const double noise =
        noise_of_merit(s) + (-SUFFICIENT * slope <= s->roughness ? s->roughness : 0.0);
    const double violation = flag_sqp_worst(s, &s->at);
    const double ceiling = violation + s->steepness * flag_sqp_size(s);
    const bool is_blind = -SUFFICIENT * slope <= noise;
    const double shortest = is_blind ? 0x1p-8 : noise / -slope;
    const flag_proposal *end = &s->proposal;

    for (double length = 1.0; length > shortest && place_trial(s, end, length);) {
        const bool is_finite = flag_sqp_evaluate(s, &s->trial, length == 1.0);
        const double worst = is_finite ? flag_sqp_worst(s, &s->trial) : INFINITY;
        const double change = worst <= ceiling ? merit_of(s, &s->trial) - start : INFINITY;
        if (change <= (is_blind ? noise : SUFFICIENT * length * slope) &&
            (length == 1.0 || flag_sqp_evaluate(s, &s->trial, true)))
            return (flag_stride){length, -change > noise};
        if (!flag_ok(s->call) || s->problem->is_stopped)
            break;

        const bool has_strayed = worst > 2 * violation + flag_largest(s->m, s->noises);
        if (length == 1.0 && end == &s->proposal && has_strayed && worst <= ceiling && correct(s)) {
            end = &s->correction;
        } else {
            const double vertex = -slope * length / (2 * (change - slope * length));
            length *= fmin(fmax(vertex, 0.1), 0.5);
        }
    }
    return (flag_stride){0.0, false};
}
