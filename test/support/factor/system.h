/* A system A X = B for the solves in one call, with its report. */
#ifndef TEST_SYSTEM_H
#define TEST_SYSTEM_H

#include "support/operand.h"

typedef struct problem {
    operand *A, *B, *X;
    FLAG_Report report;
} problem;

/* Each operand gets a layout by chance, and X starts as sevens. */
problem pose(FLAG_Datatype type, dense A, dense B);

double figure(const problem *s, FLAG_Figure which);

/* A positive definite matrix with both of its triangles. */
dense definite(FLAG_Dim n);

/* The largest |b - A x| / (|A| |x| + |b|) of any column, in the infinity norm and in long double.
   Fails the case if a residual is not finite. */
double backward_error(dense A, dense X, dense B);

/* The call failed with FLAG_ERROR_SINGULAR at that column, which is 0 for a number that is not
   finite. Clears the status. */
void assert_singular(FLAG_Error returned, FLAG_Dim column);

#endif
