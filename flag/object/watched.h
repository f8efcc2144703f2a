/* Workspace whose members keep a status, for an algorithm that factors copies. */
#ifndef FLAG_INTERNAL_WATCHED_H
#define FLAG_INTERNAL_WATCHED_H

#include "core/call.h"

/* Gives a status to a new workspace W for the call's members. It is undefined until it is cleared.
 */
void flag_watch_workspace(flag_call *call, FLAG_Obj W);

/* The failures of `count` members as a matrix, which can be moved. */
static inline flag_view flag_failures_view(flag_failure *failures, FLAG_Dim count)
{
    return flag_dense(failures, FLAG_INT, sizeof *failures / sizeof(int32_t), count);
}

#endif
