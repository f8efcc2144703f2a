/* The operands of one timed computation, as FLAG and its peers both see them. */
#ifndef DRIVERS_PROBLEM_H
#define DRIVERS_PROBLEM_H

#include <flag.h>

typedef struct Problem {
    FLAG_Obj input;   /* never changed by a run */
    FLAG_Obj A;       /* starts each run as a copy of the input, and ends as the result */
    FLAG_Obj p;       /* min(m, n) pivots, for an operation that has them */
    FLAG_Obj t;       /* min(m, n) scalars of reflectors, likewise */
    FLAG_Obj b;       /* a right-hand side of m rows, likewise; never changed by a run */
    FLAG_Obj x;       /* max(m, n) rows: starts each run with b, and ends with the solution */
    FLAG_Obj scratch; /* for the residual */
    FLAG_Uplo uplo;
    FLAG_Dim nb;
} Problem;

#endif
