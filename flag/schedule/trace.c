/* Starting, finishing and reading a trace, and the ranges that a program names. */
#include <math.h>

#include "core/context.h"
#include "core/heap.h"
#include "object/handle.h"
#include "recorder.h"

/* Ends the events of the ranges that are open, though not the ranges. */
static void cut_ranges(FLAG_Context *context)
{
    flag_trace *trace = &context->trace;
    for (int k = 0; k < trace->depth; k++) {
        context->device.backend->annotate(trace->ranges[k].name); /* for the end to close */
        flag_trace_end(context, &context->device, trace->ranges[k].span);
        trace->ranges[k].span = NO_SPAN;
    }
}

/* Widens a range, which has no times while it has no lane, to hold an event. */
static void cover(FLAG_Event *range, const FLAG_Event *event)
{
    const double end = fmax(range->start + range->seconds, event->start + event->seconds);
    if (range->lane == NULL || event->start < range->start) {
        range->start = event->start;
        range->lane = event->lane;
    }
    range->seconds = end - range->start;
}

/* A range's marks are on the context's stream, but look-ahead runs work later and on another. So
   a displaced range gets the times of what is in it. The CPU's events stay out, since their clock
   is another; its work on a block lies between two transfers. */
static void fit_displaced_ranges(FLAG_Context *context)
{
    const flag_trace *trace = &context->trace;
    for (size_t k = 0; k < trace->record_count; k++) {
        flag_record *record = &trace->records[k];
        if (record->displaced) {
            record->event.lane = NULL;
            record->event.start = record->event.seconds = 0;
        } else if (record->timer != NULL && record->timer != &context->cpu) {
            for (flag_record *range = record; (range = flag_outer_record(trace, range)) != NULL;)
                if (range->displaced)
                    cover(&range->event, &record->event);
        }
    }
}

/* Turns marks into times. */
static FLAG_Error finish(FLAG_Context *context, const char *call)
{
    flag_trace *trace = &context->trace;
    cut_ranges(context);
    const FLAG_Error error = flag_wait(context, call);
    for (size_t k = 0; k < trace->record_count; k++) {
        flag_record *record = &trace->records[k];
        if (record->event.argument_count > 0)
            record->arguments = trace->arguments + record->first_argument;
        if (record->timer != NULL) {
            const flag_backend *backend = record->timer->backend;
            const flag_mark origin =
                record->timer == &context->cpu ? trace->cpu_origin : trace->origin;
            record->event.start = backend->elapsed(origin, record->begin);
            record->event.seconds = backend->elapsed(record->begin, record->end);
            backend->unmark(record->begin);
            backend->unmark(record->end);
        }
    }
    fit_displaced_ranges(context);
    context->device.backend->unmark(trace->origin);
    trace->on = false;
    return error;
}

void flag_trace_discard(FLAG_Context *context)
{
    flag_trace *trace = &context->trace;
    if (trace->on)
        finish(context, __func__);
    for (size_t k = 0; k < trace->record_count; k++)
        flag_heap_release((char *)trace->records[k].event.message);
    flag_heap_release(trace->records);
    flag_heap_release(trace->arguments);
    trace->records = NULL;
    trace->arguments = NULL;
    trace->record_count = trace->record_capacity = 0;
    trace->argument_count = trace->argument_capacity = 0;
    trace->open_steps = trace->label_count = 0;
    trace->incomplete = false;
}

FLAG_Error FLAG_Trace_start(void)
{
    const flag_call call = flag_call_begin(__func__);
    if (!flag_ok(&call))
        return call.error;
    FLAG_Context *context = call.context;
    flag_trace_discard(context);
    const FLAG_Error error = flag_wait(context, call.name);
    if (error != FLAG_SUCCESS)
        return error;

    /* The CPU's clock is read once the device has passed its own origin. */
    flag_trace *trace = &context->trace;
    if (!context->device.backend->mark(&context->device, &trace->origin))
        return flag_fail(FLAG_ERROR_MEMORY, call.name, "no memory for a time stamp");
    flag_wait(context, call.name);
    context->cpu.backend->mark(&context->cpu, &trace->cpu_origin);
    trace->on = true;
    return FLAG_SUCCESS;
}

FLAG_Error FLAG_Trace_stop(void)
{
    flag_call call = flag_call_begin(__func__);
    if (flag_ok(&call) && !call.context->trace.on)
        flag_call_fail(&call, FLAG_ERROR_ARGUMENT, "no trace is running");
    if (flag_ok(&call))
        call.error = finish(call.context, call.name);
    if (flag_ok(&call) && call.context->trace.incomplete)
        flag_call_fail(&call, FLAG_ERROR_MEMORY, "memory ran out, and later events were lost");
    return call.error;
}

const FLAG_Event *FLAG_Trace_event(FLAG_Dim k)
{
    const FLAG_Context *context = FLAG_Get_context();
    if (context == NULL || context->trace.on || k < 0 || (size_t)k >= context->trace.record_count)
        return NULL;
    return &context->trace.records[k].event;
}

const FLAG_Argument *FLAG_Trace_argument(const FLAG_Event *event, int j)
{
    if (event == NULL || j < 0 || j >= event->argument_count)
        return NULL;
    return ((const flag_record *)event)->arguments + j;
}

FLAG_Error FLAG_Trace_label(const char *label, FLAG_Obj A)
{
    flag_call call = flag_call_begin(__func__);
    if (!flag_check_pointer(&call, "label", label))
        return call.error;
    flag_trace *trace = &call.context->trace;
    if (!flag_is_live(flag_unwrap(A)))
        flag_call_fail(&call, FLAG_ERROR_OBJECT, "A is not a live object");
    else if (trace->on && trace->label_count == MOST_LABELS)
        flag_call_fail(&call, FLAG_ERROR_ARGUMENT, "the trace has %d labels already", MOST_LABELS);
    else if (trace->on)
        trace->labels[trace->label_count++] = (flag_label){label, A};
    return call.error;
}

FLAG_Error FLAG_Trace_push(const char *name)
{
    flag_call call = flag_call_begin(__func__);
    if (!flag_check_pointer(&call, "name", name))
        return call.error;
    flag_trace *trace = &call.context->trace;
    if (trace->depth == MOST_RANGES)
        return flag_fail(FLAG_ERROR_ARGUMENT, call.name, "%d ranges are open already", MOST_RANGES);
    call.name = name;
    trace->ranges[trace->depth].span =
        flag_trace_begin(&call, &call.context->device, FLAG_EVENT_RANGE, (flag_view){0});
    trace->ranges[trace->depth++].name = name;
    return FLAG_SUCCESS;
}

FLAG_Error FLAG_Trace_pop(void)
{
    const flag_call call = flag_call_begin(__func__);
    if (!flag_ok(&call))
        return call.error;
    flag_trace *trace = &call.context->trace;
    if (trace->depth == 0)
        return flag_fail(FLAG_ERROR_ARGUMENT, call.name, "no range is open");
    flag_trace_end(call.context, &call.context->device, trace->ranges[--trace->depth].span);
    return FLAG_SUCCESS;
}
