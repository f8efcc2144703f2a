/* What gels shares with the routines for any rank. */
#ifndef LAPACK_GELS_H
#define LAPACK_GELS_H

#include <flag.h>

/* The largest magnitude, by way of a 1 x 1 `room` of A's real type. */
double largest_in(FLAG_Obj A, FLAG_Obj room);

/* As LAPACK does, it scales a matrix at an end of the range, and gives the factor. */
double bring_into_range(FLAG_Obj A, double largest);

FLAG_Obj top_of(FLAG_Obj B, FLAG_Dim rows);

/* A, t := the QR factors of A, or the LQ factors of a wide one, and the top of B := the solution
   for A or its adjoint. B has max(m, n) rows, and zeros below the right-hand sides. */
void factor_and_solve(FLAG_Obj A, FLAG_Obj t, bool is_adjoint, FLAG_Obj B);

#endif
