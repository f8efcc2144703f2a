/* Solving a band system in one call, and a long, narrow one by the partitioned solver. */
#ifndef FLAG_BAND_SOLVE_H
#define FLAG_BAND_SOLVE_H

#include "types.h"

/* X := inv(op(A)) B for a square band A: by the partitioned solver if it is long and narrow and on
   a GPU, and otherwise by FLAG_Band_LU on a copy. A and B stay as they are, unless X is B. Fails
   with FLAG_ERROR_SINGULAR, as the way that it takes does, and then leaves no solution in X. The
   index is 0 if only X shows a NaN or an infinity. After large growth in LU it goes on as
   FLAG_Solve does, with its outcomes. In asynchronous mode it cannot, and fails with the index 0 if
   an element of U exceeds 1024 times the 1-norm of A. */
FLAG_API FLAG_Error FLAG_Band_solve(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X);

/* The same, always partitioned. kl + ku may be up to 64, or 32 for a complex type; a wider band
   fails with FLAG_ERROR_SHAPE.

   The equations are scaled to one size and reduced by reflectors, so the solve is backward stable
   for every A. Unlike LU, it loses accuracy in X if the columns differ in size by many orders.

   FLAG_ERROR_SINGULAR comes with the index of the first equation that is zero or not finite, or
   else with that of an unknown whose pivot is zero, such as one with a column of zeros, or else
   with 0 if X is not finite. Rounding can hide any other dependence, which FLAG_Solve finds. */
FLAG_API FLAG_Error FLAG_Band_solve_partitioned(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj B,
                                                FLAG_Obj X);

#endif
