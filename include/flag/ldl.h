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
   diagonal count as zeros. On FLAG_ERROR_SINGULAR, FLAG_Status_index gives the first step that has
   a zero pivot, or finds a NaN or an infinity. The factorization is complete even then, and the
   pivots are in range. */
FLAG_API FLAG_Error FLAG_LDL(FLAG_Uplo uplo, FLAG_Conj conj, FLAG_Obj A, FLAG_Obj e, FLAG_Obj p);

/* The same with rook pivoting, which searches longer and keeps the elements of L small. */
FLAG_API FLAG_Error FLAG_LDL_rook(FLAG_Uplo uplo, FLAG_Conj conj, FLAG_Obj A, FLAG_Obj e,
                                  FLAG_Obj p);

typedef enum FLAG_Pivoting { FLAG_BUNCH_KAUFMAN = 4700, FLAG_ROOK } FLAG_Pivoting;

/* ---- LAPACK's storage. These queue their work, like the BLAS.

   For the upper triangle LAPACK goes from the last column to the first, which gives other factors.
   They are those of the flipped matrix J A^T J, where J reverses the order of the rows. So sytrf is
   FLAG_LDL and FLAG_LDL_to_LAPACK, after FLAG_LDL_flip if the triangle is the upper one. ---- */

/* The `uplo` triangle of A := that of J A^T J, its mirror image in the antidiagonal. */
FLAG_API FLAG_Error FLAG_LDL_flip(FLAG_Uplo uplo, FLAG_Obj A);

/* A and p := the a and ipiv of sytrf and hetrf, or of sytrf_rook and hetrf_rook, from factors that
   were found with that pivoting. */
FLAG_API FLAG_Error FLAG_LDL_to_LAPACK(FLAG_Uplo uplo, FLAG_Pivoting pivoting, FLAG_Obj A,
                                       FLAG_Obj e, FLAG_Obj p);

/* The inverse, which also fills e. After either call FLAG_Status reports FLAG_ERROR_ARGUMENT if no
   such factorization could have left p. */
FLAG_API FLAG_Error FLAG_LDL_from_LAPACK(FLAG_Uplo uplo, FLAG_Pivoting pivoting, FLAG_Obj A,
                                         FLAG_Obj e, FLAG_Obj p);

/* ---- The variants, on the lower triangle. They are right-looking, read nothing back, and return
   FLAG_Status(). A block size above FLAG_LDL_WIDEST counts as that. ---- */

enum { FLAG_LDL_WIDEST = 127 };

FLAG_API FLAG_Error FLAG_LDL_unb_var1(FLAG_Conj conj, FLAG_Pivoting pivoting, FLAG_Obj A,
                                      FLAG_Obj e, FLAG_Obj p);
FLAG_API FLAG_Error FLAG_LDL_blk_var1(FLAG_Conj conj, FLAG_Pivoting pivoting, FLAG_Obj A,
                                      FLAG_Obj e, FLAG_Obj p, FLAG_Dim nb);

/* ---- Steps for variants ---- */

/* A, if the arguments are good. Otherwise the call fails, as FLAG_Matching_pivots does. */
FLAG_API FLAG_Obj FLAG_Matching_ldl(FLAG_Conj conj, FLAG_Pivoting pivoting, FLAG_Obj A, FLAG_Obj e,
                                    FLAG_Obj p);

/* The next b steps, as LAPACK's lasyf, once k columns are factored and the rest of A holds their
   Schur complement. L and W are workspace of n - k rows and b + 1 columns, by which the call knows
   k and b. It exchanges whole rows and columns of A, but leaves the update to the caller: that is
   A22 := A22 - W2 L2', where W2 and L2 are all but the first b rows of W and L.

   A block of D may start in the last of the b columns. Then the first column of A22 is factored as
   well, the update leaves it as it is, and the next call passes over it. So the partitions do not
   depend on the pivots. This runs on the device under every strategy, and leaves a numerical
   failure to FLAG_Status. */
FLAG_API FLAG_Error FLAG_LDL_panel(FLAG_Conj conj, FLAG_Pivoting pivoting, FLAG_Obj A, FLAG_Obj e,
                                   FLAG_Obj p, FLAG_Obj L, FLAG_Obj W);

#endif
