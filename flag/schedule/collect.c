#include "collect.h"

#include "core/context.h"
#include "run.h"

/* A trace times each call, so under one each list has a single entry. The bits stay the same. */
bool flag_collect(const flag_call *call, const flag_op *op)
{
    FLAG_Context *context = call->context;
    flag_list *list = &context->plan.list;
    if (!list->in_step || !context->plan.enabled || context->plan.forked ||
        !flag_is_small(&context->device, op))
        return false;
    list->ops[list->count++] = *op;
    list->call = call->name;
    list->range = call->range;
    if (list->count == MOST_LISTED || context->trace.on)
        flag_flush(context);
    return true;
}

void flag_flush(FLAG_Context *context)
{
    flag_list *list = &context->plan.list;
    if (list->count == 0)
        return;
    flag_call call = {.name = list->call, .range = list->range, .context = context};
    flag_device *device = &context->device;
    flag_check_backend(&call, device, device->backend->activate(device));
    flag_run_list(&call, device, list->ops, list->count);
    list->count = 0;
}
