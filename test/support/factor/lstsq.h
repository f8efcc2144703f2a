/* Least-squares problems, and their solutions in extended precision. */
#ifndef TEST_LSTSQ_H
#define TEST_LSTSQ_H

#include "support/operand.h"

typedef struct fit {
    operand *A, *B, *X, *residuals;
    FLAG_Dim rank;
} fit;

/* Places the operands in layouts chosen by chance, and names the case. */
fit pose_fit(FLAG_Datatype type, dense A, dense B);

FLAG_Error call_lstsq(fit *s, double tolerance);

/* Both, at the default tolerance. The call must succeed, find that rank, report the residuals of
   its X and leave all else as it was. X is then in its operand's `expected`. */
fit must_fit(FLAG_Datatype type, dense A, dense B, FLAG_Dim rank);

/* A random matrix of small integers, so that products are exact. Its rank is full, and it is well
   conditioned. */
dense integer_factor(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n);

/* The pseudoinverse of an A of full rank, times B. */
dense pseudo_solved(dense A, dense B);

/* Each column of X is within `error` times the norm of the expected one. */
void assert_solutions(dense X, dense expected, double error);

#endif
