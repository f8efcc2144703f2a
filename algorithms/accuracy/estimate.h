/* The estimate of a condition, for a matrix or a batch, within the caller's scope. */
#ifndef FLAG_ALGORITHMS_ESTIMATE_H
#define FLAG_ALGORITHMS_ESTIMATE_H

#include "factor/system.h"

/* rcond := the estimate of FLAG_LU_rcond, where both it and `norm` are of any real type. It is 0
   after a zero pivot and NaN if the factors or the norm are not finite, and neither fails the call.
   It ends early if it `waits`, with the same result. */
void flag_estimate_rcond(flag_call *call, const flag_system *M, FLAG_Obj norm, FLAG_Obj rcond,
                         bool waits);

/* |inv(M)| for one dense matrix, in the norm of OP_NORM1 or OP_NORM_FROB, if the whole inverse
   costs less than a few solves with a column each. Otherwise, and after a failure, it gives NaN. */
double flag_quick_inverse_norm(flag_call *call, const flag_system *M, flag_op_kind norm);

#endif
