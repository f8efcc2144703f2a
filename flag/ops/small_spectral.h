/* Whole decompositions of small matrices as one operation, within a call that has checked its
   operands. Each function returns false, and has done nothing, unless the device takes the shape.

   A is one matrix or a batch, of any range: the kernel scales it. It is only read, but one of the
   results may be A itself, or its first rows or columns. The values go to a row or a column of A's
   real type. A's members start their status anew. One that holds a NaN or an infinity, or whose
   values overflow, fails with FLAG_ERROR_SINGULAR. Any that fails gets NaN for its results. */
#ifndef FLAG_SMALL_SPECTRAL_H
#define FLAG_SMALL_SPECTRAL_H

#include "core/call.h"

/* l := the eigenvalues, ascending, and Z := the vectors unless it is NULL. Of A only the triangle
   counts, without the imaginary parts of its diagonal. */
bool flag_hevd_if_fused(flag_call *call, FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj l, const FLAG_Obj *Z);

/* A = U diag(s) V^H, with s descending. A is m x n, tall or wide. With k = min(m, n), U is m x k
   and V is n x k. Either may be NULL, or both. */
bool flag_svd_if_fused(flag_call *call, FLAG_Obj A, FLAG_Obj s, const FLAG_Obj *U,
                       const FLAG_Obj *V);

#endif
