/* Plane rotations between each of n rows and each of k others, within a call that has checked its
   operands. The n x 2k G holds them. Neither n nor k is 0. */
#ifndef FLAG_GIVENS_H
#define FLAG_GIVENS_H

#include "core/call.h"

/* The upper triangle of the n x n R := that of the QR of [R; op(X)], with no negative pivot. */
void flag_givens_rows(flag_call *call, FLAG_Obj R, FLAG_Trans trans, FLAG_Obj X, FLAG_Obj G);

/* C = [P; S] := [0; S'], from the last row of P up, where S and S' are k x k upper triangles. */
void flag_givens_columns(flag_call *call, FLAG_Obj C, FLAG_Obj G);

enum {
    GIVENS_UPWARD = 1,    /* G comes from flag_givens_columns */
    GIVENS_CONJUGATE = 2, /* as the transpose of Q needs */
    GIVENS_TRIANGLE = 4   /* upward, with V = 0 at first: A is upper triangular, and stays so */
};

/* Applies G to the n rows of A and the k of V. */
void flag_givens_apply(flag_call *call, unsigned how, FLAG_Obj G, FLAG_Obj A, FLAG_Obj V);

#endif
