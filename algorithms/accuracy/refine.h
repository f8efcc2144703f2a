/* Iterative refinement in working precision, within the caller's scope. */
#ifndef FLAG_ALGORITHMS_REFINE_H
#define FLAG_ALGORITHMS_REFINE_H

#include "factor/system.h"

/* The rows of a real column that gets the most of any column of X, as in a flag_accuracy. */
enum { REACHED_STEPS, REACHED_ERROR, REACHED_EXCESS, REACHED_FIGURES };

/* Refines those columns of X whose backward error is above `tolerance`, as far as it can. It ends
   early if it `waits`, with the same result. */
void flag_refine(flag_call *call, const flag_system *M, FLAG_Obj B, FLAG_Obj X, double tolerance,
                 FLAG_Obj reached, bool waits);

#endif
