/* QR of tall, narrow matrices. The factors are stored as qr.h says, and are as accurate as
   Householder's. The first two calls take any shape: a single column, or a matrix with fewer than
   two rows for each column, goes to the blocked variant. Each call takes a batch, as batch.h says.
 */
#ifndef FLAG_TALL_H
#define FLAG_TALL_H

#include "types.h"

/* By CholeskyQR2, in place: two Gram matrices and two triangular solves. A guard tests the second
   Gram matrix. If the columns are close to dependent, up to three more such passes follow. If those
   fail too, or the squares leave the range, Householder QR takes over. In asynchronous mode it does
   so without more passes, by the device's choice, and nothing is read back. The members
   of a batch get no more passes, and in asynchronous mode go to the blocked variant. */
FLAG_API FLAG_Error FLAG_QR_cholqr(FLAG_Obj A, FLAG_Obj t);

/* By TSQR: Householder QR of all blocks of nb rows, as a batch, and then of the stack of their
   triangles, in the same way. More than nb / 4 columns go in panels of that width. nb is raised to
   32, or to 4 n if that is less. The stacks take up to a third of a panel's size. */
FLAG_API FLAG_Error FLAG_QR_tsqr(FLAG_Obj A, FLAG_Obj t, FLAG_Dim nb);

/* ---- One level of TSQR, for an m x n A with m >= n. It is cut into c = max(m / mb, 1) blocks of
   mb >= n rows, of which the last also takes the rest. S is c n x n and t is c n x 1, with n rows
   for each block. The loops are variants, and return FLAG_Status(). They copy the blocks to a
   batch, FLAG_Batch_bytes() or four million elements at a time, whichever is less. As in any batch,
   the leaves run on the device under every strategy. If A is a batch, they copy one block of each
   member at a time. ---- */

/* Each block and its rows of t := its QR factors, by FLAG_QR_blk_var2 with nb. S := the stack of
   their triangles, which has the R of A. */
FLAG_API FLAG_Error FLAG_TSQR_factor_blocks(FLAG_Obj A, FLAG_Obj t, FLAG_Obj S, FLAG_Dim mb,
                                            FLAG_Dim nb);

/* Each block of those factors := the first n columns of its Q, times its rows of S. If S is the Q
   of the stack, that gives the Q of A. */
FLAG_API FLAG_Error FLAG_TSQR_apply_blocks(FLAG_Obj A, FLAG_Obj t, FLAG_Obj S, FLAG_Dim mb);

/* S, if the three have those shapes and lie apart. Otherwise it fails as FLAG_Matching_taus. */
FLAG_API FLAG_Obj FLAG_Matching_stack(FLAG_Obj A, FLAG_Obj t, FLAG_Obj S, FLAG_Dim mb);

/* ---- Householder reconstruction ---- */

/* A, t := the QR factors of an m x n A with m >= n, given the n x n upper triangle R that makes the
   columns of A inv(R) orthonormal; for a Q that is I. R must be well conditioned, with a real
   diagonal and zeros below it, and nothing tests that. This queues its work, like the BLAS. */
FLAG_API FLAG_Error FLAG_QR_reconstruct(FLAG_Obj A, FLAG_Obj t, FLAG_Obj R);

#endif
