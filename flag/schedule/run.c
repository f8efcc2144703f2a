#include "run.h"

#include "core/context.h"

void flag_run(flag_call *call, flag_device *device, const flag_op *op)
{
    if (!flag_ok(call))
        return;
    const FLAG_Event_kind kind = flag_is_leaf(op->kind) ? FLAG_EVENT_LEAF : FLAG_EVENT_UPDATE;
    const size_t span = flag_trace_begin(call, device, kind, op->c);
    flag_check_backend(call, device, flag_dispatch(device, op));
    flag_trace_end(call->context, device, span);
}
