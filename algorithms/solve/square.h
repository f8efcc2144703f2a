/* The solve of a square system by Cholesky or LU, checked by its residual. */
#ifndef FLAG_ALGORITHMS_SQUARE_H
#define FLAG_ALGORITHMS_SQUARE_H

#include "core/call.h"
#include "report.h"

/* Whether the choice of the factorization is left to the library. */
static inline bool flag_is_open(FLAG_Method method)
{
    return method == FLAG_METHOD_AUTO || method == FLAG_METHOD_BAND;
}

/* The rcond below which A counts as singular to working precision. Rounding leaves that of a
   singular matrix below about n epsilon. Most large matrices in single precision are below that. */
double flag_least_rcond(FLAG_Obj A);

static inline void flag_refuse_overflow(flag_call *call)
{
    flag_call_fail(call, FLAG_ERROR_SINGULAR, "the solution overflows");
}

/* X := inv(A) B as by FLAG_Solve, for checked operands and an X apart from B. `norm` is the 1-norm
   of A. Returns false, and leaves no failure, if the growth
   of LU is beyond repair. */
bool flag_solve_square(flag_call *call, FLAG_Method method, FLAG_Refinement refinement, FLAG_Obj A,
                       double norm, FLAG_Obj B, FLAG_Obj X, flag_findings *found);

#endif
