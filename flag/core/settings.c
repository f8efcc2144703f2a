#include "settings.h"

#include "context.h"

flag_advice flag_advise(const flag_call *call)
{
    const FLAG_Context *context = call->context;
    flag_advice advice = context->device.advice;
    if (context->strategy != FLAG_STRATEGY_DEVICE) {
        advice.leaf_size = context->cpu.advice.leaf_size;
        advice.panel_rows = context->cpu.advice.panel_rows;
        advice.sketch_size = context->cpu.advice.sketch_size;
    }
    return advice;
}

flag_schedule flag_adopt_schedule(const flag_call *call, flag_schedule schedule)
{
    FLAG_Context *context = call->context;
    const flag_schedule before = {context->strategy, context->plan.enabled};
    flag_plan_settle(context);
    context->strategy = schedule.strategy;
    context->plan.enabled = schedule.lookahead;
    return before;
}

flag_sequence flag_adopt_sequence(const flag_call *call, flag_sequence sequence)
{
    FLAG_Context *context = call->context;
    const flag_sequence before = {context->seed, context->random_matrices};
    context->seed = sequence.seed;
    context->random_matrices = sequence.drawn;
    return before;
}

void flag_allow_half_precision(const flag_call *call, bool allowed)
{
    flag_plan_settle(call->context);
    call->context->device.low_precision = allowed;
}
