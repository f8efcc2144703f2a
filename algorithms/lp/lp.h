/* A linear program in host memory, with its scaling and the last word on its solution. Variables
   are numbered as in flag/backend/simplex.h: slack i is minus the activity of row i. */
#ifndef FLAG_ALGORITHMS_LP_H
#define FLAG_ALGORITHMS_LP_H

#include <flag.h>

#include "core/call.h"

/* The columns of a table with a row for each variable. */
enum { GIVEN_COST, GIVEN_LOWER, GIVEN_UPPER, GIVEN_COLUMNS };

typedef struct flag_lp {
    FLAG_Dim m, n;
    bool is_sparse;          /* the form of the scaled A and of its bases */
    double *A;               /* by columns, without gaps */
    FLAG_Dim *starts, *rows; /* of those columns and their elements; no rows if they are full */
    double *given[GIVEN_COLUMNS];  /* as the caller has them */
    double *scaled[GIVEN_COLUMNS]; /* the columns follow each other */

    /* Powers of two. A variable is unit[j] times its scaled form, and so is the objective with
       cost_unit. Scaled, A(i, j) is A(i, j) unit[j] / unit[n + i]. */
    double *unit, cost_unit;
    bool has_poor_units; /* they may be far larger than their variables, and so excuse no error */

    double *x, *y;      /* a solution; y follows x */
    double *kept;       /* room for a copy of both */
    double *ray;        /* a direction for x */
    double *sum, *size; /* scratch, for each row */
} flag_lp;

/* The element A[k], which lies in row i. It may be a zero. */
typedef struct flag_lp_element {
    FLAG_Dim k, i;
    double value;
} flag_lp_element;

static inline bool flag_lp_find(const flag_lp *lp, FLAG_Dim j, flag_lp_element *e)
{
    if (e->k == lp->starts[j + 1])
        return false;
    e->i = lp->rows != NULL ? lp->rows[e->k] : e->k - lp->starts[j];
    e->value = lp->A[e->k];
    return true;
}

#define FOR_EACH_ELEMENT(e, lp, j)                                                                 \
    for (flag_lp_element e = {.k = (lp)->starts[j]}; flag_lp_find(lp, j, &(e)); (e).k++)

static inline double flag_lp_scaled(const flag_lp *lp, flag_lp_element e, FLAG_Dim j)
{
    return e.value * lp->unit[j] / lp->unit[lp->n + e.i];
}

/* Copies and checks the caller's operands. Release the program even if the call fails. */
flag_lp flag_lp_read(flag_call *call, FLAG_Obj A, flag_view c, flag_view row_bounds,
                     flag_view bounds);
void flag_lp_release(flag_lp *lp);

/* The scalings, in the order in which to try them. */
typedef enum flag_lp_scaling {
    LP_BY_MEANS, /* geometric ones, with or without the tiny elements, as seems better */
    LP_BY_OTHER_MEANS,
    LP_BY_LARGEST, /* the largest element of each row and column */
    LP_AS_ROUNDED, /* elements of A that may be rounding errors become zeros for good */
    LP_SCALINGS
} flag_lp_scaling;

/* Sets the units and the scaled columns. Returns false, and leaves the units undefined, if the call
   fails or that scaling would repeat the first. */
bool flag_lp_scale(flag_call *call, flag_lp *lp, flag_lp_scaling scaling);

/* basis := a variable for each row, whose scaled columns are triangular and far from singular. It
   has slacks where the candidates do not suffice: those that can move, or those that it had. */
typedef enum flag_lp_candidates { LP_UNFIXED, LP_BASIC } flag_lp_candidates;
void flag_lp_crash(flag_call *call, const flag_lp *lp, flag_lp_candidates candidates,
                   FLAG_Dim *basis);

/* The scaled A, and a basis whose columns are from it, for flag_workspace_free. In a dense basis,
   slack i can only stand at position i. */
FLAG_Obj flag_lp_matrix(flag_call *call, const flag_lp *lp);
FLAG_Obj flag_lp_basis(flag_call *call, const flag_lp *lp, FLAG_Obj A, const FLAG_Dim *basis);

/* Whether the bounds of some variable or row leave it no value. */
bool flag_lp_has_crossed_bounds(const flag_lp *lp);

/* Turns x and y from the scaled problem's into the caller's, with x within its bounds. */
void flag_lp_unscale(const flag_lp *lp);

/* How far a row may miss its bounds, and a reduced cost its sign: by the tolerances that the caller
   is promised, or by rounding errors alone. */
typedef enum flag_lp_standard { LP_TOLERABLE, LP_SHARP } flag_lp_standard;

/* Whether x is feasible, and whether y then proves it optimal, in the caller's problem. The proof
   includes that all the misses together do not move the objective. */
bool flag_lp_is_feasible(const flag_lp *lp, flag_lp_standard standard);
bool flag_lp_is_optimal(const flag_lp *lp, flag_lp_standard standard);

/* After one of those two: how far the scaled objective that y prices could move if each row moved
   by the size of its terms. */
double flag_lp_sensitivity(const flag_lp *lp);

/* Whether y, as phase 1 leaves it, combines the rows into one that no x within its bounds can meet,
   and whether the objective falls without end along the ray. Each proof holds for the caller's
   problem but for rounding errors in the elements of A, and zeros the noise in its vector. */
bool flag_lp_is_infeasible(const flag_lp *lp);
bool flag_lp_is_unbounded(const flag_lp *lp);

/* Whether the objective falls along the ray by more than the rounding errors of its terms. */
bool flag_lp_ray_falls(const flag_lp *lp);

double flag_lp_objective(const flag_lp *lp);

#endif
