/* The small operations of a loop wait in a list, which the backend runs in one launch. Any other
   work, and whatever settles the plan, sends the list first, so the order stays the program's. */
#ifndef FLAG_COLLECT_H
#define FLAG_COLLECT_H

#include "backend/list.h"
#include "core/call.h"

typedef struct flag_list {
    bool in_step; /* from a repartitioning to its end, a trip to the CPU, or a status call */
    int count;
    flag_op ops[MOST_LISTED];
    const char *call; /* of the last one */
    flag_range range;
} flag_list;

/* Whether the list takes the operation, whose operands must be ready for the device. */
bool flag_collect(const flag_call *call, const flag_op *op);

/* Queues the list on the context's stream. An error goes to the kept status. */
void flag_flush(FLAG_Context *context);

#endif
