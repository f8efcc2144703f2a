/* Solving a band system in one call, and a long, narrow one by the partitioned solver. */
#ifndef FLAG_BAND_SOLVE_H
#define FLAG_BAND_SOLVE_H

#include "types.h"

/* X := inv(op(A)) B for a square band A: by the partitioned solver if it is long and narrow and on
   a GPU, and otherwise by FLAG_Band_LU on a copy. A and B stay as they are, unless X is B. Fails
   with FLAG_ERROR_SINGULAR, as the way that it takes does, and then leaves no solution in X. The
   index is 0 if only X shows a NaN or an infinity. After large growth in LU it goes on as
   FLAG_Solve does, with its outcomes. In asynchronous mode it cannot, and fails with the index 0 if
   an element of U exceeds 1024 times the 1-norm of A.

   In a batch X keeps the members' status, and growth fails as in asynchronous mode. Members with
   kl and ku up to 1 are solved as by FLAG_Tridiagonal_solve. */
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

/* X := inv(T) B, where T has the vector d on its diagonal, dl below it and du above. Those two have
   n - 1 elements as for LAPACK's gtsv, or n as for cuSPARSE's gtsv2, where the first of dl and the
   last of du are not read. Any operand may be a batch, and X then keeps the members' status. Only X
   is written. It may be B, but must not overlap a diagonal.

   The method is LU with partial pivoting. On a GPU, beyond order 20, it is that of the partitioned
   solver, in the precision of the type. Fails with FLAG_ERROR_SINGULAR: under LU at the first pivot
   that is zero or NaN, and otherwise with the index 0, if a pivot or an equation is zero, or an
   element of T or X is not finite. */
FLAG_API FLAG_Error FLAG_Tridiagonal_solve(FLAG_Obj dl, FLAG_Obj d, FLAG_Obj du, FLAG_Obj B,
                                           FLAG_Obj X);

#endif
