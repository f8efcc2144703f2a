/* Running the steps of backend/accuracy.h on the members of a call. */
#ifndef FLAG_ALGORITHMS_STEP_H
#define FLAG_ALGORITHMS_STEP_H

#include "backend/accuracy.h"
#include "core/call.h"

void flag_queue_step(flag_call *call, flag_accuracy_op op);

/* The same, and whether a member may have signalled. Unless it `waits` to find out, any may. False
   if the call fails. */
bool flag_step_signals(flag_call *call, flag_accuracy_op op, bool waits);

/* Workspace with an array of `jobs` states for each member. Their size is a multiple of 8. */
FLAG_Obj flag_state_workspace(flag_call *call, size_t size, FLAG_Dim jobs);

/* ---- A step reaches the backend's memory alone, so a view of host memory needs a copy. ---- */

enum { MOST_COPIES = 4 };

/* Starts as zeros. */
typedef struct flag_copies {
    int count;
    FLAG_Obj objects[MOST_COPIES];
    flag_view homes[MOST_COPIES]; /* of results */
} flag_copies;

/* v, or such a copy of it. */
flag_view flag_reach_input(flag_call *call, flag_copies *copies, flag_view v);
flag_view flag_reach_result(flag_call *call, flag_copies *copies, flag_view v);

/* Sends the results home. */
void flag_copies_end(flag_call *call, flag_copies *copies);

#endif
