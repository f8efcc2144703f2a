/* Steps that record no failure, and operations that depend on a flag in the backend's memory. With
   them an algorithm can take either of two ways without reading anything back. */
#ifndef FLAG_CONDITIONAL_H
#define FLAG_CONDITIONAL_H

#include "core/operand.h"
#include "schedule/move.h"
#include "schedule/submit.h"

/* Queues a leaf that records no failure: on the device or on the CPU, as the strategy says. */
static inline void flag_submit_step(flag_call *call, flag_op leaf)
{
    if (FLAG_Get_strategy() == FLAG_STRATEGY_DEVICE || flag_is_batch(leaf.c))
        flag_submit(call, leaf);
    else
        flag_run_on_cpu(call, leaf);
}

/* Queues a guard of op.h on a, with its verdict in the 1 x 1 FLAG_INT `flag`. */
static inline void flag_submit_guard(flag_call *call, flag_op_kind kind, double bound, flag_view a,
                                     FLAG_Obj flag)
{
    const flag_view verdict = flag_resolve(call, "flag", flag);
    flag_submit(call, (flag_op){.kind = kind, .alpha = flag_value(bound), .a = a, .c = verdict});
}

/* Queues an operation that the device leaves out if such a flag is set. */
static inline void flag_submit_unless(flag_call *call, FLAG_Obj flag, flag_op op)
{
    op.b = flag_resolve(call, "flag", flag);
    flag_submit(call, op);
}

#endif
