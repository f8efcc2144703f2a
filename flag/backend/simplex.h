/* The fused steps of the primal simplex method, for

       minimize cost^T z   subject to   [A I] z = 0   and bounds on z.

   The n structural variables come first, and the m slacks after them. A variable outside the basis
   may rest anywhere: its value alone says which way it can move. */
#ifndef FLAG_INTERNAL_SIMPLEX_H
#define FLAG_INTERNAL_SIMPLEX_H

#include "core/view.h"

typedef enum flag_simplex_step {
    SIMPLEX_START,   /* the slacks become the basis; `weight` holds the norms of A's columns */
    SIMPLEX_WIDEN,   /* the bounds of basic variables move out by random amounts */
    SIMPLEX_RESTORE, /* the true bounds return, and the other variables go within them */
    SIMPLEX_CORRECT, /* basic values := themselves - alpha */
    SIMPLEX_COST,    /* sets the phase, and the basic costs in it */
    SIMPLEX_MISFIT,  /* alpha := the reduced costs of the basic variables, which should be zeros */
    SIMPLEX_PRICE,   /* picks the entering variable; column, alpha := its column */
    SIMPLEX_RATIO,   /* picks the leaving one, given alpha := inv(B) column */
    SIMPLEX_BAR,     /* keeps the entering variable from pricing until the next move */
    SIMPLEX_UNBAR,   /* admits all such variables again */
    SIMPLEX_MOVE     /* carries out the decision, then does as SIMPLEX_COST */
} flag_simplex_step;

typedef enum flag_simplex_role { ROLE_RESTING, ROLE_BASIC, ROLE_BARRED } flag_simplex_role;

enum { SIMPLEX_NONE = -1 };

/* The columns of `sides`. With the basis B as it is after a move, B^-T turns them into the prices,
   and the two vectors from which the weights of the edges are updated. */
enum { SIDE_COST, SIDE_ROW, SIDE_EDGE, SIDES };

/* All that the CPU learns about an iteration. */
typedef struct flag_simplex_decision {
    double violation;  /* the largest of a basic variable; phase 2 has none above the tolerance */
    FLAG_Dim entering; /* or SIMPLEX_NONE, if no edge leads down */
    double direction;  /* 1 or -1 */
    double slope;      /* of the cost, from alpha; 0 if rounding errors could explain it */
    FLAG_Dim position; /* in the basis, of the leaving variable; or SIMPLEX_NONE */
    FLAG_Dim leaving;
    double length; /* of the step; infinite if no bound is in the way */
    double pivot;  /* alpha(position) */
    double weight; /* the entering edge's squared length, 1 + |alpha|^2 */
} flag_simplex_decision;

typedef struct flag_simplex_op {
    flag_simplex_step step;
    flag_view A; /* by columns */

    /* For each variable */
    const double *cost, *true_lower, *true_upper;
    double *lower, *upper, *value, *weight;
    int32_t *role;
    const double *products[SIDES]; /* [A I]^T B^-T sides */

    /* For each row */
    int32_t *basis;
    double *column, *alpha;
    double *sides[SIDES];

    flag_simplex_decision *decision;

    double primal_tolerance, dual_tolerance;
    double margin;   /* by which the restored bounds lie outside the true ones, relatively */
    double leeway;   /* a variable that rests this near to them is left where it is */
    double widening; /* the least relative amount */
    uint64_t seed;
    bool heeds_doubt; /* whether an element that may be a rounding error can end a ray */
    bool pivoted;     /* whether the weights have yet to follow the last move */
} flag_simplex_op;

#endif
