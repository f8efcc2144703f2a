/* Solves of narrow bands in one operation, which keeps no factors. */
#ifndef FLAG_NARROW_SOLVE_H
#define FLAG_NARROW_SOLVE_H

#include "object/band.h"

/* Columns of n - 1, n and n - 1 elements. The outer ones may be empty instead, for zeros. */
typedef struct flag_tridiagonal {
    flag_view lower, main, upper;
} flag_tridiagonal;

/* Queues X := inv(t) B, after which X holds the status of each member. */
FLAG_Error flag_solve_tridiagonal(flag_call *call, flag_tridiagonal t, FLAG_Obj B, FLAG_Obj X);

/* The same for bands, by LU, if the backend has that for them. Returns whether it has. A member
   fails if U exceeds its 1-norm `most_growth` times. A lone X then stays as it is. */
bool flag_solve_if_fused(flag_call *call, flag_band a, double most_growth, FLAG_Obj B, FLAG_Obj X);

#endif
