/* From a band to a tridiagonal or bidiagonal matrix, by chasing bulges. A is a band, or a dense
   matrix of which k diagonals beside the main one are read. It is left as it is.

   The reflectors go to an n x n matrix H. Column j holds those of sweep j, one below the other from
   row j + 1 on. Each has k rows, or the last one fewer, and keeps its tau in place of its first
   element, which is 1. Q is the product of all I - tau v v^H, column by column from the first, and
   in a column in any order. Only the part of H below the diagonal is touched. */
#ifndef FLAG_CHASE_H
#define FLAG_CHASE_H

#include "types.h"

/* A = Q T Q^H for a real T with the diagonals d and e. H may be NULL. */
FLAG_API FLAG_Error FLAG_Band_tridiag(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Dim k, FLAG_Obj d,
                                      FLAG_Obj e, const FLAG_Obj *H);

/* A = U B V^H for a square, upper triangular A with a real diagonal, and a real upper bidiagonal B.
   HU and HV are both NULL, or neither. */
FLAG_API FLAG_Error FLAG_Band_bidiag(FLAG_Obj A, FLAG_Dim k, FLAG_Obj d, FLAG_Obj e,
                                     const FLAG_Obj *HU, const FLAG_Obj *HV);

#endif
