/* The BLAS on objects. The last operand is overwritten.

   op(A) is A, A^T, A^H or conj(A), as `trans` says. A vector is a row or a column, whichever it
   is. Matrices and vectors share one floating type. An input may overlap the output: it is read
   first. With beta = 0 the output is not read, and with a constant alpha = 0 the inputs are not.
   A call with bad arguments writes nothing and returns FLAG_ERROR_SHAPE, _TYPE, _OBJECT or
   _ARGUMENT. The calls queue their work and do not wait for it. band.h names those that take bands.
 */
#ifndef FLAG_BLAS_H
#define FLAG_BLAS_H

#include "types.h"

/* ---- Level 1. A and B are matrices of one shape, or vectors of one length. ---- */

/* index := the position, from 0, of the first largest |re| + |im| in x, or of its first NaN.
   `index` is a 1 x 1 FLAG_INT. An empty x gives 0. */
FLAG_API FLAG_Error FLAG_Amax(FLAG_Obj x, FLAG_Obj index);

/* sum := the sum of |re| + |im|, and norm := the 2-norm. Both are 1 x 1, of x's real type. */
FLAG_API FLAG_Error FLAG_Asum(FLAG_Obj x, FLAG_Obj sum);
FLAG_API FLAG_Error FLAG_Nrm2(FLAG_Obj x, FLAG_Obj norm);

/* B := B + alpha op(A) */
FLAG_API FLAG_Error FLAG_Axpy(FLAG_Obj alpha, FLAG_Obj A, FLAG_Obj B);
FLAG_API FLAG_Error FLAG_Axpyt(FLAG_Trans trans, FLAG_Obj alpha, FLAG_Obj A, FLAG_Obj B);

/* B := op(A), also for FLAG_INT. FLAG_Copyr copies one triangle, with its diagonal. */
FLAG_API FLAG_Error FLAG_Copy(FLAG_Obj A, FLAG_Obj B);
FLAG_API FLAG_Error FLAG_Copyt(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj B);
FLAG_API FLAG_Error FLAG_Copyr(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj B);

/* rho := x^T y, or x^H y with FLAG_CONJUGATE. The s forms give rho := alpha x^T y + beta rho. */
FLAG_API FLAG_Error FLAG_Dot(FLAG_Obj x, FLAG_Obj y, FLAG_Obj rho);
FLAG_API FLAG_Error FLAG_Dotc(FLAG_Conj conj, FLAG_Obj x, FLAG_Obj y, FLAG_Obj rho);
FLAG_API FLAG_Error FLAG_Dots(FLAG_Obj alpha, FLAG_Obj x, FLAG_Obj y, FLAG_Obj beta, FLAG_Obj rho);
FLAG_API FLAG_Error FLAG_Dotcs(FLAG_Conj conj, FLAG_Obj alpha, FLAG_Obj x, FLAG_Obj y,
                               FLAG_Obj beta, FLAG_Obj rho);

/* norms(j) := the 2-norm of column j of A, in a vector of its real type. No square overflows or
   underflows. For the rows, pass FLAG_Obj_transposed(A). */
FLAG_API FLAG_Error FLAG_Column_norms(FLAG_Obj A, FLAG_Obj norms);

/* dots(j) := FLAG_Dotc of the columns j of A and B, in a vector: the diagonal of A^T B or A^H B. */
FLAG_API FLAG_Error FLAG_Column_dots(FLAG_Conj conj, FLAG_Obj A, FLAG_Obj B, FLAG_Obj dots);

/* A := alpha A, and A := A / alpha. The c forms can conjugate alpha. Dividing by a constant 0 is an
 * error. */
FLAG_API FLAG_Error FLAG_Scal(FLAG_Obj alpha, FLAG_Obj A);
FLAG_API FLAG_Error FLAG_Scalc(FLAG_Conj conj, FLAG_Obj alpha, FLAG_Obj A);
FLAG_API FLAG_Error FLAG_Inv_scal(FLAG_Obj alpha, FLAG_Obj A);
FLAG_API FLAG_Error FLAG_Inv_scalc(FLAG_Conj conj, FLAG_Obj alpha, FLAG_Obj A);

