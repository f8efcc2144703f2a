/* 1-norms of the matrices for which a square A stands, with workspace for a strip of columns alone.
   Each waits, and is NaN if the matrix holds one or the call fails. */
#ifndef FLAG_ALGORITHMS_NORM_H
#define FLAG_ALGORITHMS_NORM_H

#include "object/band.h"

/* Of op(A), which may be a band. */
double flag_general_norm(flag_call *call, FLAG_Trans trans, FLAG_Obj A);

/* Of op of the `uplo` triangle. */
double flag_triangular_norm(flag_call *call, FLAG_Uplo uplo, FLAG_Trans trans, FLAG_Diag diag,
                            FLAG_Obj A);

/* Of the Hermitian matrix that is stored in the `uplo` triangle. */
double flag_hermitian_norm(flag_call *call, FLAG_Uplo uplo, FLAG_Obj A);

/* Whether A equals A^H. It may be a band. */
bool flag_is_hermitian(flag_call *call, FLAG_Obj A);

/* Fails the call unless A, whose norm is given, is Hermitian but for rounding. It may be a band. */
bool flag_check_hermitian(flag_call *call, FLAG_Obj A, double norm);

/* Not a 1-norm, but the largest magnitude. */
double flag_largest_in_band(flag_call *call, flag_band a);

/* The narrowest band that holds a dense A, as a view. */
FLAG_Obj flag_narrowest_band(flag_call *call, FLAG_Obj A);

#endif
