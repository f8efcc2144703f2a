/* Applying and forming the unitary factors of the reductions, from the reflectors that those leave.
   The operands A, k and t, or H and k, are as the reduction had them.

   The calls that apply a factor Q give B := op(Q) B on the left, or B op(Q) on the right, and queue
   their work, like the BLAS. Those that form one give as many of its first columns as their last
   operand has, which may be A or a part of it. Each call takes a batch, as batch.h says. */
#ifndef FLAG_REDUCED_Q_H
#define FLAG_REDUCED_Q_H

#include "types.h"

/* ---- Of reduce.h, as LAPACK's unmtr, ungtr, unmbr and ungbr. For an m x n matrix A, U is m x m
   and V is n x n. It is V that these take and give, and not V^H. ---- */

FLAG_API FLAG_Error FLAG_Tridiag_apply_Q(FLAG_Side side, FLAG_Uplo uplo, FLAG_Trans trans,
                                         FLAG_Obj A, FLAG_Obj t, FLAG_Obj B);
FLAG_API FLAG_Error FLAG_Tridiag_form_Q(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj t, FLAG_Obj Q);

FLAG_API FLAG_Error FLAG_Bidiag_apply_U(FLAG_Side side, FLAG_Trans trans, FLAG_Obj A, FLAG_Obj tu,
                                        FLAG_Obj B);
FLAG_API FLAG_Error FLAG_Bidiag_apply_V(FLAG_Side side, FLAG_Trans trans, FLAG_Obj A, FLAG_Obj tv,
                                        FLAG_Obj B);
FLAG_API FLAG_Error FLAG_Bidiag_form_U(FLAG_Obj A, FLAG_Obj tu, FLAG_Obj U);
FLAG_API FLAG_Error FLAG_Bidiag_form_V(FLAG_Obj A, FLAG_Obj tv, FLAG_Obj V);

/* ---- Of to_band.h. The U of FLAG_General_to_band is a Q of qr.h. ---- */

FLAG_API FLAG_Error FLAG_Hermitian_to_band_apply_Q(FLAG_Side side, FLAG_Uplo uplo, FLAG_Trans trans,
                                                   FLAG_Obj A, FLAG_Dim k, FLAG_Obj t, FLAG_Obj B);
FLAG_API FLAG_Error FLAG_Hermitian_to_band_form_Q(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Dim k,
                                                  FLAG_Obj t, FLAG_Obj Q);

FLAG_API FLAG_Error FLAG_General_to_band_apply_V(FLAG_Side side, FLAG_Trans trans, FLAG_Obj A,
                                                 FLAG_Dim k, FLAG_Obj tv, FLAG_Obj B);
FLAG_API FLAG_Error FLAG_General_to_band_form_V(FLAG_Obj A, FLAG_Dim k, FLAG_Obj tv, FLAG_Obj V);

/* ---- Of chase.h. H lies apart from B and Q. A GPU is fastest for k = 32. ---- */

FLAG_API FLAG_Error FLAG_Chase_apply_Q(FLAG_Side side, FLAG_Trans trans, FLAG_Obj H, FLAG_Dim k,
                                       FLAG_Obj B);
FLAG_API FLAG_Error FLAG_Chase_form_Q(FLAG_Obj H, FLAG_Dim k, FLAG_Obj Q);

/* ---- The variants, nb reflectors or sweeps at a time. Each returns FLAG_Status(). ---- */

/* B := Q B, for the lower triangle. With k = 1 this is the Q of FLAG_Tridiag. */
FLAG_API FLAG_Error FLAG_Hermitian_to_band_apply_Q_blk_var1(FLAG_Obj A, FLAG_Dim k, FLAG_Obj t,
                                                            FLAG_Obj B, FLAG_Dim nb);

/* B := Q B; B := Q^H B; Q := its first columns. */
FLAG_API FLAG_Error FLAG_Chase_apply_Q_blk_var1(FLAG_Obj H, FLAG_Dim k, FLAG_Obj B, FLAG_Dim nb);
FLAG_API FLAG_Error FLAG_Chase_apply_QH_blk_var1(FLAG_Obj H, FLAG_Dim k, FLAG_Obj B, FLAG_Dim nb);
FLAG_API FLAG_Error FLAG_Chase_form_Q_blk_var1(FLAG_Obj H, FLAG_Dim k, FLAG_Obj Q, FLAG_Dim nb);

/* ---- Steps for variants ---- */

/* B := op(Q) B, for the product Q of some consecutive sweeps. H is their columns from the diagonal
   down, and B has the same rows. This queues its work. */
FLAG_API FLAG_Error FLAG_Chase_apply_sweeps(FLAG_Trans trans, FLAG_Obj H, FLAG_Dim k, FLAG_Obj B);

/* H, if it is square and k and B suit it. Otherwise the call fails, so a variant that starts with
   it writes nothing. */
FLAG_API FLAG_Obj FLAG_Matching_sweeps(FLAG_Obj H, FLAG_Dim k, FLAG_Obj B);

/* Likewise the part of A whose first t.length columns hold the reflectors, as a QR's would: its
   rows from k on. */
FLAG_API FLAG_Obj FLAG_Matching_reflectors(FLAG_Obj A, FLAG_Dim k, FLAG_Obj t, FLAG_Obj B);

#endif