/* A := diag(x) A on the left, or A diag(x) on the right, where x may be conjugated, and may have
   A's real type. The second form has inv(diag(x)). It divides, so x needs no reciprocal; a zero in
   x gives Inf or NaN, not an error. */
FLAG_API FLAG_Error FLAG_Apply_diag_matrix(FLAG_Side side, FLAG_Conj conj, FLAG_Obj x, FLAG_Obj A);
FLAG_API FLAG_Error FLAG_Apply_inv_diag_matrix(FLAG_Side side, FLAG_Conj conj, FLAG_Obj x,
                                               FLAG_Obj A);

/* B(i, j) := B(i, j) op(A)(i, j), and B(i, j) := B(i, j) / op(A)(i, j), which divides likewise. */
FLAG_API FLAG_Error FLAG_Scal_elemwise(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj B);
FLAG_API FLAG_Error FLAG_Inv_scal_elemwise(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj B);

/* Exchanges the elements of A and B, also for FLAG_INT. They are the same view or lie apart. */
FLAG_API FLAG_Error FLAG_Swap(FLAG_Obj A, FLAG_Obj B);

/* ---- Level 2. Where there is an `uplo`, only that triangle of A is read or written. The diagonal
   of a Hermitian matrix counts as real. ---- */

/* y := alpha op(A) x + beta y. FLAG_Gemvc can conjugate x. */
FLAG_API FLAG_Error FLAG_Gemv(FLAG_Trans trans, FLAG_Obj alpha, FLAG_Obj A, FLAG_Obj x,
                              FLAG_Obj beta, FLAG_Obj y);
FLAG_API FLAG_Error FLAG_Gemvc(FLAG_Trans trans, FLAG_Conj conjx, FLAG_Obj alpha, FLAG_Obj A,
                               FLAG_Obj x, FLAG_Obj beta, FLAG_Obj y);

/* A := A + alpha x y^T. FLAG_Gerc can conjugate x and y. */
FLAG_API FLAG_Error FLAG_Ger(FLAG_Obj alpha, FLAG_Obj x, FLAG_Obj y, FLAG_Obj A);
FLAG_API FLAG_Error FLAG_Gerc(FLAG_Conj conjx, FLAG_Conj conjy, FLAG_Obj alpha, FLAG_Obj x,
                              FLAG_Obj y, FLAG_Obj A);

/* y := alpha A x + beta y, for a symmetric or a Hermitian A. */
FLAG_API FLAG_Error FLAG_Symv(FLAG_Uplo uplo, FLAG_Obj alpha, FLAG_Obj A, FLAG_Obj x, FLAG_Obj beta,
                              FLAG_Obj y);
FLAG_API FLAG_Error FLAG_Hemv(FLAG_Uplo uplo, FLAG_Obj alpha, FLAG_Obj A, FLAG_Obj x, FLAG_Obj beta,
                              FLAG_Obj y);

/* A := A + alpha x x^T, and A := A + alpha x x^H with a real alpha. FLAG_Herc can conjugate x. */
FLAG_API FLAG_Error FLAG_Syr(FLAG_Uplo uplo, FLAG_Obj alpha, FLAG_Obj x, FLAG_Obj A);
FLAG_API FLAG_Error FLAG_Her(FLAG_Uplo uplo, FLAG_Obj alpha, FLAG_Obj x, FLAG_Obj A);
FLAG_API FLAG_Error FLAG_Herc(FLAG_Uplo uplo, FLAG_Conj conj, FLAG_Obj alpha, FLAG_Obj x,
                              FLAG_Obj A);

/* A := A + alpha x y^T + alpha y x^T, and A := A + alpha x y^H + conj(alpha) y x^H. */
FLAG_API FLAG_Error FLAG_Syr2(FLAG_Uplo uplo, FLAG_Obj alpha, FLAG_Obj x, FLAG_Obj y, FLAG_Obj A);
FLAG_API FLAG_Error FLAG_Her2(FLAG_Uplo uplo, FLAG_Obj alpha, FLAG_Obj x, FLAG_Obj y, FLAG_Obj A);

