/* Iterative refinement in working precision, within the caller's scope. */
#ifndef FLAG_ALGORITHMS_REFINE_H
#define FLAG_ALGORITHMS_REFINE_H

#include "factor/system.h"

/* Of a column, or the most of any. The errors are NaN unless A, b, x and the residual are finite.
 */
typedef struct flag_accuracy {
    int steps;
    double error;  /* the backward error */
    double excess; /* the same without what underflow in x or in the residual explains */
} flag_accuracy;

/* Refines those columns of X whose backward error is above `tolerance`, as far as it can. */
flag_accuracy flag_refine(flag_call *call, const flag_system *M, FLAG_Obj B, FLAG_Obj X,
                          double tolerance);

#endif
