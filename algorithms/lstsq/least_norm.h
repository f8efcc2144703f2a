/* The solution of least norm of A X = B, for an m x n A of rank m. */
#ifndef FLAG_ALGORITHMS_LEAST_NORM_H
#define FLAG_ALGORITHMS_LEAST_NORM_H

#include "core/call.h"

/* Norms that lie within this factor are not worth scaling. */
#define FLAG_ALIKE 16.0

/* Each attempt clears columns that are so much larger than the one before did. */
#define FLAG_RETRY 16.0

/* From the factors that FLAG_LQ left in A and t. */
void flag_solve_by_lq(FLAG_Obj A, FLAG_Obj t, FLAG_Obj B, FLAG_Obj X);

/* For the upper trapezoid of S, whose columns are alike. It spoils S and B. */
void flag_solve_trapezoid(flag_call *call, FLAG_Obj S, FLAG_Obj B, FLAG_Obj X);

/* For a batch of upper trapezoids S, in which no column depends on much shorter ones. The rows of S
   and B from each member's rank on are zeros. */
void flag_solve_staircases(flag_call *call, FLAG_Obj S, FLAG_Obj rank, FLAG_Obj B, FLAG_Obj X);

/* For columns of any scales, each known to `accuracy` times its norm. Scaled to norm 1, they have
   no singular value much below `least`. It needs two copies of A, which go to host memory unless
   the device `has_room`. */
void flag_solve_graded(flag_call *call, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X, double accuracy,
                       double least, bool has_room);

#endif
