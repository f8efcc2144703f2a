/* The reduction to upper Hessenberg form, by Householder reflectors that are stored as in LAPACK.

   It has no numerical failure. A NaN or an infinity spreads, and so may an overflow if the norm of
   A is above a quarter of the largest number. Each call takes a batch, as batch.h says. */
#ifndef FLAG_HESS_H
#define FLAG_HESS_H

#include "types.h"

/* A = Q H Q^H for a matrix A of order n, as gehrd with ilo = 1 and ihi = n. H overwrites the upper
   triangle and the subdiagonal, which is real. t is a column of A's type with max(n - 1, 0)
   elements. Q = H0 H1 ..., and Hj = I - t[j] v v^H, where v is 1 at row j + 1, zero above, and
   column j of A below. */
FLAG_API FLAG_Error FLAG_Hess(FLAG_Obj A, FLAG_Obj t);

/* B := op(Q) B or B op(Q), as unmhr; Q := its first columns, as unghr. See reduced_q.h. */
FLAG_API FLAG_Error FLAG_Hess_apply_Q(FLAG_Side side, FLAG_Trans trans, FLAG_Obj A, FLAG_Obj t,
                                      FLAG_Obj B);
FLAG_API FLAG_Error FLAG_Hess_form_Q(FLAG_Obj A, FLAG_Obj t, FLAG_Obj Q);

/* ---- The variants. Each returns FLAG_Status().

   A is m x n with m >= n. They reduce the square of its last n rows, and multiply the rows above
   that by Q. They take a step for each element of t, which may be shorter than n - 1. After s steps
   the first s columns of A are final, and a call on the other columns goes on. ---- */

FLAG_API FLAG_Error FLAG_Hess_unb_var1(FLAG_Obj A, FLAG_Obj t);
FLAG_API FLAG_Error FLAG_Hess_blk_var1(FLAG_Obj A, FLAG_Obj t, FLAG_Dim nb);

/* ---- Steps for variants ---- */

/* A, if the operands suit those variants. Otherwise the call fails, so a variant that starts with
   it writes nothing. */
FLAG_API FLAG_Obj FLAG_Matching_hess(FLAG_Obj A, FLAG_Obj t);

/* The b steps of t on a square A, like lahr2: they finish its first b columns and leave the others
   as they are. W := [U Y V], each with the rows of A and b columns. V has the whole vectors of the
   reflectors, their product is I - U V^H, and Y is the given A times U. */
FLAG_API FLAG_Error FLAG_Hess_panel(FLAG_Obj A, FLAG_Obj t, FLAG_Obj W);

#endif
