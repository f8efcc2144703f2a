/* The Cholesky factorization of a Hermitian positive definite matrix. */
#ifndef FLAG_CHOL_H
#define FLAG_CHOL_H

#include "types.h"

/* Overwrites the `uplo` triangle of a square A with L or U, where A = L L^H = U^H U. The other
   triangle is neither read nor changed. On FLAG_ERROR_NOT_POSITIVE_DEFINITE, FLAG_Status_index
   gives the column of A whose pivot is not positive, or is NaN; the leading block before it holds
   its factor, and the rest of the triangle is undefined. */
FLAG_API FLAG_Error FLAG_Chol(FLAG_Uplo uplo, FLAG_Obj A);

/* X := the solution of the system with right-hand sides B, where A holds the factor that
   FLAG_Chol left. X may be B. Fails like FLAG_LU_piv_solve. */
FLAG_API FLAG_Error FLAG_Chol_solve(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X);

/* ---- The variants: 1 is bordered, 2 left-looking and 3 right-looking. Each overwrites the lower
   triangle with L and returns FLAG_Status(). For U, pass FLAG_Obj_transposed(A). ---- */

FLAG_API FLAG_Error FLAG_Chol_unb_var1(FLAG_Obj A);
FLAG_API FLAG_Error FLAG_Chol_unb_var2(FLAG_Obj A);
FLAG_API FLAG_Error FLAG_Chol_unb_var3(FLAG_Obj A);
FLAG_API FLAG_Error FLAG_Chol_blk_var1(FLAG_Obj A, FLAG_Dim nb);
FLAG_API FLAG_Error FLAG_Chol_blk_var2(FLAG_Obj A, FLAG_Dim nb);
FLAG_API FLAG_Error FLAG_Chol_blk_var3(FLAG_Obj A, FLAG_Dim nb);

/* ---- For the diagonal block of a blocked variant. Each overwrites the lower triangle with L, and
   leaves a numerical failure to FLAG_Status. ---- */

/* By the context's strategy: FLAG_Chol_unb under imp1, and otherwise FLAG_Chol_leaf. */
FLAG_API FLAG_Error FLAG_Chol_diag(FLAG_Obj A);

/* By the default unblocked variant. */
FLAG_API FLAG_Error FLAG_Chol_unb(FLAG_Obj A);

/* In one step: by the fused kernel under the device strategy, and otherwise on the CPU. */
FLAG_API FLAG_Error FLAG_Chol_leaf(FLAG_Obj A);

#endif
