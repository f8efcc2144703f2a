/* Two-sided reductions to a band. */
#ifndef FLAG_TO_BAND_H
#define FLAG_TO_BAND_H

#include "types.h"

/* A = Q B Q^H, where B has k diagonals on each side. Reflectors as hetrd_he2hb leaves them, and B
   in its place in the triangle of A. t has max(n - k, 0) elements. */
FLAG_API FLAG_Error FLAG_Hermitian_to_band(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Dim k, FLAG_Obj t);

/* A = U B V^H for m >= n, where B is upper triangular with k diagonals above the main one. U is
   stored as by FLAG_QR, and V^H as by FLAG_LQ in the columns from k on. */
FLAG_API FLAG_Error FLAG_General_to_band(FLAG_Obj A, FLAG_Dim k, FLAG_Obj tu, FLAG_Obj tv);

#endif
