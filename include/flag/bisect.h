/* Values alone, of a real symmetric tridiagonal matrix T or a real bidiagonal matrix B. The vector
   d holds the n elements of the diagonal, and e the n - 1 beside it. Both are only read. All
   operands but a count have one real type. The matrix may have any range, and the error of each
   value is within rounding errors of the largest.

   A NaN or an infinity in d or e, or a value that overflows, gives FLAG_ERROR_SINGULAR with the
   index 0, and leaves such numbers. An iteration may give FLAG_ERROR_NO_CONVERGENCE. Each call
   takes a batch, as batch.h says. The members of its result keep their first failure until
   FLAG_Batch_status_clear. */
#ifndef FLAG_BISECT_H
#define FLAG_BISECT_H

#include "types.h"

/* l := as many eigenvalues as it has elements, ascending, from number `first`, counted from 0. This
   is LAPACK's stebz. */
FLAG_API FLAG_Error FLAG_Tevd_values(FLAG_Obj d, FLAG_Obj e, FLAG_Dim first, FLAG_Obj l);

/* The 1 x 1 FLAG_INT count := the number of eigenvalues below the real scalar `bound`, which may be
   infinite. So those in [x, y) have the numbers from the count for x up to that for y. One within
   rounding errors of the bound may fall on either side. A bound that is NaN fails like the matrix,
   and the count is then 0. */
FLAG_API FLAG_Error FLAG_Tevd_count(FLAG_Obj d, FLAG_Obj e, FLAG_Obj bound, FLAG_Obj count);

/* s := as many of the largest singular values as it has elements, descending. */
FLAG_API FLAG_Error FLAG_Bsvd_values(FLAG_Obj d, FLAG_Obj e, FLAG_Obj s);

#endif
