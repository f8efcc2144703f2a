/* Refinement to double precision with low-precision factors. */
#ifndef FLAG_ALGORITHMS_GCR_H
#define FLAG_ALGORITHMS_GCR_H

#include "low_precision.h"

/* The most of any column: the corrections after its first solve, and its backward error. */
typedef struct flag_effort {
    int steps;
    double error;
} flag_effort;

/* X := inv(A) B, for an X in the backend's memory, which may be B. Returns false, and leaves X
   undefined, if a column stalls, is not finite, or grows as if A were singular. */
bool flag_gcr(flag_call *call, flag_low_precision *low, FLAG_Obj B, FLAG_Obj X,
              flag_effort *effort);

#endif
