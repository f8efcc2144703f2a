/* Two-sided reductions in one stage, by Householder reflectors that are stored as in LAPACK.
   reduced_q.h applies and forms their products.

   They have no numerical failure. A NaN or an infinity spreads, and so may an overflow if the norm
   of A is above a quarter of the largest number. Each call takes a batch, as batch.h says. */
#ifndef FLAG_REDUCE_H
#define FLAG_REDUCE_H

#include "types.h"

/* A = Q T Q^H for a Hermitian A of order n and a real tridiagonal T, as hetrd. Only the `uplo`
   triangle is touched, and T overwrites its first two diagonals. t is a column of A's type with
   max(n - 1, 0) elements, and Hj = I - t[j] v v^H.

   Lower: Q = H0 H1 ..., where v is 1 at row j + 1, zero above, and column j of A below.
   Upper: Q = ... H1 H0, where v is 1 at row j, zero below, and column j + 1 of A above. */
FLAG_API FLAG_Error FLAG_Tridiag(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj t);

/* d, e := the diagonals of that T: vectors of A's real type, with n and max(n - 1, 0) elements.
   This queues its work, like the BLAS. */
FLAG_API FLAG_Error FLAG_Tridiag_extract(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj d, FLAG_Obj e);

/* A = U B V^H for an m x n matrix A and a real bidiagonal B, as gebrd. B overwrites two diagonals
   of A. tu and tv are columns of A's type with k = min(m, n) elements.

   If m >= n, B is upper bidiagonal. U is stored as by FLAG_QR, and V^H as by FLAG_LQ in the columns
   from 1 on. The last element of tv is 0.
   If m < n, B is lower bidiagonal. V^H is stored as by FLAG_LQ, and U as by FLAG_QR in the rows
   from 1 on. The last element of tu is 0. */
FLAG_API FLAG_Error FLAG_Bidiag(FLAG_Obj A, FLAG_Obj tu, FLAG_Obj tv);

/* d, e := the diagonals of that B, with k and max(k - 1, 0) elements, likewise. */
FLAG_API FLAG_Error FLAG_Bidiag_extract(FLAG_Obj A, FLAG_Obj d, FLAG_Obj e);

/* ---- The variants, for the lower triangle and for m >= n. Each returns FLAG_Status().

   They take a step for each element of t, or of tu and tv, which may be shorter than above. After s
   steps the first s columns and rows of A are final, and a call on the rest goes on. ---- */

FLAG_API FLAG_Error FLAG_Tridiag_unb_var1(FLAG_Obj A, FLAG_Obj t);
FLAG_API FLAG_Error FLAG_Tridiag_blk_var1(FLAG_Obj A, FLAG_Obj t, FLAG_Dim nb);

FLAG_API FLAG_Error FLAG_Bidiag_unb_var1(FLAG_Obj A, FLAG_Obj tu, FLAG_Obj tv);
FLAG_API FLAG_Error FLAG_Bidiag_blk_var1(FLAG_Obj A, FLAG_Obj tu, FLAG_Obj tv, FLAG_Dim nb);

/* ---- Steps for variants ---- */

/* A, if the operands suit those variants. Otherwise the call fails, so a variant that starts with
   it writes nothing. */
FLAG_API FLAG_Obj FLAG_Matching_tridiag(FLAG_Obj A, FLAG_Obj t);
FLAG_API FLAG_Obj FLAG_Matching_bidiag(FLAG_Obj A, FLAG_Obj tu, FLAG_Obj tv);

/* The same steps, with one update of the rest of A at their end: latrd and labrd with the products
   that follow them. */
FLAG_API FLAG_Error FLAG_Tridiag_panel(FLAG_Obj A, FLAG_Obj t);
FLAG_API FLAG_Error FLAG_Bidiag_panel(FLAG_Obj A, FLAG_Obj tu, FLAG_Obj tv);

/* FLAG_Househ, and v := the whole vector of the reflector, with its leading 1. */
FLAG_API FLAG_Error FLAG_Househ_explicit(FLAG_Obj x, FLAG_Obj tau, FLAG_Obj v);

#endif
