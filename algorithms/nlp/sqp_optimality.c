/* When FLAG_SLSQP has reached a solution. */
#include "sqp.h"

/* So many times the usual rounding errors are forgiven once no step helps. */
static const double LENIENCE = 128.0;

/* One equation may miss the tolerance by this factor beside its own terms, which can be small by
   chance. */
static const double MOST_SPREAD = 128.0;

/* An unknown below this share of its size counts as zero, and has no digits of its own. */
static const double LEAST_SHARE = 0x1p-16;

static double noises_of(flag_rigor rigor)
{
    return rigor == SQP_STRICT ? 1.0 : LENIENCE;
}

bool flag_sqp_is_feasible(const flag_sqp *s, flag_rigor rigor)
{
    for (FLAG_Dim i = 0; i < s->m; i++) {
        const double noise = noises_of(rigor) * s->noises[i];
        if (flag_sqp_violation(s, &s->at, i) > fmax(s->tolerances[i] / s->units[s->n + i], noise))
            return false;
    }
    return true;
}

double flag_sqp_optimality(const flag_sqp *s)
{
    double most = 0.0;
    for (FLAG_Dim j = 0; j < s->n; j++)
        most = fmax(most, flag_sqp_residual(s, j) / s->units[j]);
    return most;
}

double flag_sqp_error(const flag_sqp *s)
{
    double residual = 0.0, gap = 0.0;
    for (FLAG_Dim j = 0; j < s->n; j++) {
        residual = fmax(residual, flag_sqp_residual(s, j));
        gap = fmax(gap, s->proposal.nu[j] * s->proposal.d[j]);
    }
    for (FLAG_Dim i = s->problem->equalities; i < s->m; i++)
        gap = fmax(gap, -s->proposal.lambda[i] * (s->at.c[i] + s->noises[i]));
    return fmax(residual, gap / flag_sqp_size(s));
}

/* At a free minimum the gradient of f vanishes too. */
bool flag_sqp_is_stationary(const flag_sqp *s)
{
    double slope = fmin(s->first_slope, 1.0);
    for (FLAG_Dim j = 0; j < s->n; j++)
        slope = fmax(slope, fabs(s->at.g[j]) / s->units[j]);
    return flag_sqp_optimality(s) <= s->problem->tolerance * slope;
}

bool flag_sqp_is_balanced(const flag_sqp *s)
{
    const double share = MOST_SPREAD * s->problem->tolerance;
    const flag_proposal *p = &s->proposal;
    for (FLAG_Dim i = 0; i < s->m; i++)
        if ((i < s->problem->equalities || p->lambda[i] != 0.0) &&
            fabs(s->at.c[i]) > share * s->terms[i])
            return false;
    for (FLAG_Dim j = 0; j < s->n; j++) {
        const double size = p->nu[j] != 0.0 ? fabs(s->at.x[j]) : flag_sqp_size_of(s, j);
        if (fabs(p->d[j]) > share * size)
            return false;
        const double residual = flag_sqp_residual(s, j) / share;
        double terms = fabs(s->at.g[j]);
        for (FLAG_Dim i = 0; i < s->m && terms < residual; i++)
            terms += fabs(p->lambda[i] * s->jacobian[i * s->n + j]);
        if (residual > terms)
            return false;
    }
    return true;
}

bool flag_sqp_is_within_rounding(const flag_sqp *s, flag_rigor rigor)
{
    const double noises = noises_of(rigor);
    for (FLAG_Dim i = 0; i < s->m; i++)
        if (s->proposal.lambda[i] != 0.0 && fabs(s->at.c[i]) > noises * s->noises[i])
            return false;
    for (FLAG_Dim j = 0; j < s->n; j++)
        if (flag_sqp_residual(s, j) + (s->proposal.d[j] != 0.0 ? fabs(s->proposal.nu[j]) : 0.0) >
            noises * SQP_NOISE * s->sensitivities[j])
            return false;
    return true;
}

/* The rounding errors of f and of the subproblem, as a step along unknown j. */
static double resolution_of(const flag_sqp *s, FLAG_Dim j, double slope)
{
    const double terms = fabs(s->at.f) + slope * (slope / s->variation);
    return LENIENCE * SQP_NOISE * fmin(sqrt(terms * s->sizes[j] / s->sensitivities[j]), 1.0);
}

bool flag_sqp_is_step_small(const flag_sqp *s, flag_rigor rigor)
{
    const double tolerance = s->problem->tolerance, slope = flag_largest(s->n, s->at.g);
    for (FLAG_Dim j = 0; j < s->n; j++) {
        const double size = flag_sqp_size_of(s, j);
        const double allowed = rigor == SQP_STRICT
                                   ? tolerance * fmax(fabs(s->at.x[j]), LEAST_SHARE * size)
                                   : fmax(MOST_SPREAD * tolerance * size,
                                          rigor == SQP_UTMOST ? resolution_of(s, j, slope) : 0.0);
        if (fabs(s->proposal.d[j]) > s->smoothness * allowed + SQP_NOISE * fabs(s->at.x[j]))
            return false;
    }
    return true;
}

/* B overstates the curvature if it was measured with multipliers that have since collapsed.
   And an ill-conditioned subproblem may lose a part of the step, which leaves its residual. */
bool flag_sqp_is_step_sound(const flag_sqp *s, flag_rigor rigor)
{
    const double slope = flag_largest(s->n, s->at.g);
    if (s->measured_force > 4 * flag_largest(s->m, s->proposal.lambda) + LEAST_SHARE * s->variation)
        return false;
    for (FLAG_Dim j = 0; j < s->n; j++) {
        const double share =
            fmax(MOST_SPREAD * s->problem->tolerance,
                 rigor == SQP_UTMOST ? resolution_of(s, j, slope) / s->sizes[j] : 0.0);
        if (s->sensitivities[j] > 0.0 && flag_sqp_residual(s, j) > 2 * share * s->sensitivities[j])
            return false;
    }
    return true;
}
