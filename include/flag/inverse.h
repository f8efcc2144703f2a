/* Inverses of triangular and of Hermitian positive definite matrices. Each call but the last
   overwrites one triangle of a square A, and neither reads nor changes the other.

   A may be a batch. FLAG_SPDinv starts a new status for its members. FLAG_Trinv takes them for
   factors, so one that has failed before keeps that status. */
#ifndef FLAG_INVERSE_H
#define FLAG_INVERSE_H

#include "types.h"

/* A := inv(A), for a triangular A. A unit diagonal stays as it is stored. On FLAG_ERROR_SINGULAR,
   FLAG_Status_index gives the first zero or NaN on the diagonal, or 0 if A or its inverse is
   otherwise not finite. The triangle is then undefined. */
FLAG_API FLAG_Error FLAG_Trinv(FLAG_Uplo uplo, FLAG_Diag diag, FLAG_Obj A);

/* The lower triangle L := that of L^H L, or the upper triangle U := that of U U^H. */
FLAG_API FLAG_Error FLAG_Ttmm(FLAG_Uplo uplo, FLAG_Obj A);

/* A := inv(A), for a Hermitian positive definite A, by FLAG_Chol, FLAG_Trinv and FLAG_Ttmm. Fails
   as the first two do. */
FLAG_API FLAG_Error FLAG_SPDinv(FLAG_Uplo uplo, FLAG_Obj A);

/* ---- The variants. Each works on the lower triangle with its diagonal and returns FLAG_Status().
   For the upper one, pass FLAG_Obj_transposed(A). Variant 4 of the inverse loses accuracy on a
   matrix that is not well conditioned. ---- */

FLAG_API FLAG_Error FLAG_Trinv_unb_var1(FLAG_Obj A);
FLAG_API FLAG_Error FLAG_Trinv_unb_var2(FLAG_Obj A);
FLAG_API FLAG_Error FLAG_Trinv_unb_var3(FLAG_Obj A);
FLAG_API FLAG_Error FLAG_Trinv_unb_var4(FLAG_Obj A);
FLAG_API FLAG_Error FLAG_Trinv_blk_var1(FLAG_Obj A, FLAG_Dim nb);
FLAG_API FLAG_Error FLAG_Trinv_blk_var2(FLAG_Obj A, FLAG_Dim nb);
FLAG_API FLAG_Error FLAG_Trinv_blk_var3(FLAG_Obj A, FLAG_Dim nb);
FLAG_API FLAG_Error FLAG_Trinv_blk_var4(FLAG_Obj A, FLAG_Dim nb);

FLAG_API FLAG_Error FLAG_Ttmm_unb_var1(FLAG_Obj A);
FLAG_API FLAG_Error FLAG_Ttmm_unb_var2(FLAG_Obj A);
FLAG_API FLAG_Error FLAG_Ttmm_unb_var3(FLAG_Obj A);
FLAG_API FLAG_Error FLAG_Ttmm_blk_var1(FLAG_Obj A, FLAG_Dim nb);
FLAG_API FLAG_Error FLAG_Ttmm_blk_var2(FLAG_Obj A, FLAG_Dim nb);
FLAG_API FLAG_Error FLAG_Ttmm_blk_var3(FLAG_Obj A, FLAG_Dim nb);

/* ---- For the diagonal block of a blocked variant, like FLAG_Chol_diag and FLAG_Chol_leaf. ---- */

FLAG_API FLAG_Error FLAG_Trinv_diag(FLAG_Obj A);
FLAG_API FLAG_Error FLAG_Trinv_leaf(FLAG_Obj A);
FLAG_API FLAG_Error FLAG_Ttmm_diag(FLAG_Obj A);
FLAG_API FLAG_Error FLAG_Ttmm_leaf(FLAG_Obj A);

/* ---- The variant of FLAG_LU_piv_inverse ---- */

/* A := inv(U) inv(L), where A holds inv(U) in its upper triangle and the unit lower L below that.
   W is workspace with as many rows, and its width is the block size. Returns FLAG_Status(). */
FLAG_API FLAG_Error FLAG_LU_inverse_var1(FLAG_Obj A, FLAG_Obj W);

#endif
