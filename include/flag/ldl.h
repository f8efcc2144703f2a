/* The factorization of an indefinite n x n matrix that is Hermitian, for FLAG_CONJUGATE, or
   symmetric, for FLAG_NO_CONJUGATE. Below, X' is X^H or X^T accordingly.

       P A P^T = L D L'   in the lower triangle, or   P A P^T = U' D U   in the upper one.

   L and U have a unit diagonal, and D = D' has diagonal blocks of order 1 and 2. The other triangle
   is not touched. The upper form is the lower one of the transposed view.

   - The diagonal of A holds that of D, which is real if A is Hermitian.
   - The rest of the triangle holds L or U, with all exchanges applied. It is zero within a block of
     order 2, so FLAG_Trsm with FLAG_UNIT_DIAG takes it as it is.
   - e is n x 1, of A's type. e[j] is D(j + 1, j) for the lower triangle and D(j, j + 1) for the
     upper. It is nonzero exactly where a block of order 2 starts, so e[n - 1] is 0.
   - p is an n x 1 FLAG_INT, as for LU. Step j exchanges rows and columns j and j + p[j], and
     FLAG_Apply_pivots applies P.

   For the lower triangle, A and e are those of LAPACK's sytrf_rk and hetrf_rk. Each call takes a
   batch, as batch.h says. */
#ifndef FLAG_LDL_H
#define FLAG_LDL_H

#include "types.h"

/* With the pivoting of Bunch and Kaufman, as in sytrf and hetrf. The imaginary parts of a Hermitian
   diagonal count as zeros. On FLAG_ERROR_SINGULAR, FLAG_Status_index gives the first column whose
   pivot is zero or not finite. The factorization is complete even then, and the pivots are in
   range. */
FLAG_API FLAG_Error FLAG_LDL(FLAG_Uplo uplo, FLAG_Conj conj, FLAG_Obj A, FLAG_Obj e, FLAG_Obj p);

/* The same with rook pivoting, which searches longer and keeps the elements of L small. */
FLAG_API FLAG_Error FLAG_LDL_rook(FLAG_Uplo uplo, FLAG_Conj conj, FLAG_Obj A, FLAG_Obj e,
                                  FLAG_Obj p);

#endif
