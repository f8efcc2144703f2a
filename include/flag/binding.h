/* Forms of calls that a binding needs to keep the conventions of NumPy and its like. Each takes a
   batch, as batch.h says, or a lone matrix. flag.h does not include this header. */
#ifndef FLAG_BINDING_H
#define FLAG_BINDING_H

#include "types.h"

/* Reports FLAG_ERROR_SINGULAR with the index 0 if A holds a NaN or an infinity. It does not wait,
   and leaves the failure to FLAG_Status, as FLAG_Check_pivots does. */
FLAG_API FLAG_Error FLAG_Check_finite(FLAG_Obj A);

/* As FLAG_Batch_LU_piv_logdet, but the 1 x 1 `det` of A's type := the determinant itself. It is 0
   or infinite beyond the range of the type, and NaN for a pivot that is not finite or out of range.
   None of these is an error. */
FLAG_API FLAG_Error FLAG_Batch_LU_piv_det(FLAG_Obj A, FLAG_Obj p, FLAG_Obj det);

/* As FLAG_Batch_rank, but a singular value counts if it exceeds `bound` itself, from 0. */
FLAG_API FLAG_Error FLAG_Batch_rank_above(FLAG_Obj A, double bound, FLAG_Dim *ranks);

/* As FLAG_Batch_lstsq, but by the SVD, as LAPACK's gelsd: a singular value of A, which is not
   scaled, counts as zero if it is at most `tolerance` times the largest. s gets them all. No two
   operands overlap, but for A and B. It fails as the calls of svd.h do, also for a NaN or an
   infinity in B, and then the results of all members are undefined. */
FLAG_API FLAG_Error FLAG_Batch_lstsq_svd(FLAG_Obj A, FLAG_Obj B, FLAG_Obj X, double tolerance,
                                         FLAG_Dim *ranks, const FLAG_Obj *residuals, FLAG_Obj s);

#endif
