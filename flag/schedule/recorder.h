/* The recording side of flag/trace.h. While no trace runs, each of these is a test of one flag,
   but for the profiler's annotation. */
#ifndef FLAG_RECORDER_H
#define FLAG_RECORDER_H

#include <flag.h>

#include "backend/backend.h"
#include "core/call.h"

enum { MOST_RANGES = 32, MOST_LABELS = 32 };

/* The place of an event that has no record. */
static const size_t NO_SPAN = SIZE_MAX;

/* An event with what it takes to finish it. */
typedef struct flag_record {
    FLAG_Event event; /* first, so that a pointer to it is one to the record */
    size_t first_argument;
    const FLAG_Argument *arguments; /* once the trace is finished */
    const flag_device *timer;       /* the device that made the marks, if it made both */
    flag_mark begin, end;
    flag_range outer; /* the innermost range around an event with times */
    bool displaced;   /* of a range: look-ahead took some of its work away from its marks */
} flag_record;

typedef struct flag_label {
    const char *name;
    FLAG_Obj view;
} flag_label;

typedef struct flag_trace {
    bool on, incomplete;
    flag_record *records;
    FLAG_Argument *arguments;
    size_t record_count, record_capacity, argument_count, argument_capacity;
    flag_mark origin, cpu_origin;
    int open_steps, label_count;
    flag_label labels[MOST_LABELS];

    int depth; /* of the open ranges */
    flag_range ranges[MOST_RANGES];
} flag_trace;

/* The innermost open range, if any. */
static inline flag_range flag_trace_range(const flag_trace *trace)
{
    return trace->depth > 0 ? trace->ranges[trace->depth - 1] : (flag_range){0};
}

/* The record of the range around an event, or NULL. */
static inline flag_record *flag_outer_record(const flag_trace *trace, const flag_record *record)
{
    const flag_range outer = record->outer;
    return outer.name != NULL && outer.span != NO_SPAN ? &trace->records[outer.span] : NULL;
}

/* Starts an event without times. Its arguments follow at once. */
void flag_trace_note(FLAG_Context *context, FLAG_Event_kind kind, const char *name);
void flag_trace_object(FLAG_Context *context, const char *name, FLAG_Obj object);
void flag_trace_constant(FLAG_Context *context, const char *name, int value);

/* Notes that a call was refused, with a copy of the message. */
void flag_trace_error(FLAG_Context *context, const char *call, const char *message);

/* Bracket work that a device does on, or moves to or from, the view v. */
size_t flag_trace_begin(const flag_call *call, flag_device *device, FLAG_Event_kind kind,
                        flag_view v);
void flag_trace_end(FLAG_Context *context, flag_device *device, size_t span);

/* Ends any recording, and releases the trace. */
void flag_trace_discard(FLAG_Context *context);

#endif
