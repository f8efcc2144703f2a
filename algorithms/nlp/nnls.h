/* Least squares with non-negative unknowns. */
#ifndef FLAG_ALGORITHMS_NNLS_H
#define FLAG_ALGORITHMS_NNLS_H

#include "subset.h"

/* For a new subset whose b and columns have norms near 1, or 0. The search starts from the columns
   with a positive element in x, which then gets the solution. The subset is left solved for it. */
void flag_nonnegative(flag_subset *s, double *x);

/* The error that rounding gives a sum of `count` terms with a norm of 1. */
double flag_sum_noise(FLAG_Datatype type, FLAG_Dim count);

#endif
