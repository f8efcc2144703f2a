/* The factors of a sparse square matrix B of doubles, as inv(B) = G inv(I + T) S. T is strictly
   lower triangular, and S and G have one element for each row and column of B. */
#ifndef FLAG_ALGORITHMS_SPARSE_LU_H
#define FLAG_ALGORITHMS_SPARSE_LU_H

#include "core/call.h"

typedef struct flag_sparse_lu {
    FLAG_Obj S, T, G;
    double norm, rcond; /* of B, in the 1-norm */
    double nonzeros;    /* of the factors */
    double cost;        /* of making them, in flops */
} flag_sparse_lu;

/* Makes no factors, and gives an rcond of 0, if B is singular or holds a NaN or an infinity. */
flag_sparse_lu flag_sparse_lu_of(flag_call *call, FLAG_Obj B);
void flag_sparse_lu_free(flag_sparse_lu *f);

/* W := inv(op(B)) W. `room` has as many columns, and twice the rows. */
void flag_sparse_lu_solve(const flag_sparse_lu *f, FLAG_Trans trans, FLAG_Obj W, FLAG_Obj room);

#endif
