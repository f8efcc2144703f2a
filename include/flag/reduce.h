/* Two-sided reductions in one stage, stored as in LAPACK. */
#ifndef FLAG_REDUCE_H
#define FLAG_REDUCE_H

#include "types.h"

/* A = Q T Q^H, as hetrd. t has n - 1 elements. */
FLAG_API FLAG_Error FLAG_Tridiag(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj t);

/* d, e := the real diagonals of that T. */
FLAG_API FLAG_Error FLAG_Tridiag_extract(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj d, FLAG_Obj e);

/* A = U B V^H, as gebrd: B is upper bidiagonal if m >= n, and otherwise lower. */
FLAG_API FLAG_Error FLAG_Bidiag(FLAG_Obj A, FLAG_Obj tu, FLAG_Obj tv);
FLAG_API FLAG_Error FLAG_Bidiag_extract(FLAG_Obj A, FLAG_Obj d, FLAG_Obj e);

#endif
