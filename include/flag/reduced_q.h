/* Applying and forming the orthogonal factors of the reductions. */
#ifndef FLAG_REDUCED_Q_H
#define FLAG_REDUCED_Q_H

#include "types.h"

FLAG_API FLAG_Error FLAG_Tridiag_apply_Q(FLAG_Side side, FLAG_Uplo uplo, FLAG_Trans trans,
                                         FLAG_Obj A, FLAG_Obj t, FLAG_Obj B);
FLAG_API FLAG_Error FLAG_Tridiag_form_Q(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj t, FLAG_Obj Q);

FLAG_API FLAG_Error FLAG_Bidiag_apply_U(FLAG_Side side, FLAG_Trans trans, FLAG_Obj A, FLAG_Obj tu,
                                        FLAG_Obj B);
FLAG_API FLAG_Error FLAG_Bidiag_apply_V(FLAG_Side side, FLAG_Trans trans, FLAG_Obj A, FLAG_Obj tv,
                                        FLAG_Obj B);
FLAG_API FLAG_Error FLAG_Bidiag_form_U(FLAG_Obj A, FLAG_Obj tu, FLAG_Obj U);
FLAG_API FLAG_Error FLAG_Bidiag_form_V(FLAG_Obj A, FLAG_Obj tv, FLAG_Obj V);

FLAG_API FLAG_Error FLAG_Hermitian_to_band_apply_Q(FLAG_Side side, FLAG_Uplo uplo, FLAG_Trans trans,
                                                   FLAG_Obj A, FLAG_Dim k, FLAG_Obj t, FLAG_Obj B);
FLAG_API FLAG_Error FLAG_Hermitian_to_band_form_Q(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Dim k,
                                                  FLAG_Obj t, FLAG_Obj Q);

/* The U of that reduction is a Q of qr.h. */
FLAG_API FLAG_Error FLAG_General_to_band_apply_V(FLAG_Side side, FLAG_Trans trans, FLAG_Obj A,
                                                 FLAG_Dim k, FLAG_Obj tv, FLAG_Obj B);
FLAG_API FLAG_Error FLAG_General_to_band_form_V(FLAG_Obj A, FLAG_Dim k, FLAG_Obj tv, FLAG_Obj V);

/* B := op(Q) B or B op(Q), for the reflectors H of chase.h, of a band with k diagonals. */
FLAG_API FLAG_Error FLAG_Chase_apply_Q(FLAG_Side side, FLAG_Trans trans, FLAG_Obj H, FLAG_Dim k,
                                       FLAG_Obj B);
FLAG_API FLAG_Error FLAG_Chase_form_Q(FLAG_Obj H, FLAG_Dim k, FLAG_Obj Q);

#endif
