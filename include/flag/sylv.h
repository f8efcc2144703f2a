/* The triangular Sylvester and Lyapunov equations. X overwrites C, which lies apart from the rest.

   A and B are upper triangular, and nothing below their diagonals is read. So the 2 x 2 blocks of a
   real Schur form do not count: a matrix with complex eigenvalues needs its complex Schur form.

   `isgn` is a scalar with the value 1 or -1. `scale` is 1 x 1, of C's type or its real type. It
   becomes 1, or a smaller power of two if X or a sum on the way to it would otherwise overflow.

   The failure is FLAG_ERROR_SINGULAR, after which C and `scale` are undefined. FLAG_Status_index
   then gives an i for which some op(A)(i, i) + isgn op(B)(j, j) is at most epsilon times the
   largest element of A and B. It gives 0 for a NaN or an infinity, or if no scale is small enough.

   Each call takes a batch, as batch.h says, and C keeps the members' status. */
#ifndef FLAG_SYLV_H
#define FLAG_SYLV_H

#include "types.h"

/* op(A) X + isgn X op(B) = scale C, for an m x m A and an n x n B, as LAPACK's trsyl. */
FLAG_API FLAG_Error FLAG_Sylv(FLAG_Trans transa, FLAG_Trans transb, FLAG_Obj isgn, FLAG_Obj A,
                              FLAG_Obj B, FLAG_Obj C, FLAG_Obj scale);

/* op(A) X + X op(A)^H = isgn scale C, where C and X are Hermitian. Only the upper triangle of C is
   touched, and its diagonal is taken to be real. */
FLAG_API FLAG_Error FLAG_Lyap(FLAG_Trans trans, FLAG_Obj isgn, FLAG_Obj A, FLAG_Obj C,
                              FLAG_Obj scale);

#endif
