#include "recorder.h"

#include "core/context.h"
#include "core/heap.h"
#include "object/handle.h"

/* Makes room for one more element. A trace that has lost one records nothing further. */
static bool reserve(flag_trace *trace, void **array, size_t count, size_t *capacity, size_t size)
{
    if (!trace->on || trace->incomplete)
        return false;
    if (count < *capacity)
        return true;
    const size_t larger = 2 * *capacity + 256;
    void *grown = flag_heap_allocate(larger * size);
    trace->incomplete = grown == NULL;
    if (grown == NULL)
        return false;
    if (count > 0)
        memcpy(grown, *array, count * size);
    flag_heap_release(*array);
    *array = grown;
    *capacity = larger;
    return true;
}

static flag_record *add_record(flag_trace *trace, FLAG_Event_kind kind, const char *name)
{
    void *records = trace->records;
    if (!reserve(trace, &records, trace->record_count, &trace->record_capacity,
                 sizeof(flag_record)))
        return NULL;
    trace->records = records;
    flag_record *record = &trace->records[trace->record_count++];
    *record = (flag_record){.event = {.kind = kind,
                                      .name = name,
                                      .range = flag_trace_range(trace).name,
                                      .open_steps = trace->open_steps},
                            .first_argument = trace->argument_count};
    return record;
}

static void add_argument(flag_trace *trace, FLAG_Argument argument)
{
    void *arguments = trace->arguments;
    if (!reserve(trace, &arguments, trace->argument_count, &trace->argument_capacity,
                 sizeof argument))
        return;
    trace->arguments = arguments;
    trace->arguments[trace->argument_count++] = argument;
    trace->records[trace->record_count - 1].event.argument_count++;
}

void flag_trace_note(FLAG_Context *context, FLAG_Event_kind kind, const char *name)
{
    add_record(&context->trace, kind, name);
}

void flag_trace_object(FLAG_Context *context, const char *name, FLAG_Obj object)
{
    flag_trace *trace = &context->trace;
    const flag_handle handle = flag_unwrap(object);
    FLAG_Argument argument = {.name = name,
                              .matrix = handle.base,
                              .row = flag_offset(handle, ROWS),
                              .col = flag_offset(handle, COLS),
                              .m = handle.size[ROWS],
                              .n = handle.size[COLS],
                              .re = handle.re,
                              .im = handle.im,
                              .transposed = handle.transposed,
                              .diagonal = handle.is_diagonal};
    FLAG_Dim start[2] = {handle.start[ROWS], handle.start[COLS]};
    if (handle.is_diagonal)
        start[handle.transposed ? ROWS : COLS] = start[ROWS] + start[COLS];
    for (int k = 0; k < trace->label_count; k++) {
        const flag_handle labelled = flag_unwrap(trace->labels[k].view);
        if (labelled.base != handle.base || labelled.serial != handle.serial)
            continue;
        argument.label = trace->labels[k].name;
        argument.transposed = labelled.transposed != handle.transposed;
        argument.row = start[ROWS] - labelled.start[argument.transposed ? COLS : ROWS];
        argument.col = start[COLS] - labelled.start[argument.transposed ? ROWS : COLS];
    }
    add_argument(trace, argument);
}

void flag_trace_error(FLAG_Context *context, const char *call, const char *message)
{
    flag_trace *trace = &context->trace;
    flag_record *record = add_record(trace, FLAG_EVENT_ERROR, call);
    if (record == NULL)
        return;
    const size_t bytes = strlen(message) + 1;
    char *copy = flag_heap_allocate(bytes);
    trace->incomplete = copy == NULL;
    if (copy != NULL)
        record->event.message = memcpy(copy, message, bytes);
    else
        trace->record_count--;
}

void flag_trace_constant(FLAG_Context *context, const char *name, int value)
{
    add_argument(&context->trace, (FLAG_Argument){.name = name, .constant = value});
}

size_t flag_trace_begin(const flag_call *call, flag_device *device, FLAG_Event_kind kind,
                        flag_view v)
{
    call->context->device.backend->annotate(call->name);
    flag_trace *trace = &call->context->trace;
    flag_record *record = add_record(trace, kind, call->name);
    if (record == NULL)
        return NO_SPAN;
    record->outer = call->range;
    if (call->context->plan.forked && kind != FLAG_EVENT_RANGE && device != &call->context->cpu)
        for (flag_record *range = record; (range = flag_outer_record(trace, range)) != NULL;)
            range->displaced = true;
    record->event.range = call->range.name;
    record->event.lane = device->lane;
    record->event.m = v.m;
    record->event.n = v.n;
    if (kind == FLAG_EVENT_UPLOAD || kind == FLAG_EVENT_DOWNLOAD)
        record->event.bytes = (int64_t)flag_dense_bytes(v);
    if (device->backend->mark(device, &record->begin))
        return trace->record_count - 1;
    trace->incomplete = true;
    return NO_SPAN;
}

void flag_trace_end(FLAG_Context *context, flag_device *device, size_t span)
{
    context->device.backend->annotate(NULL);
    if (span == NO_SPAN)
        return;
    flag_record *record = &context->trace.records[span];
    if (device->backend->mark(device, &record->end)) {
        record->timer = device;
    } else {
        device->backend->unmark(record->begin);
        context->trace.incomplete = true;
    }
}
