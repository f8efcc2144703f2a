/* The usual ways of the solve in one call, for all members of a chunk at once. */
#ifndef FLAG_ALGORITHMS_SOLVE_TOGETHER_H
#define FLAG_ALGORITHMS_SOLVE_TOGETHER_H

#include "members.h"

/* Which way a member has yet to go. */
typedef enum flag_way { WAY_ANY, WAY_ALONE, WAY_NONE } flag_way;

/* For the chunk's operands. Writes X and notes the outcome of each member that it
   settles. Gives the way of each for flag_heap_release, or NULL if none is left or the call fails.
 */
typedef uint8_t *flag_joint_solver(flag_chunk *chunk, const flag_request *request,
                                   flag_outcomes *all);

/* By Cholesky, LU or LDL, as square.c does; and by QR, for a dense A */
flag_joint_solver flag_solve_together, flag_fit_together;

#endif
