/* The forms of the BLAS that FLAME/C adds. The rules at the top of blas.h hold here too. */
#ifndef FLAG_BLAS_EXTRA_H
#define FLAG_BLAS_EXTRA_H

#include "types.h"

/* ---- Level 1 ---- */

/* B := alpha0 alpha1 A + beta B */
FLAG_API FLAG_Error FLAG_Axpys(FLAG_Obj alpha0, FLAG_Obj alpha1, FLAG_Obj A, FLAG_Obj beta,
                               FLAG_Obj B);

/* B := B + alpha op(A), and B := op(A), in the `uplo` triangle of B with its diagonal. */
FLAG_API FLAG_Error FLAG_Axpyrt(FLAG_Uplo uplo, FLAG_Trans trans, FLAG_Obj alpha, FLAG_Obj A,
                                FLAG_Obj B);
FLAG_API FLAG_Error FLAG_Copyrt(FLAG_Uplo uplo, FLAG_Trans trans, FLAG_Obj A, FLAG_Obj B);

/* Every element of the `uplo` triangle := alpha. The diagonal stays. */
FLAG_API FLAG_Error FLAG_Setr(FLAG_Uplo uplo, FLAG_Obj alpha, FLAG_Obj A);

/* A, B := op(B), op(A). The two lie apart. */
FLAG_API FLAG_Error FLAG_Swapt(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj B);

/* rho := alpha x^T y + conj(alpha) y^T x + beta rho, or with FLAG_CONJUGATE x^H y and y^H x. */
FLAG_API FLAG_Error FLAG_Dot2s(FLAG_Obj alpha, FLAG_Obj x, FLAG_Obj y, FLAG_Obj beta, FLAG_Obj rho);
FLAG_API FLAG_Error FLAG_Dot2cs(FLAG_Conj conj, FLAG_Obj alpha, FLAG_Obj x, FLAG_Obj y,
                                FLAG_Obj beta, FLAG_Obj rho);

/* ---- Level 2 ---- */

/* FLAG_Hemv that can conjugate A, and FLAG_Her2 that can conjugate both x and y. */
FLAG_API FLAG_Error FLAG_Hemvc(FLAG_Uplo uplo, FLAG_Conj conj, FLAG_Obj alpha, FLAG_Obj A,
                               FLAG_Obj x, FLAG_Obj beta, FLAG_Obj y);
FLAG_API FLAG_Error FLAG_Her2c(FLAG_Uplo uplo, FLAG_Conj conj, FLAG_Obj alpha, FLAG_Obj x,
                               FLAG_Obj y, FLAG_Obj A);

/* y := alpha op(A) x + beta y, and y := alpha inv(op(A)) x + beta y, for a triangular A. */
FLAG_API FLAG_Error FLAG_Trmvsx(FLAG_Uplo uplo, FLAG_Trans trans, FLAG_Diag diag, FLAG_Obj alpha,
                                FLAG_Obj A, FLAG_Obj x, FLAG_Obj beta, FLAG_Obj y);
FLAG_API FLAG_Error FLAG_Trsvsx(FLAG_Uplo uplo, FLAG_Trans trans, FLAG_Diag diag, FLAG_Obj alpha,
                                FLAG_Obj A, FLAG_Obj x, FLAG_Obj beta, FLAG_Obj y);

/* ---- Level 3 ---- */

/* C := X + beta C, where X is what FLAG_Trmm or FLAG_Trsm would make of B. B stays. */
FLAG_API FLAG_Error FLAG_Trmmsx(FLAG_Side side, FLAG_Uplo uplo, FLAG_Trans trans, FLAG_Diag diag,
                                FLAG_Obj alpha, FLAG_Obj A, FLAG_Obj B, FLAG_Obj beta, FLAG_Obj C);
FLAG_API FLAG_Error FLAG_Trsmsx(FLAG_Side side, FLAG_Uplo uplo, FLAG_Trans trans, FLAG_Diag diag,
                                FLAG_Obj alpha, FLAG_Obj A, FLAG_Obj B, FLAG_Obj beta, FLAG_Obj C);

#endif
