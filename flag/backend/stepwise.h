/* The fused step of stepwise regression, in double precision. It chooses a column w of W by its
   score |w^T c| / |w|, reflects W and c so that w lies along their last row, and gives that row up.

   For a problem that QR has reduced to R x = c, the square of the score is a change in RSS:
   - with W = R, the fall if the column enters the model. Forward selection takes the greatest;
   - with W = inv(R)^T, the rise if it leaves. Backward elimination takes the least.

   Going forward, the rows that were given up hold each column's coefficients z in the columns that
   have entered. It is collinear with them, and retires, once |w| <= tolerance |(z, 1)|. */
#ifndef FLAG_INTERNAL_STEPWISE_H
#define FLAG_INTERNAL_STEPWISE_H

#include "core/view.h"

enum { STEPWISE_NONE = -1 };

/* A step reads one state and writes another, so that no thread group waits for any other. */
typedef struct flag_stepwise_state {
    double *c;
    double *merit; /* the score, negated if the least is best; -infinity for a retired column */
    double *length, *product; /* |w| and w^T c */
} flag_stepwise_state;

typedef struct flag_stepwise_op {
    flag_view W;   /* by columns, with norms well within the range of their squares */
    FLAG_Dim step; /* from 0. Step STEPWISE_NONE comes first, and only rates the columns of W */
    bool forward;
    FLAG_Dim leading; /* going forward, so many columns enter first, in their order */
    double tolerance;
    double noise; /* of a score, for a c whose norm is about 1 at most */

    flag_stepwise_state before, after;
    double *first_length; /* of each column */

    /* For each step that finds a column. The others leave their elements alone. */
    double *chosen; /* its number */
    double *lead;   /* of its merit over the next best */
    double *shrink; /* the most by which any column has become shorter, as a factor */
} flag_stepwise_op;

/* Scores that lie within this of the best are tied. The model then gets the earlier column. */
FLAG_INLINE double flag_stepwise_tie(double best_score, double noise)
{
    return noise + 0x1p-36 * best_score;
}

#endif
