/* Least squares with constraints: x := the vector that minimizes |A x - b|, for an m x n A. The
   other objects stay as they are, and so does x after a failure. A NaN or an infinity in them gives
   FLAG_ERROR_ARGUMENT, and an x or a multiplier that overflows FLAG_ERROR_NO_CONVERGENCE. Each
   unknown and each constraint may have its own scale. These calls decide on the CPU, so they wait
   even in asynchronous mode and cannot be captured in a graph. */
#ifndef FLAG_CONSTRAINED_H
#define FLAG_CONSTRAINED_H

#include "types.h"

/* Subject to C x = d, in any floating type. Rows of C may depend on each other. `multipliers` is
   NULL, or a vector that gets an element for each row of C, with A^H (A x - b) + C^H lambda = 0.

   FLAG_ERROR_INFEASIBLE    the constraints contradict each other by more than rounding errors
   FLAG_ERROR_SINGULAR      A lacks full rank where C x = 0, so that x would not be unique */
FLAG_API FLAG_Error FLAG_LSE(FLAG_Obj A, FLAG_Obj b, FLAG_Obj C, FLAG_Obj d, FLAG_Obj x,
                             const FLAG_Obj *multipliers);

/* Subject to C x <= d, with equality in the first `equalities` rows, in FLAG_DOUBLE. The multiplier
   of an inequality is positive, or exactly 0 if it does not bind. Fails like FLAG_LSE, where the
   equalities alone count for the rank, or like FLAG_NNLS. FLAG_ERROR_NO_CONVERGENCE also means that
   A is too ill-conditioned to meet the constraints to half the digits. */
FLAG_API FLAG_Error FLAG_LSI(FLAG_Obj A, FLAG_Obj b, FLAG_Obj C, FLAG_Obj d, FLAG_Dim equalities,
                             FLAG_Obj x, const FLAG_Obj *multipliers);

/* Subject to x >= 0, in FLAG_DOUBLE, for an A of any shape and rank. The positive elements of x
   belong to independent columns, and the others are exactly 0. *residual, unless NULL, gets the
   least |A x - b|. FLAG_ERROR_NO_CONVERGENCE means that rounding errors made the method cycle. */
FLAG_API FLAG_Error FLAG_NNLS(FLAG_Obj A, FLAG_Obj b, FLAG_Obj x, double *residual);

#endif
