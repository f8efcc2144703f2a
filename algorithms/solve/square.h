/* The solve of a square system by Cholesky, LU or LDL, checked by its residual. */
#ifndef FLAG_ALGORITHMS_SQUARE_H
#define FLAG_ALGORITHMS_SQUARE_H

#include "object/band.h"
#include "report.h"

/* Whether the choice of the factorization is left to the library. */
static inline bool flag_is_open(FLAG_Method method)
{
    return method == FLAG_METHOD_AUTO || method == FLAG_METHOD_BAND;
}

static inline bool flag_asks_for_qr(FLAG_Method method, FLAG_Obj A)
{
    return method == FLAG_METHOD_QR ||
           (flag_is_open(method) && FLAG_Obj_length(A) != FLAG_Obj_width(A));
}

/* The rcond below which A counts as singular to working precision. Rounding leaves that of a
   singular matrix below about n epsilon. Most large matrices in single precision are below that. */
double flag_least_rcond(FLAG_Obj A);

/* A power of two that takes an A and a B of these sizes away from an end of the range, or 1. */
double flag_safe_scale(FLAG_Datatype type, double a, double b);

/* Whether the factors of A have grown so much that their rcond, or their failure, means nothing. */
bool flag_is_spoiled_by_growth(FLAG_Obj A, double growth, double rcond);

/* The backward errors above which a solution is refined, and up to which it is then accepted. */
typedef struct flag_tolerances {
    double refined, accepted;
} flag_tolerances;

flag_tolerances flag_tolerances_for(flag_band a, FLAG_Refinement refinement);

static inline void flag_refuse_overflow(flag_call *call)
{
    flag_call_fail(call, FLAG_ERROR_SINGULAR, "the solution overflows");
}

/* X := inv(A) B as by FLAG_Solve, for checked operands and an X apart from B. `norm` is the 1-norm
   of A. Unless it `reports`, the rcond may be the true one in place of the estimate. Returns false,
   and leaves no failure, if the growth of the factors is beyond repair. */
bool flag_solve_square(flag_call *call, FLAG_Method method, FLAG_Refinement refinement, FLAG_Obj A,
                       double norm, FLAG_Obj B, FLAG_Obj X, bool reports, flag_findings *found);

#endif
