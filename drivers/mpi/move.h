/* Moving blocks between ranks. They pass through host memory, so MPI need not know of CUDA. */
#ifndef FLAG_MPI_MOVE_H
#define FLAG_MPI_MOVE_H

#include "matrix.h"

/* Element (i, j) of an object that only `rank` needs to have. */
typedef struct flag_spot {
    int rank;
    const FLAG_Obj *object;
    FLAG_Dim i, j;
} flag_spot;

/* Where element (i, j) of A lies. */
flag_spot flag_spot_of(const FLAG_Dist *A, FLAG_Dim i, FLAG_Dim j);

/* Host memory for a block of A, which the caller frees. NULL is recorded as an error. */
void *flag_block_buffer(flag_collective *call, const FLAG_Dist *A);

/* Copies m x n elements of A's type, a block at most. An error does not hold the message back. */
void flag_move(flag_collective *call, const FLAG_Dist *A, FLAG_Dim m, FLAG_Dim n, flag_spot from,
               flag_spot to, void *buffer);

#endif
