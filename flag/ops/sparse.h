/* The operations that take a sparse matrix. */
#ifndef FLAG_OPS_SPARSE_H
#define FLAG_OPS_SPARSE_H

#include "object/sparse.h"

/* c := alpha op(a) b + beta c */
FLAG_Error flag_sparse_product(flag_call *call, FLAG_Trans trans, FLAG_Obj alpha,
                               flag_sparse_view a, flag_view b, FLAG_Obj beta, flag_view c);

/* B := A, where either is sparse or both are. */
FLAG_Error flag_sparse_copy(flag_call *call, FLAG_Obj A, FLAG_Obj B);

/* W := inv(op(I + T)) W, for a strictly lower T of doubles that was never changed, and workspace W.
   It is a step within the scope of an algorithm, under whose name it fails. */
void flag_sparse_solve(FLAG_Trans trans, FLAG_Obj T, FLAG_Obj W);

#endif
