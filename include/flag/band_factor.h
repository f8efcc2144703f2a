/* Factorizations of bands, and their solves. Each call does for a band what its namesake does for a
   dense matrix, and fails in the same way. */
#ifndef FLAG_BAND_FACTOR_H
#define FLAG_BAND_FACTOR_H

#include "types.h"

/* ---- LU with partial pivoting, stored as by LAPACK's gbtrf: U widens to kl + ku, and the
   multipliers of a column stay where they were when it was eliminated. ---- */

FLAG_API FLAG_Error FLAG_Band_LU(FLAG_Obj A, FLAG_Obj p);
FLAG_API FLAG_Error FLAG_Band_LU_solve(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj p, FLAG_Obj B,
                                       FLAG_Obj X);

/* ---- Cholesky, on the `uplo` half of the band ---- */

FLAG_API FLAG_Error FLAG_Band_Chol(FLAG_Uplo uplo, FLAG_Obj A);
FLAG_API FLAG_Error FLAG_Band_Chol_solve(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X);

/* ---- QR. R widens to kl + ku, and each reflector has kl elements below the diagonal. ---- */

FLAG_API FLAG_Error FLAG_Band_QR(FLAG_Obj A, FLAG_Obj t);

#endif
