/* A dense nonlinear program of any size whose one optimum is known:

       minimize the sum of cosh(x[j]) + c[j] x[j]   where   A (x + x^3 / 10) = b   and   |x[j]|
   <= 1.

   A is random, with half as many rows as columns. b and c are made to fit a chosen solution, a
   fifth of which lies on the bounds, with multipliers so small that the Lagrangian is convex. */
#ifndef DRIVERS_NONLINEAR_H
#define DRIVERS_NONLINEAR_H

#include <flag.h>

typedef struct Nonlinear {
    unsigned n, m;
    double *A; /* by rows */
    double *b, *c, *lower, *upper, *solution;
    long evaluations; /* of the objective */
} Nonlinear;

Nonlinear nonlinear_create(FLAG_Dim n);
void nonlinear_free(Nonlinear *problem);

/* With the problem as their data. */
FLAG_NLP_function nonlinear_objective;
FLAG_NLP_vector_function nonlinear_equalities;

/* The largest distance from the solution, in units of 1e-6. A method that goes by the
   objective's value can resolve no more than a few of those. */
double nonlinear_residual(const Nonlinear *problem, const double *x);

#endif
