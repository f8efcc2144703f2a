/* Marking the stages of a long algorithm, for the trace and the context's watcher. */
#ifndef FLAG_INTERNAL_STAGE_H
#define FLAG_INTERNAL_STAGE_H

#include "core/call.h"

typedef struct flag_stage_options {
    FLAG_Stage_watcher *watcher;
    void *data;
    FLAG_Reduction reduction; /* 0 until it is set */
} flag_stage_options;

/* Begins a stage and returns true, unless the call has failed, or its scope has kept any error but
   a numerical failure in a batch. That error becomes the call's. */
bool flag_stage_begin(flag_call *call, const char *name);
void flag_stage_end(void);

/* Runs the statement that follows as a stage, which it must not leave by a jump. */
#define FLAG_STAGE(call, name)                                                                     \
    for (bool in_stage = flag_stage_begin(call, name); in_stage; flag_stage_end(), in_stage = false)

#endif
