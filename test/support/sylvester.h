/* Sylvester and Lyapunov equations as operands, and the test of their solutions. */
#ifndef TEST_SYLVESTER_H
#define TEST_SYLVESTER_H

#include "operand.h"

typedef struct equation {
    FLAG_Trans transa, transb;
    double isgn;
    operand *A, *B, *C, *scale; /* a Lyapunov equation has no B */
} equation;

/* An upper triangle with eigenvalues near `centre`, and NaN below it. */
dense triangle_near(FLAG_Dim n, double centre);

/* These place the operands in layouts that `where` picks. */
equation sylvester_of(FLAG_Datatype type, layout (*where)(void), double isgn, dense A, dense B,
                      dense C);
equation lyapunov_of(FLAG_Datatype type, layout (*where)(void), double isgn, dense A, dense C);

/* The same for well-conditioned ones, with the sign by chance. */
equation random_sylvester(FLAG_Datatype type, layout (*where)(void), FLAG_Dim m, FLAG_Dim n);
equation random_lyapunov(FLAG_Datatype type, layout (*where)(void), FLAG_Dim n);

FLAG_Error solve_equation(const equation *e);

/* Each element of the residual is small beside its terms, and nothing else has changed. Gives the
   scale, which starts as 1. */
double check_equation(const equation *e);

#endif
