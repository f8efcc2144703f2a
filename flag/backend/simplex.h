/* The fused steps of the primal simplex method, for

       minimize cost^T z   subject to   [A I] z = 0   and bounds on z.

   The n structural variables come first, and the m slacks after them. A variable outside the basis
   may rest anywhere: its value alone says which way it can move. */
#ifndef FLAG_INTERNAL_SIMPLEX_H
#define FLAG_INTERNAL_SIMPLEX_H

#include "core/view.h"

typedef enum flag_simplex_step {
    SIMPLEX_START,   /* takes `basis`; the others become the reference, with weights of 1 */
    SIMPLEX_WIDEN,   /* the bounds of basic variables move out by random amounts */
    SIMPLEX_RESTORE, /* the true bounds return, and the other variables go within them */
    SIMPLEX_CORRECT, /* basic values := themselves - alpha */
    SIMPLEX_COST,    /* sets the phase; reduced costs := its costs; then as SIMPLEX_MISFIT */
    SIMPLEX_MISFIT,  /* SIDE_COST := the basic variables' reduced costs, which should be zeros */
    SIMPLEX_REDUCE,  /* takes its products off the reduced costs */
    SIMPLEX_RATE,    /* rates all variables for pricing, which lifts the bars */
    SIMPLEX_PRICE,   /* picks the entering variable; column := its column */
    SIMPLEX_RATIO,   /* picks the leaving one, given alpha := inv(B) column */
    SIMPLEX_BAR,     /* keeps the entering variable from pricing */
    SIMPLEX_MOVE,    /* carries out the decision, and sets the phase and the sides */
    SIMPLEX_SIFT,    /* zeros the noise in the slacks' products of SIDE_ROW */
    SIMPLEX_UPDATE   /* from their products, reduced costs, weights and ratings follow a pivot */
} flag_simplex_step;

enum { SIMPLEX_NONE = -1 };

/* The columns of `sides`. With the basis B as it is after a pivot, B^-T turns them into the pivot's
   row, the vector from which the weights of the edges are updated, and the change of the prices
   that is due to new costs. Within phase 2 there is none. */
enum { SIDE_ROW, SIDE_EDGE, SIDE_COST, SIDES };

/* All that the CPU learns about an iteration. */
typedef struct flag_simplex_decision {
    double violation;  /* the largest of a basic variable; phase 2 has none above the tolerance */
    FLAG_Dim entering; /* or SIMPLEX_NONE, if no edge leads down */
    double direction;  /* 1 or -1 */
    double slope;      /* of the cost, from alpha; 0 if rounding errors could explain it */
    FLAG_Dim position; /* in the basis, of the leaving variable; or SIMPLEX_NONE */
    double bound;      /* at which that leaves */
    double length;     /* of the step; infinite if no bound is in the way */
    double pivot;      /* alpha(position) */
    double edge;       /* the length of the entering edge, sqrt(1 + |alpha|^2) */
    double weight;     /* its square in the reference */
    double expected_slope, expected_weight; /* by the recurrences */
    double changed_costs; /* by a move in phase 1: the sum of the magnitudes in SIDE_COST */
} flag_simplex_decision;

typedef struct flag_simplex_op {
    flag_simplex_step step;
    flag_view A;                   /* by columns; if it is sparse, its shape and its nonzeros */
    const FLAG_Dim *starts, *rows; /* of a sparse A */

    /* For each variable */
    const double *cost, *true_lower, *true_upper;
    double *lower, *upper, *value, *reduced;
    double *reference; /* 1 if it counts in the lengths of edges, and otherwise 0 */
    double *weight;    /* the squared length of its edge */
    double *rating;    /* the squared slope of that edge if it leads down, and otherwise 0 */
    int32_t *is_basic;
    int32_t *listed;         /* scratch */
    double *products[SIDES]; /* [A I]^T B^-T sides; see edge_product for a sparse A */

    /* For each row */
    int32_t *basis;
    double *basic_cost; /* in the present phase */
    double *column, *alpha;
    double *sides[SIDES];
    double *side, *room; /* scratch of the ratio test */

    flag_simplex_decision *decision;

    double primal_tolerance, dual_tolerance;
    double margin;   /* by which the restored bounds lie outside the true ones, relatively */
    double leeway;   /* a variable that rests this near to them is left where it is */
    double widening; /* the least relative amount */
    uint64_t seed;
    bool heeds_doubt;     /* whether an element that may be a rounding error can end a ray */
    bool has_cost_change; /* whether SIMPLEX_UPDATE has the products of SIDE_COST */
} flag_simplex_op;

#endif
