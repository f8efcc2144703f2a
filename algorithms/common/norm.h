/* 1-norms of the matrices for which a square A stands, with workspace for a strip of columns alone.
   Each is NaN if the matrix holds one. */
#ifndef FLAG_ALGORITHMS_NORM_H
#define FLAG_ALGORITHMS_NORM_H

#include "object/band.h"

/* ---- Queued, for a matrix or a batch. The result is 1 x 1, of A's real type. ---- */

/* Of op(A), which may be a band. */
void flag_find_general_norm(flag_call *call, FLAG_Trans trans, FLAG_Obj A, FLAG_Obj norm);

/* Of op of the `uplo` triangle. */
void flag_find_triangular_norm(flag_call *call, FLAG_Uplo uplo, FLAG_Trans trans, FLAG_Diag diag,
                               FLAG_Obj A, FLAG_Obj norm);

/* Of the matrix A = A' that is stored in the `uplo` triangle. A' is A^H for FLAG_CONJUGATE, and
   otherwise A^T. */
void flag_find_symmetric_norm(flag_call *call, FLAG_Uplo uplo, FLAG_Conj conj, FLAG_Obj A,
                              FLAG_Obj norm);

/* Of A - A'; and whichever norm of A - A^H is the quickest. With A^H, A may be a band. */
void flag_find_skew_norm(flag_call *call, FLAG_Conj conj, FLAG_Obj A, FLAG_Obj norm);
void flag_find_any_skew(flag_call *call, FLAG_Obj A, FLAG_Obj skew);

/* The part of its norm by which a matrix that is Hermitian but for rounding may miss its adjoint.
 */
double flag_skew_of_rounding(FLAG_Datatype type);

/* ---- For one matrix. Each waits, and a number is NaN if the call fails. ---- */

double flag_general_norm(flag_call *call, FLAG_Trans trans, FLAG_Obj A);

/* Whether A equals A^H. It may be a band. */
bool flag_is_hermitian(flag_call *call, FLAG_Obj A);

/* Fails the call unless A, whose norm is given, is Hermitian but for rounding. It may be a band. */
bool flag_check_hermitian(flag_call *call, FLAG_Obj A, double norm);

/* The same for a dense A that may also be symmetric. Gives FLAG_CONJUGATE if it is Hermitian. */
FLAG_Conj flag_check_symmetry(flag_call *call, FLAG_Obj A, double norm);

/* Not a 1-norm, but the largest magnitude. */
double flag_largest_in_band(flag_call *call, flag_band a);

/* The narrowest band that holds a dense A, as a view. */
FLAG_Obj flag_narrowest_band(flag_call *call, FLAG_Obj A);

#endif
