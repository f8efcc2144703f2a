/* The LU factorization of an m x n matrix, with k = min(m, n). A unit lower L of m x k and an upper
   U of k x n overwrite A, as in LAPACK.

   The pivots p are a k x 1 FLAG_INT and stay on the device. Step j exchanges rows j and j + p[j],
   so a part of p is the pivots of a part of A. */
#ifndef FLAG_LU_H
#define FLAG_LU_H

#include "types.h"

/* P A = L U, with partial pivoting: the first of the largest |re| + |im| in a column. On
   FLAG_ERROR_SINGULAR, FLAG_Status_index gives the first pivot that is zero or NaN. The
   factorization is complete even then, and the pivots are in range. */
FLAG_API FLAG_Error FLAG_LU_piv(FLAG_Obj A, FLAG_Obj p);

/* A = L U. Stable only for special matrices, such as diagonally dominant ones. Fails like
   FLAG_LU_piv, but what follows a zero pivot is undefined. */
FLAG_API FLAG_Error FLAG_LU_nopiv(FLAG_Obj A);

/* X := the solution for the right-hand sides B, from the factors of a square matrix.
   FLAG_LU_piv_solvet solves with op of that matrix. X may be B. On FLAG_ERROR_SINGULAR,
   FLAG_Status_index gives the first pivot that is zero or NaN. It is 0 if X overflows, or for any
   other NaN or infinity in the factors or in B. */
FLAG_API FLAG_Error FLAG_LU_piv_solve(FLAG_Obj A, FLAG_Obj p, FLAG_Obj B, FLAG_Obj X);
FLAG_API FLAG_Error FLAG_LU_piv_solvet(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj p, FLAG_Obj B,
                                       FLAG_Obj X);
FLAG_API FLAG_Error FLAG_LU_nopiv_solve(FLAG_Obj A, FLAG_Obj B, FLAG_Obj X);

/* ---- Pivots. These queue their work, like the BLAS. ---- */

/* A := op(P) A on the left, or A op(P) on the right. P A makes the exchanges in order. A may be of
   any type. A pivot that is out of range is skipped, and FLAG_Status reports
   FLAG_ERROR_ARGUMENT. */
FLAG_API FLAG_Error FLAG_Apply_pivots(FLAG_Side side, FLAG_Trans trans, FLAG_Obj p, FLAG_Obj A);

typedef enum FLAG_Pivot_type { FLAG_NATIVE_PIVOTS = 1700, FLAG_LAPACK_PIVOTS } FLAG_Pivot_type;

/* Converts p in place from the other form. LAPACK's pivots are row numbers from 1. */
FLAG_API FLAG_Error FLAG_Shift_pivots_to(FLAG_Pivot_type form, FLAG_Obj p);

/* ---- The variants: 1 is bordered, 2 goes by rows, 3 is left-looking, 4 is Crout's and 5 is
   right-looking. Each returns FLAG_Status(). ---- */

FLAG_API FLAG_Error FLAG_LU_nopiv_unb_var1(FLAG_Obj A);
FLAG_API FLAG_Error FLAG_LU_nopiv_unb_var2(FLAG_Obj A);
FLAG_API FLAG_Error FLAG_LU_nopiv_unb_var3(FLAG_Obj A);
FLAG_API FLAG_Error FLAG_LU_nopiv_unb_var4(FLAG_Obj A);
FLAG_API FLAG_Error FLAG_LU_nopiv_unb_var5(FLAG_Obj A);
FLAG_API FLAG_Error FLAG_LU_nopiv_blk_var1(FLAG_Obj A, FLAG_Dim nb);
FLAG_API FLAG_Error FLAG_LU_nopiv_blk_var2(FLAG_Obj A, FLAG_Dim nb);
FLAG_API FLAG_Error FLAG_LU_nopiv_blk_var3(FLAG_Obj A, FLAG_Dim nb);
FLAG_API FLAG_Error FLAG_LU_nopiv_blk_var4(FLAG_Obj A, FLAG_Dim nb);
FLAG_API FLAG_Error FLAG_LU_nopiv_blk_var5(FLAG_Obj A, FLAG_Dim nb);

FLAG_API FLAG_Error FLAG_LU_piv_unb_var3(FLAG_Obj A, FLAG_Obj p);
FLAG_API FLAG_Error FLAG_LU_piv_unb_var4(FLAG_Obj A, FLAG_Obj p);
FLAG_API FLAG_Error FLAG_LU_piv_unb_var5(FLAG_Obj A, FLAG_Obj p);
FLAG_API FLAG_Error FLAG_LU_piv_blk_var3(FLAG_Obj A, FLAG_Obj p, FLAG_Dim nb);
FLAG_API FLAG_Error FLAG_LU_piv_blk_var4(FLAG_Obj A, FLAG_Obj p, FLAG_Dim nb);
FLAG_API FLAG_Error FLAG_LU_piv_blk_var5(FLAG_Obj A, FLAG_Obj p, FLAG_Dim nb);

/* ---- Steps for variants. Each leaves a numerical failure to FLAG_Status. ---- */

/* A panel or a diagonal block by the context's strategy: by the right-looking unblocked variant
   under imp1, and otherwise by the leaf. */
FLAG_API FLAG_Error FLAG_LU_piv_panel(FLAG_Obj A, FLAG_Obj p);
FLAG_API FLAG_Error FLAG_LU_nopiv_diag(FLAG_Obj A);

/* In one step: by the fused kernel under the device strategy, and otherwise on the CPU. */
FLAG_API FLAG_Error FLAG_LU_piv_leaf(FLAG_Obj A, FLAG_Obj p);
FLAG_API FLAG_Error FLAG_LU_nopiv_leaf(FLAG_Obj A);

/* Reports FLAG_ERROR_SINGULAR at the first zero or NaN on the diagonal of A. */
FLAG_API FLAG_Error FLAG_Check_pivots(FLAG_Obj A);

/* Checks a 1 x 1 pivot in the same way, and divides x by it unless it is zero. */
FLAG_API FLAG_Error FLAG_Divide_by_pivot(FLAG_Obj alpha, FLAG_Obj x);

#endif
