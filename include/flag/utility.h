/* Filling, reshaping and measuring matrices. The rules at the top of blas.h hold here too. */
#ifndef FLAG_UTILITY_H
#define FLAG_UTILITY_H

#include "types.h"

/* Every element := alpha, also for FLAG_INT. */
FLAG_API FLAG_Error FLAG_Set(FLAG_Obj alpha, FLAG_Obj A);

/* Ones on the diagonal and zeros elsewhere, for any shape. */
FLAG_API FLAG_Error FLAG_Set_to_identity(FLAG_Obj A);

/* A := A + sigma I, or A + conj(sigma) I. */
FLAG_API FLAG_Error FLAG_Shift_diag(FLAG_Conj conj, FLAG_Obj sigma, FLAG_Obj A);

/* trace := the sum of the main diagonal, for any shape. `trace` is 1 x 1, of A's type. */
FLAG_API FLAG_Error FLAG_Trace(FLAG_Obj A, FLAG_Obj trace);

/* Keeps the `uplo` triangle and zeros the other. The diagonal stays, or becomes ones or zeros. */
FLAG_API FLAG_Error FLAG_Triangularize(FLAG_Uplo uplo, FLAG_Diag diag, FLAG_Obj A);

/* Mirrors the `uplo` triangle of a square A into the other one. FLAG_Hermitianize conjugates it
   and makes the diagonal real. */
FLAG_API FLAG_Error FLAG_Symmetrize(FLAG_Uplo uplo, FLAG_Obj A);
FLAG_API FLAG_Error FLAG_Hermitianize(FLAG_Uplo uplo, FLAG_Obj A);

/* A := A^T for a square A, and A := conj(A). */
FLAG_API FLAG_Error FLAG_Transpose(FLAG_Obj A);
FLAG_API FLAG_Error FLAG_Conjugate(FLAG_Obj A);

/* alpha := the square root of the real part of a 1 x 1 alpha: the Cholesky factor of a scalar.
   Unless that part is positive, alpha stays as it is and FLAG_Status reports
   FLAG_ERROR_NOT_POSITIVE_DEFINITE. Under imp1 and imp2, alpha goes to the CPU and back. */
FLAG_API FLAG_Error FLAG_Sqrt(FLAG_Obj alpha);

/* alpha := 1 / alpha or 1 / conj(alpha), for a 1 x 1 alpha. If that is zero or NaN, FLAG_Status
   reports FLAG_ERROR_SINGULAR. Under imp1 and imp2, alpha goes to the CPU and back. */
FLAG_API FLAG_Error FLAG_Invert(FLAG_Conj conj, FLAG_Obj alpha);

/* alpha := |alpha|^2, for a 1 x 1 alpha. */
FLAG_API FLAG_Error FLAG_Absolute_square(FLAG_Obj alpha);

/* The largest column sum, the largest row sum, the Frobenius norm and the largest magnitude.
   `norm` is 1 x 1, of A's real type. A NaN in A gives NaN, and an empty A gives 0. */
FLAG_API FLAG_Error FLAG_Norm1(FLAG_Obj A, FLAG_Obj norm);
FLAG_API FLAG_Error FLAG_Norm_inf(FLAG_Obj A, FLAG_Obj norm);
FLAG_API FLAG_Error FLAG_Norm_frob(FLAG_Obj A, FLAG_Obj norm);
FLAG_API FLAG_Error FLAG_Max_abs_value(FLAG_Obj A, FLAG_Obj norm);

/* Real and imaginary parts uniform in [-1, 1), made where A lives. The values depend on the seed
   (FLAG_Set_seed), the number of random matrices since, and A's shape and precision alone. */
FLAG_API FLAG_Error FLAG_Random_matrix(FLAG_Obj A);

/* Writes the `uplo` triangle of a random Hermitian matrix, shifted by 2 sqrt(n) + 4 to make it
   positive definite with a condition below 10 or so. The other triangle stays as it is. */
FLAG_API FLAG_Error FLAG_Random_spd_matrix(FLAG_Uplo uplo, FLAG_Obj A);

#endif
