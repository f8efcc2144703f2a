/* From a band to a tridiagonal or bidiagonal matrix, by chasing bulges with Householder reflectors.
   A is an n x n band or dense matrix, of which the main diagonal and k >= 0 diagonals on one side
   are read. A band may have fewer. d has n elements and e has n - 1, of the real type of A. The
   work is O(n^2 k), and takes about 3 n k elements of memory.

   The reflectors go to an n x n matrix H. Column j holds those of sweep j, one below the other from
   row j + 1 on. Each has k rows, or the last one fewer, and keeps its tau in place of its first
   element, which is 1. Q is the product of all I - tau v v^H, column by column from the first, and
   in a column in any order; see FLAG_Chase_apply_Q. For k = 0 they are all zero. Only the part of H
   below the diagonal is touched. A is left as it is, unless the results overlap it, which they may.

   There is no numerical failure, and a NaN or an infinity spreads to the results. The 2-norm of A
   may be up to a sixteenth of the largest number. Each call queues its work, and takes a batch, as
   batch.h says. */
#ifndef FLAG_CHASE_H
#define FLAG_CHASE_H

#include "types.h"

/* A = Q T Q^H for a Hermitian A, as LAPACK's hetrd_hb2st. T is real, with the diagonals d and e.
   The imaginary parts on the diagonal of A count as zeros. H may be NULL. */
FLAG_API FLAG_Error FLAG_Band_tridiag(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Dim k, FLAG_Obj d,
                                      FLAG_Obj e, const FLAG_Obj *H);

/* A = U B V^H for an upper triangular A, where B is real and upper bidiagonal. The imaginary parts
   on the diagonal of A count as zeros. HU and HV get the reflectors of U and V. They are both NULL,
   or lie apart, or one is the transpose of the other. */
FLAG_API FLAG_Error FLAG_Band_bidiag(FLAG_Obj A, FLAG_Dim k, FLAG_Obj d, FLAG_Obj e,
                                     const FLAG_Obj *HU, const FLAG_Obj *HV);

#endif
