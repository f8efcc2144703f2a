/* Factorizations of bands, and their solves. Each call does for a band what its namesake does for a
   dense matrix, and fails in the same way. A factorization may overwrite what is stored beyond the
   band, and nothing depends on what was there. No other operand that is written may overlap A. */
#ifndef FLAG_BAND_FACTOR_H
#define FLAG_BAND_FACTOR_H

#include "types.h"

/* ---- LU with partial pivoting, stored as by LAPACK's gbtrf: U widens to kl + ku, and the
   multipliers of a column stay where they were when it was eliminated. A keeps the widths that it
   had. In a solve, a pivot beyond kl leaves X undefined. ---- */

FLAG_API FLAG_Error FLAG_Band_LU(FLAG_Obj A, FLAG_Obj p);
FLAG_API FLAG_Error FLAG_Band_LU_solve(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj p, FLAG_Obj B,
                                       FLAG_Obj X);

/* ---- Cholesky, on the `uplo` half of the band ---- */

FLAG_API FLAG_Error FLAG_Band_Chol(FLAG_Uplo uplo, FLAG_Obj A);
FLAG_API FLAG_Error FLAG_Band_Chol_solve(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X);

/* ---- QR. R widens to kl + ku, and each reflector has kl elements below the diagonal. ---- */

FLAG_API FLAG_Error FLAG_Band_QR(FLAG_Obj A, FLAG_Obj t);
FLAG_API FLAG_Error FLAG_Band_QR_apply_Q(FLAG_Side side, FLAG_Trans trans, FLAG_Obj A, FLAG_Obj t,
                                         FLAG_Obj B);

/* X := the least-squares solution for B, from the factors of a band with m >= n. X may be the first
   rows of B. Fails like FLAG_LU_piv_solve, with R for U. */
FLAG_API FLAG_Error FLAG_Band_QR_solve(FLAG_Obj A, FLAG_Obj t, FLAG_Obj B, FLAG_Obj X);

/* B := inv(op(T)) B, where T is the `uplo` half of a square band A. This queues its work, like
   FLAG_Trsm. For U or R, pass FLAG_Obj_as_band(A, 0, kl + ku). */
FLAG_API FLAG_Error FLAG_Tbsm(FLAG_Uplo uplo, FLAG_Trans trans, FLAG_Diag diag, FLAG_Obj A,
                              FLAG_Obj B);

/* ---- Condition estimates, which wait like those of solve.h. `norm` is as from FLAG_Band_norm1.
   For determinants, FLAG_LU_piv_logdet and FLAG_Chol_logdet take bands too. ---- */

FLAG_API FLAG_Error FLAG_Band_LU_rcond(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj p, FLAG_Obj norm,
                                       double *rcond);
FLAG_API FLAG_Error FLAG_Band_Chol_rcond(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj norm, double *rcond);

/* ---- The variants. Each is the right-looking dense one of its number, confined to the window that
   the band reaches, and returns FLAG_Status(). ---- */

FLAG_API FLAG_Error FLAG_Band_LU_unb_var5(FLAG_Obj A, FLAG_Obj p);
FLAG_API FLAG_Error FLAG_Band_LU_blk_var5(FLAG_Obj A, FLAG_Obj p, FLAG_Dim nb);
FLAG_API FLAG_Error FLAG_Band_Chol_unb_var3(FLAG_Obj A);
FLAG_API FLAG_Error FLAG_Band_Chol_blk_var3(FLAG_Obj A, FLAG_Dim nb);
FLAG_API FLAG_Error FLAG_Band_QR_unb_var2(FLAG_Obj A, FLAG_Obj t);
FLAG_API FLAG_Error FLAG_Band_QR_blk_var2(FLAG_Obj A, FLAG_Obj t, FLAG_Dim nb);

/* The last step of a blocked LU with panels of b columns. FLAG_LU_piv_panel exchanges whole rows of
   a panel. This takes each multiplier back to where it was made, inside the band. */
FLAG_API FLAG_Error FLAG_Band_LU_unswap(FLAG_Obj A, FLAG_Obj p, FLAG_Dim b);

#endif
