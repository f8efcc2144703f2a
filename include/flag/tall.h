/* QR of tall, narrow matrices. The factors are stored as qr.h says, and are as accurate as
   Householder's. Both calls take any shape: a single column, or a matrix with fewer than two rows
   for each column, goes to the blocked variant. */
#ifndef FLAG_TALL_H
#define FLAG_TALL_H

#include "types.h"

/* By CholeskyQR2, in place: two Gram matrices and two triangular solves. A guard tests the second
   Gram matrix. If the columns are close to dependent, or their squares leave the range, Householder
   QR takes over. In asynchronous mode the device makes that choice, and nothing is read back. */
FLAG_API FLAG_Error FLAG_QR_cholqr(FLAG_Obj A, FLAG_Obj t);

/* By TSQR: Householder QR of each block of nb rows, and then of the stack of their triangles, in
   the same way. nb is raised to four rows for each column. The stacks take up to a third of A's
   size. */
FLAG_API FLAG_Error FLAG_QR_tsqr(FLAG_Obj A, FLAG_Obj t, FLAG_Dim nb);

#endif
