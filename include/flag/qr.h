/* The QR factorization of an m x n matrix, with k = min(m, n), stored as in LAPACK. R overwrites
   the upper triangle of A. Q = H1 H2 ... Hk, where Hj = I - t[j] v v^H, and v is 1 at row j, zero
   above, and column j of A below. t is k x 1, of A's type. The diagonal of R is real.

   QR has no numerical failure. As in LAPACK, the norm of a column may be up to a quarter of the
   largest number; FLAG_Lstsq takes larger ones. A NaN or an infinity spreads to the later columns,
   and those before it are right.

   Each call takes a batch, as batch.h says. */
#ifndef FLAG_QR_H
#define FLAG_QR_H

#include "types.h"

/* A = Q R, by the fastest way for the shape. Each is as accurate as Householder's. */
FLAG_API FLAG_Error FLAG_QR(FLAG_Obj A, FLAG_Obj t);

/* B := op(Q) B on the left, or B op(Q) on the right, where Q is m x m. t may have fewer than k
   elements, and Q is then the product of that many. This queues its work, like the BLAS. */
FLAG_API FLAG_Error FLAG_QR_apply_Q(FLAG_Side side, FLAG_Trans trans, FLAG_Obj A, FLAG_Obj t,
                                    FLAG_Obj B);

/* X := the least-squares solution for B, from the factors of a matrix with m >= n. X may be the
   first rows of B. Fails with FLAG_ERROR_SINGULAR at a zero or NaN on the diagonal of R. It makes
   no other test of the rank, as FLAG_Lstsq does. */
FLAG_API FLAG_Error FLAG_QR_solve(FLAG_Obj A, FLAG_Obj t, FLAG_Obj B, FLAG_Obj X);

/* Q := the first columns of that product. Q has m rows and at most m columns, and may be A. */
FLAG_API FLAG_Error FLAG_QR_form_Q(FLAG_Obj A, FLAG_Obj t, FLAG_Obj Q);

/* ---- A = L Q, which is the same on rows. Q is n x n, and the storage is LAPACK's again. ---- */

FLAG_API FLAG_Error FLAG_LQ(FLAG_Obj A, FLAG_Obj t);
FLAG_API FLAG_Error FLAG_LQ_apply_Q(FLAG_Side side, FLAG_Trans trans, FLAG_Obj A, FLAG_Obj t,
                                    FLAG_Obj B);

/* Q := the first rows of that product. */
FLAG_API FLAG_Error FLAG_LQ_form_Q(FLAG_Obj A, FLAG_Obj t, FLAG_Obj Q);

/* ---- Step by step, a column at a time. On a GPU the next reflector is made on one stream while
   the other columns are updated on another, in blocks of FLAG_Set_thread_block's shape. ---- */

/* As many steps as t has elements, s <= k. Afterwards the first s columns and rows of A are final,
   and the rest is the partly reduced matrix: a call on that goes on. This queues its work. */
FLAG_API FLAG_Error FLAG_QR_steps(FLAG_Obj A, FLAG_Obj t);

/* Sees A and t as `steps` steps have left them. With j = steps - 1, the pivot is element (j, j) of
   A, and the reflector lies below it and in t[j]. Returns whether to go on. */
typedef bool FLAG_QR_watcher(FLAG_Obj A, FLAG_Obj t, FLAG_Dim steps, void *data);

/* The same steps, with a call of `watcher` after each. *steps, unless NULL, gets their number.
   The watcher may make any call. Only an error of the steps themselves is returned. */
FLAG_API FLAG_Error FLAG_QR_watch(FLAG_Obj A, FLAG_Obj t, FLAG_QR_watcher *watcher, void *data,
                                  FLAG_Dim *steps);

/* ---- The variants: 1 is left-looking and 2 is right-looking. Each returns FLAG_Status(). ---- */

FLAG_API FLAG_Error FLAG_QR_unb_var1(FLAG_Obj A, FLAG_Obj t);
FLAG_API FLAG_Error FLAG_QR_unb_var2(FLAG_Obj A, FLAG_Obj t);
FLAG_API FLAG_Error FLAG_QR_blk_var1(FLAG_Obj A, FLAG_Obj t, FLAG_Dim nb);
FLAG_API FLAG_Error FLAG_QR_blk_var2(FLAG_Obj A, FLAG_Obj t, FLAG_Dim nb);

/* All the steps of FLAG_QR_steps. */
FLAG_API FLAG_Error FLAG_QR_streams(FLAG_Obj A, FLAG_Obj t);

/* FLAG_QR_form_Q in place, nb reflectors at a time. t has at most k elements. */
FLAG_API FLAG_Error FLAG_QR_form_Q_blocked(FLAG_Obj A, FLAG_Obj t, FLAG_Dim nb);

/* The inverse of FLAG_QR_steps: A := the matrix before those steps. t is left undefined. */
FLAG_API FLAG_Error FLAG_QR_undo_steps(FLAG_Obj A, FLAG_Obj t);

/* ---- Steps for variants ---- */

/* FLAG_Matching_taus for a t that may be shorter than the diagonal of a dense A. */
FLAG_API FLAG_Obj FLAG_Matching_steps(FLAG_Obj A, FLAG_Obj t);

/* The reflector whose conjugate transpose takes a column x to a multiple of the first unit vector:
   QR of that column, on the device under every strategy. tau is 1 x 1. */
FLAG_API FLAG_Error FLAG_Househ(FLAG_Obj x, FLAG_Obj tau);

/* A panel by the context's strategy: by the right-looking unblocked variant under imp1, and
   otherwise by the leaf. */
FLAG_API FLAG_Error FLAG_QR_panel(FLAG_Obj A, FLAG_Obj t);

/* In one step: by the fused kernel under the device strategy, and otherwise on the CPU. */
FLAG_API FLAG_Error FLAG_QR_leaf(FLAG_Obj A, FLAG_Obj t);

#endif
