#include "run.h"

#include "core/context.h"

static size_t begin(const flag_call *call, flag_device *device, const flag_op *op)
{
    const FLAG_Event_kind kind = flag_is_leaf(op->kind) ? FLAG_EVENT_LEAF : FLAG_EVENT_UPDATE;
    return flag_trace_begin(call, device, kind, op->c);
}

void flag_run(flag_call *call, flag_device *device, const flag_op *op)
{
    if (!flag_ok(call))
        return;
    const size_t span = begin(call, device, op);
    flag_check_backend(call, device, flag_dispatch(device, op));
    flag_trace_end(call->context, device, span);
}

void flag_run_list(flag_call *call, flag_device *device, const flag_op *ops, int count)
{
    if (!flag_ok(call))
        return;
    const size_t span = begin(call, device, &ops[count - 1]);
    flag_check_backend(call, device, device->backend->list(device, ops, count));
    flag_trace_end(call->context, device, span);
}
