#include "call.h"

#include <inttypes.h>

#include "context.h"
#include "schedule/hazard.h"

bool flag_call_traces(flag_call *call)
{
    if (!flag_ok(call) || !call->context->trace.on || call->is_query)
        return false;
    if (!call->traced)
        flag_trace_note(call->context, FLAG_EVENT_CALL, call->name);
    call->traced = true;
    return true;
}

flag_call flag_call_begin(const char *name)
{
    flag_call call = {.name = name, .context = FLAG_Get_context()};
    if (call.context == NULL) {
        flag_fail(FLAG_ERROR_NOT_INITIALIZED, name, "call FLAG_Init on this thread first");
        call.error = FLAG_ERROR_NOT_INITIALIZED;
    } else {
        call.follows_cpu = !call.context->uses_exposed;
        call.range = flag_trace_range(&call.context->trace);
        flag_device *device = &call.context->device;
        flag_check_backend(&call, device, device->backend->activate(device));
    }
    return call;
}

flag_call flag_call_begin_batched(const char *name)
{
    flag_call call = flag_call_begin(name);
    call.takes_batches = true;
    return call;
}

flag_call flag_call_begin_query(const char *name)
{
    flag_call call = flag_call_begin_batched(name);
    call.is_query = true;
    return call;
}

void flag_call_fail(flag_call *call, FLAG_Error code, const char *format, ...)
{
    if (!flag_ok(call))
        return;
    va_list arguments;
    va_start(arguments, format);
    call->error = flag_vfail(code, call->name, format, arguments);
    va_end(arguments);
}

void flag_call_fail_at(flag_call *call, FLAG_Error code, FLAG_Dim column, const char *what)
{
    const flag_status status = flag_status_at(code, call->name, what, column);
    if (flag_ok(call))
        call->error = flag_keep(&status);
}

bool flag_check_shapes(flag_call *call, bool holds, const char *rule)
{
    if (flag_ok(call) && !holds) {
        char shapes[MOST_OPERANDS * 64] = "";
        size_t used = 0;
        for (int k = 0; k < call->operand_count; k++)
            used +=
                (size_t)snprintf(shapes + used, sizeof shapes - used,
                                 "%s%s is %" PRId64 " x %" PRId64, k > 0 ? ", " : "",
                                 call->operands[k].name, call->operands[k].m, call->operands[k].n);
        flag_call_fail(call, FLAG_ERROR_SHAPE, "%s, but %s", rule, shapes);
    }
    return flag_ok(call);
}

bool flag_check_square(flag_call *call, flag_view a)
{
    return flag_check_shapes(call, a.m == a.n, "A must be square");
}

bool flag_check_doubles(flag_call *call, const char *name, flag_view v)
{
    if (v.type != FLAG_DOUBLE)
        flag_call_fail(call, FLAG_ERROR_TYPE, "%s must be of FLAG_DOUBLE", name);
    return flag_ok(call);
}

bool flag_check_apart(flag_call *call, const char *name, flag_view v, const char *other,
                      flag_view w)
{
    if (flag_ok(call) && flag_overlap(v, w))
        flag_call_fail(call, FLAG_ERROR_ARGUMENT, "%s overlaps %s", name, other);
    return flag_ok(call);
}

bool flag_check_pointer(flag_call *call, const char *name, const void *pointer)
{
    if (pointer == NULL)
        flag_call_fail(call, FLAG_ERROR_ARGUMENT, "%s is NULL", name);
    return pointer != NULL && flag_ok(call);
}

bool flag_check_backend(flag_call *call, const flag_device *device, FLAG_Error result)
{
    if (result != FLAG_SUCCESS)
        flag_call_fail(call, result, "%s", device->fault);
    return flag_ok(call);
}

bool flag_check_writable(flag_call *call, flag_view result)
{
    if (flag_is_shared(result))
        flag_call_fail(call, FLAG_ERROR_ARGUMENT,
                       "a batch whose member stride is 0 is an input, and cannot be a result");
    return flag_ok(call);
}

bool flag_check_members(flag_call *call, flag_view result)
{
    if (flag_check_writable(call, result) && call->batch_source != NULL && !flag_is_batch(result))
        flag_call_fail(call, FLAG_ERROR_SHAPE, "%s is a batch, so each result must be one too",
                       call->batch_source);
    return flag_ok(call);
}

static FLAG_Dim usable_stride(FLAG_Dim stride, FLAG_Dim size)
{
    enum { MOST_IDLE_STRIDE = INT32_MAX / 16 }; /* in bytes, CUDA's copies take it as a pitch */
    return size == 1 && (stride < 1 || stride > MOST_IDLE_STRIDE) ? 1 : stride;
}

bool flag_check_strides(flag_call *call, flag_view *v)
{
    if (!flag_ok(call) || flag_is_empty(*v))
        return flag_ok(call);
    const FLAG_Dim rs = usable_stride(v->rs, v->m), cs = usable_stride(v->cs, v->n);
    const FLAG_Dim reach = INT64_MAX / 4 / flag_type_size(v->type);
    const bool reachable = rs >= 1 && cs >= 1 && rs <= reach / v->m && cs <= reach / v->n;
    if (!reachable || ((v->m - 1) * rs >= cs && (v->n - 1) * cs >= rs))
        flag_call_fail(call, FLAG_ERROR_ARGUMENT,
                       "strides rs = %" PRId64 " and cs = %" PRId64 " cannot hold %" PRId64
                       " x %" PRId64 " elements",
                       v->rs, v->cs, v->m, v->n);
    v->rs = rs;
    v->cs = cs;
    return flag_ok(call);
}
