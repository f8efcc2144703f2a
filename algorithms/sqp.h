/* The state of FLAG_SLSQP. Its vectors lie in host memory, where the problem's functions work. */
#ifndef FLAG_ALGORITHMS_SQP_H
#define FLAG_ALGORITHMS_SQP_H

#include "sqp_model.h"

typedef struct flag_sqp {
    flag_call *call;
    flag_scope scope;
    FLAG_NLP *problem;
    FLAG_Dim n, m;
    flag_model model;

    flag_point at, trial;
    flag_proposal proposal;
    flag_proposal correction; /* the same, with the curvature of the constraints allowed for */
    double *jacobian;         /* of the last point that was evaluated with its derivatives */
    double *noises;           /* the rounding errors of the constraints at s->at */
    double steepness;         /* the largest element of their gradients there */
    double first_slope; /* the largest element of the objective's gradient at the start, or 1 */

    /* The merit of a point is f plus its violations, each times its weight. While the subproblem is
       relaxed, it is instead f plus their squares times half of the penalty. */
    double *weights, penalty;
    double roughness; /* errors of f beyond those that its value and its gradient show, or 0 */

    FLAG_Dim iterations, evaluations;
} flag_sqp;

/* Returns whether the point is finite. */
bool flag_sqp_evaluate(flag_sqp *s, flag_point *point, bool with_derivatives);

/* Exchanges s->at with s->trial, which was the last to be evaluated, with its derivatives. */
void flag_sqp_arrive(flag_sqp *s);

static inline double flag_sqp_violation(const flag_sqp *s, const flag_point *point, FLAG_Dim i)
{
    return i < s->problem->equalities ? fabs(point->c[i]) : fmax(point->c[i], 0.0);
}

/* What steps are measured against. */
static inline double flag_sqp_size(const flag_sqp *s)
{
    return fmax(flag_largest(s->n, s->at.x), 1.0);
}

static inline double flag_sqp_worst(const flag_sqp *s, const flag_point *point)
{
    double most = 0.0;
    for (FLAG_Dim i = 0; i < s->m; i++)
        most = fmax(most, flag_sqp_violation(s, point, i));
    return most;
}

/* What the gradient of the Lagrangian is measured against. At a free minimum the objective's own
   gradient vanishes too. */
static inline double flag_sqp_slope(const flag_sqp *s)
{
    return fmax(flag_largest(s->n, s->at.g), fmin(s->first_slope, 1.0));
}

typedef struct flag_stride {
    double length;   /* as a share of the proposal, or 0 if none will do */
    bool is_visible; /* whether the merit fell by more than its rounding errors */
} flag_stride;

/* Leaves in s->trial a point along the proposal that has less merit, with its derivatives. */
flag_stride flag_sqp_search(flag_sqp *s);

#endif
