/* All eigenvectors of a real tridiagonal matrix, and all singular vectors of a bidiagonal one, by
   divide and conquer. The diagonal d has n elements, and the one beside it, e, has n - 1. Each is a
   row or a column. The vectors are n x n, and all operands are of one real type. e is left as it
   is.

   The error of each value is a small multiple of epsilon times the largest in size. A NaN or an
   infinity in the input, or a value that overflows, gives FLAG_ERROR_SINGULAR with the index 0. An
   iteration may give FLAG_ERROR_NO_CONVERGENCE. The values are then not all finite, and the vectors
   are undefined.

   Each call takes a batch, as batch.h says, and d keeps the members' failures. The calls queue
   their work, like the BLAS, so a numerical failure comes with the next wait. */
#ifndef FLAG_DIVIDE_H
#define FLAG_DIVIDE_H

#include "types.h"

/* T = Z diag(d) Z^T for a symmetric T, as LAPACK's stedc. d := the eigenvalues, ascending. */
FLAG_API FLAG_Error FLAG_Tevd(FLAG_Obj d, FLAG_Obj e, FLAG_Obj Z);

/* B = U diag(d) V^T for an upper bidiagonal B, as bdsdc. d := the singular values, descending. For
   a lower bidiagonal B, exchange U and V. */
FLAG_API FLAG_Error FLAG_Bsvd(FLAG_Obj d, FLAG_Obj e, FLAG_Obj U, FLAG_Obj V);

#endif
