/* The local model of a nonlinear program, on the device: the gradients J of the constraints, and a
   positive definite B = U^T U for the Hessian of the Lagrangian. */
#ifndef FLAG_ALGORITHMS_SQP_MODEL_H
#define FLAG_ALGORITHMS_SQP_MODEL_H

#include <math.h>

#include "nlp.h"
#include "qp.h"

typedef struct flag_model {
    flag_call *call;
    const FLAG_NLP *problem;
    FLAG_Obj U, J;
    FLAG_Obj vectors, multipliers;
    double *bounds;     /* those of the problem, scaled */
    double leeway;      /* by which equalities that repeat each other may disagree */
    bool is_bounded[2]; /* whether any lower, or upper, bound is finite */
    FLAG_Dim count; /* of the subproblem's constraints: the problem's, and n for each of those */
    bool *binds;    /* which of its inequalities did so last time */
    double *values; /* room for `count`, and for n */
} flag_model;

/* Where a subproblem leads, with its multipliers. nu follows lambda in memory. */
typedef struct flag_proposal {
    double *d, *lambda, *nu;
} flag_proposal;

/* Even after a failure the model must be closed. */
flag_model flag_model_open(flag_call *call, const FLAG_NLP *problem);
void flag_model_close(flag_model *model);

/* B := curvature I */
void flag_model_reset(const flag_model *model, double curvature);

/* B := H + shift diag(diagonal), with about the least shift that makes it definite. H lies in host
   memory. Returns whether a shift of 16 at most has done so. */
bool flag_model_adopt(const flag_model *model, const double *H, const double *diagonal);

/* gradient := g + J lambda */
void flag_model_gradient(const flag_model *model, const double *g, const double *lambda,
                         double *gradient);

/* c := c - J^T d */
void flag_model_discount(const flag_model *model, const double *d, double *c);

/* Minimizes g^T d + d^T B d / 2 within the bounds and the linearized constraints. A positive
   `penalty` lets those be violated by s, at a cost of penalty |s|^2 / 2, and needs the size of the
   largest element of J as `steepness`. */
flag_qp_verdict flag_model_solve(const flag_model *model, const flag_point *at, double penalty,
                                 double steepness, const flag_proposal *proposal);

/* A steep slope that a constraint holds puts its rounding errors into every element of the step.
   This solves the subproblem again without most of that slope, and keeps the proposal if other
   constraints then bind. It takes no penalty, and overwrites the n elements of `room` and `spare`.
 */
void flag_model_refine(const flag_model *model, const flag_point *at, const flag_proposal *proposal,
                       double *room, const flag_proposal *spare);

/* Teaches B that the step s has changed the gradient by y, which is overwritten. Returns whether B
   is still definite. */
bool flag_model_learn(const flag_model *model, const double *s, double *y);

static inline double flag_dot(FLAG_Dim n, const double *u, const double *v)
{
    double sum = 0.0;
    for (FLAG_Dim j = 0; j < n; j++)
        sum += u[j] * v[j];
    return sum;
}

/* The largest magnitude, or NaN if there is one. */
static inline double flag_largest(FLAG_Dim n, const double *v)
{
    double most = 0.0;
    for (FLAG_Dim j = 0; j < n && !isnan(most); j++)
        most = fabs(v[j]) <= most ? most : fabs(v[j]);
    return most;
}

#endif
