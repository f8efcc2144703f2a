/* Checking the arguments of a public call. After the first error, each function here does nothing
   and returns an empty value, so a call reads straight down and looks at `error` once. */
#ifndef FLAG_CALL_H
#define FLAG_CALL_H

#include "backend/op.h"
#include "status.h"

struct flag_device;

enum { MOST_OPERANDS = 6 };

/* A range of the trace, and the place of its record if it has one. Without a name it is no range.
 */
typedef struct flag_range {
    const char *name;
    size_t span;
} flag_range;

typedef struct flag_call {
    const char *name;
    flag_range range; /* of the trace, in which the call was made */
    FLAG_Context *context;
    FLAG_Error error;
    FLAG_Datatype type; /* of the first matrix, which the others must share */
    const char *type_source;
    bool takes_band; /* whether the next operand may be a band */
    bool takes_batches;
    const char *batch_source; /* the first batch, whose number of members the others must share */
    FLAG_Dim members;
    FLAG_Dim first_member; /* from which failures count, where workspace stands for some members */
    bool is_query;
    bool follows_cpu; /* no call has used an exposed object since FLAG_Sync_exposed */
    bool traced;      /* whether the trace has an event for the call */
    int operand_count;
    struct {
        const char *name;
        FLAG_Dim m, n;
    } operands[MOST_OPERANDS];
} flag_call;

/* Fails unless the thread has a context. */
flag_call flag_call_begin(const char *name);

/* The same for a call whose operands may be batches. */
flag_call flag_call_begin_batched(const char *name);

/* The same for one that only looks at their shapes, and so has no place in the trace. */
flag_call flag_call_begin_query(const char *name);

static inline bool flag_ok(const flag_call *call)
{
    return call->error == FLAG_SUCCESS;
}

/* The same call for steps on lone matrices. The caller takes its error back. */
static inline flag_call flag_without_batches(const flag_call *call)
{
    flag_call lone = *call;
    lone.batch_source = NULL;
    return lone;
}

void flag_call_fail(flag_call *call, FLAG_Error code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The same for a numerical failure at a column, counted from 1. */
void flag_call_fail_at(flag_call *call, FLAG_Error code, FLAG_Dim column, const char *what);

/* Whether to add an argument to the trace. A call gets its event with the first one. */
bool flag_call_traces(flag_call *call);

/* ---- Conditions. Each returns whether the call is still sound. ---- */

/* `rule` says what must hold. The message adds the shapes of the operands so far. */
bool flag_check_shapes(flag_call *call, bool holds, const char *rule);
bool flag_check_square(flag_call *call, flag_view a);
bool flag_check_doubles(flag_call *call, const char *name, flag_view v);
bool flag_check_apart(flag_call *call, const char *name, flag_view v, const char *other,
                      flag_view w);
bool flag_check_pointer(flag_call *call, const char *name, const void *pointer);
bool flag_check_backend(flag_call *call, const struct flag_device *device, FLAG_Error result);

/* That the members of a result do not share their memory; and also that it is a batch if any
   operand so far is. */
bool flag_check_writable(flag_call *call, flag_view result);
bool flag_check_members(flag_call *call, flag_view result);

/* That the caller's strides give each element of v its own address, within reach. Along a
   dimension of one any will do, and 1 takes the place of one that a backend could not use. */
bool flag_check_strides(flag_call *call, flag_view *v);

#endif