/* x := op(A) x, and x := inv(op(A)) x, for a triangular A. A unit diagonal is not read. */
FLAG_API FLAG_Error FLAG_Trmv(FLAG_Uplo uplo, FLAG_Trans trans, FLAG_Diag diag, FLAG_Obj A,
                              FLAG_Obj x);
FLAG_API FLAG_Error FLAG_Trsv(FLAG_Uplo uplo, FLAG_Trans trans, FLAG_Diag diag, FLAG_Obj A,
                              FLAG_Obj x);

/* ---- Level 3 ---- */

/* C := alpha op(A) op(B) + beta C */
FLAG_API FLAG_Error FLAG_Gemm(FLAG_Trans transa, FLAG_Trans transb, FLAG_Obj alpha, FLAG_Obj A,
                              FLAG_Obj B, FLAG_Obj beta, FLAG_Obj C);

/* The same for the `uplo` triangle of a square C alone, at half the cost. */
FLAG_API FLAG_Error FLAG_Gemmt(FLAG_Uplo uplo, FLAG_Trans transa, FLAG_Trans transb, FLAG_Obj alpha,
                               FLAG_Obj A, FLAG_Obj B, FLAG_Obj beta, FLAG_Obj C);

/* C := alpha A B + beta C on the left, or alpha B A + beta C on the right, for a symmetric or a
   Hermitian A. */
FLAG_API FLAG_Error FLAG_Symm(FLAG_Side side, FLAG_Uplo uplo, FLAG_Obj alpha, FLAG_Obj A,
                              FLAG_Obj B, FLAG_Obj beta, FLAG_Obj C);
FLAG_API FLAG_Error FLAG_Hemm(FLAG_Side side, FLAG_Uplo uplo, FLAG_Obj alpha, FLAG_Obj A,
                              FLAG_Obj B, FLAG_Obj beta, FLAG_Obj C);

/* C := alpha op(A) op(A)^T + beta C, and C := alpha op(A) op(A)^H + beta C with real scalars. */
FLAG_API FLAG_Error FLAG_Syrk(FLAG_Uplo uplo, FLAG_Trans trans, FLAG_Obj alpha, FLAG_Obj A,
                              FLAG_Obj beta, FLAG_Obj C);
FLAG_API FLAG_Error FLAG_Herk(FLAG_Uplo uplo, FLAG_Trans trans, FLAG_Obj alpha, FLAG_Obj A,
                              FLAG_Obj beta, FLAG_Obj C);

/* C := alpha op(A) op(B)^T + alpha op(B) op(A)^T + beta C, and
   C := alpha op(A) op(B)^H + conj(alpha) op(B) op(A)^H + beta C with a real beta. */
FLAG_API FLAG_Error FLAG_Syr2k(FLAG_Uplo uplo, FLAG_Trans trans, FLAG_Obj alpha, FLAG_Obj A,
                               FLAG_Obj B, FLAG_Obj beta, FLAG_Obj C);
FLAG_API FLAG_Error FLAG_Her2k(FLAG_Uplo uplo, FLAG_Trans trans, FLAG_Obj alpha, FLAG_Obj A,
                               FLAG_Obj B, FLAG_Obj beta, FLAG_Obj C);

/* B := alpha op(A) B on the left, or alpha B op(A) on the right, for a triangular A. FLAG_Trsm has
   inv(op(A)) in its place; as in any BLAS, a zero on the diagonal gives Inf or NaN, not an error.
 */
FLAG_API FLAG_Error FLAG_Trmm(FLAG_Side side, FLAG_Uplo uplo, FLAG_Trans trans, FLAG_Diag diag,
                              FLAG_Obj alpha, FLAG_Obj A, FLAG_Obj B);
FLAG_API FLAG_Error FLAG_Trsm(FLAG_Side side, FLAG_Uplo uplo, FLAG_Trans trans, FLAG_Diag diag,
                              FLAG_Obj alpha, FLAG_Obj A, FLAG_Obj B);

#endif
