/* Band matrices. A band is a FLAG_Obj whose elements (i, j) count where -ku <= i - j <= kl, and are
   zero elsewhere. It is partitioned like any object. A block that lies within its storage is an
   ordinary view, and a call for dense matrices refuses any other with FLAG_ERROR_SHAPE. */
#ifndef FLAG_BAND_H
#define FLAG_BAND_H

#include "types.h"

/* Makes an m x n band of zeros, in LAPACK's band storage. Beyond the band it has room for the kl
   diagonals of fill of LU and QR, and for the corners of blocks. FLAG_Block_size keeps a loop's
   blocks within that room. */
FLAG_API FLAG_Error FLAG_Obj_create_band(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim kl,
                                         FLAG_Dim ku, FLAG_Obj *A);

/* A view of A as a band of these widths. Of a dense A that gives a band in full storage. */
FLAG_API FLAG_Obj FLAG_Obj_as_band(FLAG_Obj A, FLAG_Dim kl, FLAG_Dim ku);

FLAG_API bool FLAG_Obj_is_band(FLAG_Obj A);

/* kl and ku, counted from the view's own diagonal. A dense matrix has m - 1 and n - 1. */
FLAG_API FLAG_Dim FLAG_Obj_lower_width(FLAG_Obj A);
FLAG_API FLAG_Dim FLAG_Obj_upper_width(FLAG_Obj A);

/* Zeros what is stored beyond the band on one side. A variant starts with this. */
FLAG_API FLAG_Error FLAG_Band_clear_beyond(FLAG_Uplo side, FLAG_Obj A);

/* B := A within the band of B, and zeros beyond. Either may be dense. */
FLAG_API FLAG_Error FLAG_Band_copy(FLAG_Obj A, FLAG_Obj B);

/* Fills the band as FLAG_Random_matrix would. */
FLAG_API FLAG_Error FLAG_Band_random(FLAG_Obj A);

/* C := alpha op(A) B + beta C, for a band A and dense B and C. */
FLAG_API FLAG_Error FLAG_Gbmm(FLAG_Trans trans, FLAG_Obj alpha, FLAG_Obj A, FLAG_Obj B,
                              FLAG_Obj beta, FLAG_Obj C);

/* The same for vectors, each a row or a column. */
FLAG_API FLAG_Error FLAG_Gbmv(FLAG_Trans trans, FLAG_Obj alpha, FLAG_Obj A, FLAG_Obj x,
                              FLAG_Obj beta, FLAG_Obj y);

/* As FLAG_Norm1. */
FLAG_API FLAG_Error FLAG_Band_norm1(FLAG_Obj A, FLAG_Obj norm);

#endif
