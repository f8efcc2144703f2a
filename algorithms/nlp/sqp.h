/* The state of FLAG_SLSQP. Its vectors lie in host memory, where the problem's functions work.

   The solver sees a scaled problem, in which each unknown and each constraint is divided by its
   unit. Units are powers of two, so that nothing is rounded. */
#ifndef FLAG_ALGORITHMS_SQP_H
#define FLAG_ALGORITHMS_SQP_H

#include <float.h>

#include "sqp_model.h"

typedef struct flag_sqp {
    flag_call *call;
    flag_scope scope;
    FLAG_NLP *problem;
    FLAG_Dim n, m;
    flag_model model;

    double *units;       /* of the unknowns, and then of the constraints */
    double *first_units; /* of the unknowns, as the guess suggested them */
    double *sizes;       /* the least magnitude at which each unknown weighs in some equation */
    double *unscaled;    /* the x that the problem's functions get */
    double *tolerances;  /* of the constraints, unscaled */
    double variation;    /* of f over a step of one unit, roughly */

    flag_point at, trial;
    flag_proposal proposal;
    flag_proposal correction;    /* the same, with the curvature of the constraints allowed for */
    double *jacobian;            /* of the last point that was evaluated with its derivatives */
    double *terms;               /* the sum of |dc/dx[j] x[j]| for each constraint at s->at */
    double *noises;              /* their rounding errors there */
    double steepness;            /* the largest element of their gradients there */
    double first_f, first_slope; /* at the guess: f, and the largest of its unscaled derivatives */

    double *gradient;      /* of the Lagrangian, without the bounds */
    double *sensitivities; /* its change if each unknown changes by its size, as last measured */
    double measured_force; /* the largest multiplier then */
    double smoothness; /* 1, or less if the functions turned within a tiny share of those sizes */
    bool has_proposal; /* whether that gradient and the proposal belong to s->at */

    /* The merit of a point is f plus its violations, each times its weight. While the subproblem is
       relaxed, it is instead f plus their squares times half of the penalty. */
    double *weights, penalty;
    double roughness; /* errors of f beyond those that its value and its gradient show, or 0 */

    FLAG_Dim iterations, evaluations;
} flag_sqp;

/* A value's rounding errors are taken to be this share of the terms of its linearization. */
static const double SQP_NOISE = 8 * DBL_EPSILON;

static inline double flag_sqp_violation(const flag_sqp *s, const flag_point *point, FLAG_Dim i)
{
    return i < s->problem->equalities ? fabs(point->c[i]) : fmax(point->c[i], 0.0);
}

static inline double flag_sqp_worst(const flag_sqp *s, const flag_point *point)
{
    double most = 0.0;
    for (FLAG_Dim i = 0; i < s->m; i++)
        most = fmax(most, flag_sqp_violation(s, point, i));
    return most;
}

/* What steps are measured against. */
static inline double flag_sqp_size(const flag_sqp *s)
{
    return fmax(flag_largest(s->n, s->at.x), 1.0);
}

static inline double flag_sqp_size_of(const flag_sqp *s, FLAG_Dim j)
{
    return fmax(fabs(s->at.x[j]), s->sizes[j]);
}

/* What the multipliers leave of element j of the Lagrangian's gradient. */
static inline double flag_sqp_residual(const flag_sqp *s, FLAG_Dim j)
{
    return fabs(s->gradient[j] + s->proposal.nu[j]);
}

/* ---- sqp_scale.c ---- */

/* Evaluates the guess, and makes it s->at in the units that it suggests. Returns whether the
   functions are finite there. */
bool flag_sqp_start(flag_sqp *s, const double *guess);

/* Returns whether the point is finite. */
bool flag_sqp_evaluate(flag_sqp *s, flag_point *point, bool with_derivatives);

/* Exchanges s->at with s->trial, which was the last to be evaluated, with its derivatives. */
void flag_sqp_arrive(flag_sqp *s);

/* Multiplies the unit of each unknown by its factor, which is first rounded to a power of two, and
   fits those of the constraints to them. s->jacobian must be that of s->at. */
void flag_sqp_rescale(flag_sqp *s, double *factors);

/* x := the point in the problem's own units. */
void flag_sqp_unscale(const flag_sqp *s, const flag_point *point, double *x);

/* ---- sqp_hessian.c ---- */

/* Measures the Hessian of the Lagrangian at s->at, by about n more evaluations. It gives new sizes,
   units and sensitivities, and B. Returns whether it could be measured. */
bool flag_sqp_measure(flag_sqp *s);

/* ---- sqp_search.c ---- */

typedef struct flag_stride {
    double length;   /* as a share of the proposal, or 0 if none will do */
    bool is_visible; /* whether the merit fell by more than its rounding errors */
} flag_stride;

/* Leaves in s->trial a point along the proposal that has less merit, with its derivatives. */
flag_stride flag_sqp_search(flag_sqp *s);

/* ---- sqp_optimality.c. All but the first need a proposal. ---- */

/* Once no step helps, more rounding errors are forgiven, and at last even those that one unknown
   gets from much larger terms of f. */
typedef enum flag_rigor { SQP_STRICT, SQP_LENIENT, SQP_UTMOST } flag_rigor;

bool flag_sqp_is_feasible(const flag_sqp *s, flag_rigor rigor);

/* The largest residual, unscaled. */
double flag_sqp_optimality(const flag_sqp *s);

/* The largest residual, or multiplier times its slack, in the units of a scaled gradient. */
double flag_sqp_error(const flag_sqp *s);

/* Whether the unscaled residuals are small beside the gradient of f. A solution needs more. */
bool flag_sqp_is_stationary(const flag_sqp *s);

/* Whether each equation of the first-order conditions is small beside its own terms. That needs
   neither B nor the units to be right, but cannot hold for a free minimum. s->jacobian must be
   that of s->at. */
bool flag_sqp_is_balanced(const flag_sqp *s);

/* Whether the residuals and the constraints that bind are down to their rounding errors, by the
   last sensitivities. That serves where the Hessian is singular, and the step means nothing. */
bool flag_sqp_is_within_rounding(const flag_sqp *s, flag_rigor rigor);

/* Whether the proposal leaves each unknown where it is. */
bool flag_sqp_is_step_small(const flag_sqp *s, flag_rigor rigor);

/* For a B that has just been measured: whether a small step is Newton's, and so shows the distance
   from a solution. */
bool flag_sqp_is_step_sound(const flag_sqp *s, flag_rigor rigor);

#endif
