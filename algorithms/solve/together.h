/* The usual way of a square system, for all members of a chunk at once: what square.c does before
   it has to choose. */
#ifndef FLAG_ALGORITHMS_TOGETHER_H
#define FLAG_ALGORITHMS_TOGETHER_H

#include "members.h"

/* Which way a member has yet to go. */
typedef enum flag_way { WAY_ANY, WAY_ALONE, WAY_NONE } flag_way;

/* For the chunk's operands, which are dense. Writes X and notes the outcome of each member that it
   settles. Gives the way of each for flag_heap_release, or NULL if none is left or the call fails.
 */
uint8_t *flag_solve_together(flag_chunk *chunk, const flag_request *request, flag_outcomes *all);

/* The elements of its workspace for each member. */
FLAG_Dim flag_workspace_together(const flag_request *request);

#endif
