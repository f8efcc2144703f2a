/* A convex quadratic program in the form of least squares:

       minimize |A x - b|   where   N^H x <= d,   with equality in the first rows.

   Without inequalities it may be of any floating type, and otherwise it is of doubles. */
#ifndef FLAG_ALGORITHMS_QP_H
#define FLAG_ALGORITHMS_QP_H

#include "subset.h"

typedef enum flag_qp_verdict { QP_SOLVED, QP_INCONSISTENT, QP_SINGULAR } flag_qp_verdict;

/* All objects are finite, lie apart in the backend's memory, and are overwritten. */
typedef struct flag_qp {
    flag_call *call;
    flag_qr_method *qr;
    FLAG_Obj Ab;   /* A, with b as a further column */
    FLAG_Obj N, d; /* a column of N for each constraint */
    FLAG_Dim equalities;
    bool is_regular; /* A is known to have full rank, however ill-conditioned */
    double size;     /* d has the rounding errors of products of N with a vector of this norm */
    double blur; /* The normals of the equalities may be off by this share. One that then depends on
                    the others is left out, if it agrees with them as closely. */
    double leeway; /* one that depends on the others all but exactly may miss by this distance */
    double doubt;  /* inequalities may miss by so many times more, if they contradict each other */

    FLAG_Obj x, multipliers;
    bool *binds; /* for each inequality: a guess, and then whether its multiplier is positive */
} flag_qp;

/* The verdict means nothing if the call fails. */
flag_qp_verdict flag_qp_solve(const flag_qp *qp);

/* ---- What is left once the equalities are gone ---- */

/* minimize |R (y2 - start)|   where   H^T y <= d,

   for an upper triangular R, columns of H with norms near 1 or 0, and the last rows y2 of y, which
   hold the start at first. The others have rounding errors that are `condition` times the usual.
   Returns whether the constraints can be met. */
bool flag_qp_project(const flag_qp *qp, double condition, FLAG_Obj R, FLAG_Obj H, FLAG_Obj d,
                     FLAG_Obj y, FLAG_Obj multipliers);

#endif
