/* The singular value decomposition A = U diag(s) V^H of a dense m x n matrix, with k = min(m, n),
   and what follows from it. The singular values go in descending order to a column s of A's real
   type. Each is within a small multiple of epsilon times the largest. The columns of U and of V are
   orthonormal whatever the rank. No two operands overlap.

   A NaN or an infinity in A, or a result that overflows, gives FLAG_ERROR_SINGULAR with the index
   0. An iteration may give FLAG_ERROR_NO_CONVERGENCE. The results are then undefined.

   Each call takes a batch, as batch.h says, and A keeps the status of each member. */
#ifndef FLAG_SVD_H
#define FLAG_SVD_H

#include "types.h"

typedef enum FLAG_Svd_type {
    FLAG_SVD_VECTORS_ALL = 4100,    /* U is m x m, or V is n x n */
    FLAG_SVD_VECTORS_MIN_COPY,      /* it has k columns */
    FLAG_SVD_VECTORS_MIN_OVERWRITE, /* the first k columns of A := U, or its first k rows := V^H */
    FLAG_SVD_VECTORS_NONE
} FLAG_Svd_type;

/* As LAPACK's gesdd, but it gives V and not V^H. s has k elements. A is left undefined unless it
   takes the vectors of one side. U and V are ignored where the job does not name them. */
FLAG_API FLAG_Error FLAG_Svd(FLAG_Svd_type jobu, FLAG_Svd_type jobv, FLAG_Obj A, FLAG_Obj s,
                             FLAG_Obj U, FLAG_Obj V);

/* s := as many of the largest as it has elements. U and V, unless NULL, have a column for each, and
   get their vectors. A is left undefined. */
FLAG_API FLAG_Error FLAG_Svd_largest(FLAG_Obj A, FLAG_Obj s, const FLAG_Obj *U, const FLAG_Obj *V);

/* The polar decomposition A = Q H. A := Q = U V^H, which has orthonormal columns, or rows if m < n.
   H, unless NULL, is n x n, and gets both triangles of V diag(s) V^H. */
FLAG_API FLAG_Error FLAG_Polar(FLAG_Obj A, const FLAG_Obj *H);

/* ---- These work on a copy, and leave A as it is. A singular value counts as zero if it is at most
   `tolerance` times the largest, where FLAG_RANK_TOLERANCE of lstsq.h gives the default. ---- */

/* The n x m X := the pseudo-inverse. If one A serves a batch, X keeps the status. */
FLAG_API FLAG_Error FLAG_Pinv(FLAG_Obj A, double tolerance, FLAG_Obj X);

/* The largest singular value, or 0 for an empty A. `norm` is 1 x 1, of A's real type. */
FLAG_API FLAG_Error FLAG_Norm2(FLAG_Obj A, FLAG_Obj norm);

/* *cond := the largest singular value over the least: infinity if that is 0, and 1 for an empty A.
   *rank := the number of singular values that count. Both take a lone matrix, and wait in any mode.
   After a failure they give NaN and 0. */
FLAG_API FLAG_Error FLAG_Cond2(FLAG_Obj A, double *cond);
FLAG_API FLAG_Error FLAG_Rank(FLAG_Obj A, double tolerance, FLAG_Dim *rank);

/* The same with an element for each member. */
FLAG_API FLAG_Error FLAG_Batch_cond2(FLAG_Obj A, double *conds);
FLAG_API FLAG_Error FLAG_Batch_rank(FLAG_Obj A, double tolerance, FLAG_Dim *ranks);

#endif
