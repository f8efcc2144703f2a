/* Solving a long, narrow band system in many parts at once. */
#ifndef FLAG_BAND_SOLVE_H
#define FLAG_BAND_SOLVE_H

#include "types.h"

/* X := inv(op(A)) B for a square band A, by the fastest way for its shape. A and B stay as they
   are, unless X is B. Fails with FLAG_ERROR_SINGULAR. */
FLAG_API FLAG_Error FLAG_Band_solve(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X);

/* The same, always in parts. */
FLAG_API FLAG_Error FLAG_Band_solve_partitioned(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj B,
                                                FLAG_Obj X);

#endif
