/* Tridiagonal systems that are given by their diagonals. */
#ifndef FLAG_TRIDIAGONAL_H
#define FLAG_TRIDIAGONAL_H

#include "core/call.h"

/* Columns of n - 1, n and n - 1 elements. The outer ones may be empty instead, for zeros. */
typedef struct flag_tridiagonal {
    flag_view lower, main, upper;
} flag_tridiagonal;

/* Queues X := inv(t) B, after which X holds the status of each member. */
FLAG_Error flag_solve_tridiagonal(flag_call *call, flag_tridiagonal t, FLAG_Obj B, FLAG_Obj X);

#endif
