/* Band matrices. A band is a FLAG_Obj whose elements (i, j) count where -ku <= i - j <= kl, and are
   zero elsewhere. It is partitioned like any object, and a block that lies within its storage is an
   ordinary view. A call for dense matrices refuses any other block, and the band itself, with
   FLAG_ERROR_SHAPE. A result must not overlap a band that the call reads.

   These calls of blas.h and utility.h take bands too, and touch nothing beyond them: FLAG_Set,
   FLAG_Set_to_identity, FLAG_Shift_diag, FLAG_Trace, FLAG_Scal and FLAG_Inv_scal with their c
   forms, FLAG_Apply_diag_matrix, FLAG_Apply_inv_diag_matrix, FLAG_Axpy and FLAG_Axpyt. In the last
   two either matrix may be dense, but op(A) must be no wider than B on either side. */
#ifndef FLAG_BAND_H
#define FLAG_BAND_H

#include "types.h"

/* Makes an m x n band of zeros, of a floating type, in LAPACK's band storage. Widths beyond m - 1
   and n - 1 are cut to those. Beyond the band it has room for the kl diagonals of fill of LU and
   QR, and for the corners of blocks. FLAG_Block_size keeps a loop's blocks within that room. Fails
   as FLAG_Obj_create does. */
FLAG_API FLAG_Error FLAG_Obj_create_band(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim kl,
                                         FLAG_Dim ku, FLAG_Obj *A);

/* A batch of `count` such bands; see batch.h. The calls for bands take batches as those for dense
   matrices do, but for FLAG_Copy_entries_to_band. solve.h has their condition estimates. */
FLAG_API FLAG_Error FLAG_Obj_create_band_batch(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n,
                                               FLAG_Dim kl, FLAG_Dim ku, FLAG_Dim count,
                                               FLAG_Obj *A);

/* The same in the caller's memory, which must be the backend's: the GPU's on a GPU. Element (i, j)
   of member k is buffer[(ku + i - j) * rs + j * cs + k * ms], so LAPACK's band storage has rs = 1
   and cs = ld. The arrays of kl + ku + 1 rows may lie as FLAG_Obj_attach_batch allows, but not by
   rows. Nothing else is stored: for LU or QR, attach the array of gbtrf with the widths kl and kl +
   ku, and factor FLAG_Obj_as_band(*A, kl, ku). */
FLAG_API FLAG_Error FLAG_Obj_attach_band_batch(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n,
                                               FLAG_Dim kl, FLAG_Dim ku, FLAG_Dim count,
                                               void *buffer, FLAG_Dim rs, FLAG_Dim cs, FLAG_Dim ms,
                                               FLAG_Obj *A);

/* A view of A as a band of these widths. Of a dense A that gives a band in full storage. */
FLAG_API FLAG_Obj FLAG_Obj_as_band(FLAG_Obj A, FLAG_Dim kl, FLAG_Dim ku);

FLAG_API bool FLAG_Obj_is_band(FLAG_Obj A);

/* kl and ku, counted from the view's own diagonal. A dense matrix has m - 1 and n - 1. */
FLAG_API FLAG_Dim FLAG_Obj_lower_width(FLAG_Obj A);
FLAG_API FLAG_Dim FLAG_Obj_upper_width(FLAG_Obj A);

/* Diagonals -ku to kl of A := buffer, and the reverse, where A(i, j) is buffer[ku + i - j + j * ld]
   as in LAPACK. Nothing else is touched on either side. The diagonals may be a part of the band, or
   take in the fill: the array of gbtrf has the widths kl and kl + ku. The arrays of a batch
   are ld * n elements apart. */
FLAG_API FLAG_Error FLAG_Copy_buffer_to_band(FLAG_Dim kl, FLAG_Dim ku, const void *buffer,
                                             FLAG_Dim ld, FLAG_Obj A);
FLAG_API FLAG_Error FLAG_Copy_band_to_buffer(FLAG_Obj A, FLAG_Dim kl, FLAG_Dim ku, void *buffer,
                                             FLAG_Dim ld);

/* A := the sum of `count` entries in host arrays: values[k], of A's type, at (rows[k], columns[k]),
   counted from 0. An entry outside the band fails with FLAG_ERROR_ARGUMENT, and leaves A alone. */
FLAG_API FLAG_Error FLAG_Copy_entries_to_band(FLAG_Dim count, const FLAG_Dim *rows,
                                              const FLAG_Dim *columns, const void *values,
                                              FLAG_Obj A);

/* Zeros what is stored beyond the band on one side. A variant starts with this. */
FLAG_API FLAG_Error FLAG_Band_clear_beyond(FLAG_Uplo side, FLAG_Obj A);

/* B := A within the band of B, and zeros in what B stores beyond. Either may be dense. */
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
