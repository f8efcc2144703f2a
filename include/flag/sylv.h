/* The triangular Sylvester and Lyapunov equations. X overwrites C, which lies apart from the rest.

   A and B are upper triangular, and nothing below their diagonals is read. So the 2 x 2 blocks of a
   real Schur form do not count: a matrix with complex eigenvalues needs its complex Schur form.

   `isgn` is a scalar with the value 1 or -1. `scale` is 1 x 1, of C's type or its real type. It
   becomes 1, or a smaller power of two if X or a sum on the way to it would otherwise overflow.

   The failure is FLAG_ERROR_SINGULAR, after which C and `scale` are undefined. FLAG_Status_index
   then gives an i for which some op(A)(i, i) + isgn op(B)(j, j) is at most epsilon times the
   largest element of A and B. It gives 0 for a NaN or an infinity, if no scale is small enough, or
   if an `isgn` in an object, which only the device sees, has another value.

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

/* ---- The variants, which do not scale: an overflow is a failure. Variant 1 is left-looking and 2
   is right-looking. Each returns FLAG_Status(). ---- */

/* op(A) X + isgn X B = C, by columns. */
FLAG_API FLAG_Error FLAG_Sylv_unb_var1(FLAG_Trans transa, FLAG_Obj isgn, FLAG_Obj A, FLAG_Obj B,
                                       FLAG_Obj C);
FLAG_API FLAG_Error FLAG_Sylv_blk_var1(FLAG_Trans transa, FLAG_Obj isgn, FLAG_Obj A, FLAG_Obj B,
                                       FLAG_Obj C, FLAG_Dim nb);

/* A X + isgn X op(B) = C, by rows. With both triangles transposed, either variant solves
   B Y + isgn Y A = isgn C^T on FLAG_Obj_transposed(C), and X is Y^T. */
FLAG_API FLAG_Error FLAG_Sylv_unb_var2(FLAG_Trans transb, FLAG_Obj isgn, FLAG_Obj A, FLAG_Obj B,
                                       FLAG_Obj C);
FLAG_API FLAG_Error FLAG_Sylv_blk_var2(FLAG_Trans transb, FLAG_Obj isgn, FLAG_Obj A, FLAG_Obj B,
                                       FLAG_Obj C, FLAG_Dim nb);

/* A X + X A^H = C */
FLAG_API FLAG_Error FLAG_Lyap_unb_var1(FLAG_Obj A, FLAG_Obj C);
FLAG_API FLAG_Error FLAG_Lyap_unb_var2(FLAG_Obj A, FLAG_Obj C);
FLAG_API FLAG_Error FLAG_Lyap_blk_var1(FLAG_Obj A, FLAG_Obj C, FLAG_Dim nb);
FLAG_API FLAG_Error FLAG_Lyap_blk_var2(FLAG_Obj A, FLAG_Obj C, FLAG_Dim nb);

/* ---- Steps for variants ---- */

/* C, if A and B suit it. Otherwise the call fails, so a variant that starts with it writes nothing.
   For a Lyapunov equation, B is A. */
FLAG_API FLAG_Obj FLAG_Matching_triangles(FLAG_Obj A, FLAG_Obj B, FLAG_Obj C);

/* The equations of blocks, without a scale. They queue their work, on the device under every
   strategy, and leave a failure to FLAG_Status. Epsilon is relative to the blocks. */
FLAG_API FLAG_Error FLAG_Sylv_leaf(FLAG_Trans transa, FLAG_Trans transb, FLAG_Obj isgn, FLAG_Obj A,
                                   FLAG_Obj B, FLAG_Obj C);
FLAG_API FLAG_Error FLAG_Lyap_leaf(FLAG_Trans trans, FLAG_Obj isgn, FLAG_Obj A, FLAG_Obj C);

#endif
