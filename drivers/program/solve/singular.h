/* Whether a square system that is singular to working precision has a solution. */
#ifndef DRIVERS_SOLVE_SINGULAR_H
#define DRIVERS_SOLVE_SINGULAR_H

#include <flag.h>

/* A residual of this much of its right-hand side is that of no solution, however large x is. */
#define GROSS_RESIDUAL 1e-3

/* For a computed solution X with the residuals R: whether A is singular but for rounding, and some
   column of B lies outside its range. It takes a few more solves, with a copy of A. */
bool has_no_solution(FLAG_Obj A, FLAG_Obj B, FLAG_Obj X, FLAG_Obj R);

#endif
