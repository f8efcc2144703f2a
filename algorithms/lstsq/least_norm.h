/* The solution of least norm of A X = B, for an m x n A of rank m. */
#ifndef FLAG_ALGORITHMS_LEAST_NORM_H
#define FLAG_ALGORITHMS_LEAST_NORM_H

#include "core/call.h"

/* From the factors that FLAG_LQ left in A and t. */
void flag_solve_by_lq(FLAG_Obj A, FLAG_Obj t, FLAG_Obj B, FLAG_Obj X);

/* For the upper trapezoid of S, in which no column depends on much shorter ones. */
void flag_solve_staircase(flag_call *call, FLAG_Obj S, FLAG_Obj B, FLAG_Obj X);

/* For columns of any scales, each known to `accuracy` times its norm. Scaled to norm 1, they have
 * no singular value much below `least`. */
void flag_solve_graded(flag_call *call, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X, double accuracy,
                       double least);

#endif
