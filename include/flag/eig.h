/* Eigenvalues of Hermitian matrices and of definite pencils. The `uplo` triangle of a square A is
   read, but not the imaginary parts of its diagonal. The eigenvalues go in ascending order to a
   column l of A's real type, and the eigenvectors are orthonormal columns in the same order. A is
   overwritten: that triangle is left undefined, and the other is kept unless A gets the vectors.
   No two operands overlap.

   A may be a band, of which the diagonals on the `uplo` side count. It is then left as it is, and
   cannot take the vectors.

   A NaN or an infinity in A, or an eigenvalue that overflows, gives FLAG_ERROR_SINGULAR with the
   index 0. An iteration may give FLAG_ERROR_NO_CONVERGENCE. The results are then undefined.

   Each call takes a batch, as batch.h says, and A keeps the status of each member. */
#ifndef FLAG_EIG_H
#define FLAG_EIG_H

#include "types.h"

typedef enum FLAG_Evd_type { FLAG_EVD_WITHOUT_VECTORS = 4000, FLAG_EVD_WITH_VECTORS } FLAG_Evd_type;

/* l := all eigenvalues, and A := the vectors if they are asked for, as LAPACK's heevd. */
FLAG_API FLAG_Error FLAG_Hevd(FLAG_Evd_type jobz, FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj l);

/* l := as many eigenvalues as it has elements, from number `first`, counted from 0. Z, unless NULL,
   has a column for each, and gets their vectors. */
FLAG_API FLAG_Error FLAG_Hevd_range(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Dim first, FLAG_Obj l,
                                    const FLAG_Obj *Z);

/* The same for the eigenvalues above `low` and up to `high`, either of which may be infinite.
   *count gets their number, and the rest of l and Z gets zeros. If l is too short, the call fails
   with FLAG_ERROR_SHAPE, but l and Z hold the lowest, and *count the number of all. For a batch,
   `count` has an element for each member. This waits in any mode. */
FLAG_API FLAG_Error FLAG_Hevd_interval(FLAG_Uplo uplo, FLAG_Obj A, double low, double high,
                                       FLAG_Obj l, const FLAG_Obj *Z, FLAG_Dim *count);

/* ---- Pencils, as LAPACK's hegvd. A and B are dense, and B is positive definite. Its `uplo`
   triangle := its Cholesky factor. Otherwise the call fails as FLAG_Chol does, and A keeps that
   status too. ---- */

typedef enum FLAG_Pencil {
    FLAG_AX_LBX = 4200, /* A x = lambda B x, with X^H B X = I: LAPACK's type 1 */
    FLAG_ABX_LX,        /* A B x = lambda x, with X^H B X = I */
    FLAG_BAX_LX         /* B A x = lambda x, with X^H inv(B) X = I */
} FLAG_Pencil;

FLAG_API FLAG_Error FLAG_Hevd_general(FLAG_Pencil pencil, FLAG_Evd_type jobz, FLAG_Uplo uplo,
                                      FLAG_Obj A, FLAG_Obj B, FLAG_Obj l);
FLAG_API FLAG_Error FLAG_Hevd_general_range(FLAG_Pencil pencil, FLAG_Uplo uplo, FLAG_Obj A,
                                            FLAG_Obj B, FLAG_Dim first, FLAG_Obj l,
                                            const FLAG_Obj *Z);

#endif
