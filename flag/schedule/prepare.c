#include "prepare.h"

#include "core/context.h"

enum {
    /* The buffers may take this share of the updated matrix, and a fixed part. */
    BUFFERS_SHARE = 10,
    BUFFERS_BYTES = 32 << 20,

    ALIGNMENT = 16
};

/* Whether the lanes have all earlier work, so that they can order the preparation. */
static bool holds_nothing_back(const flag_plan *plan)
{
    return plan->waiting_count == 0 && flag_is_empty(plan->held.op.c) &&
           flag_is_empty(plan->merged.op.c) && !plan->exchanged && !plan->takes_turns &&
           plan->wy.a.data == NULL;
}

/* With more columns than any leaf has, the bulk lane is the last to use a buffer, and so may
   release it. With fewer, it has time to spare. */
static bool is_worth_preparing(const flag_plan *plan, const flag_op *op)
{
    const flag_view a = op->a, c = op->c, panel = plan->panel;
    if (op->kind != OP_REFLECT || op->reversed || op->banded || flag_is_batch(c) || !plan->forked)
        return false;
    return a.data == panel.data && a.n == panel.n && c.rs == panel.rs && c.cs == panel.cs &&
           c.n > plan->widest && holds_nothing_back(plan);
}

/* The buffer whose turn it is, or NULL if there is none of that size. The first step sets it. */
static void *next_buffer(flag_call *call, size_t bytes, size_t most)
{
    flag_device *device = &call->context->device;
    flag_wy *wy = &call->context->plan.wy;
    if (wy->buffers == NULL && 2 * bytes <= most) {
        wy->buffers = device->backend->allocate(device, MEMORY_SCRATCH, 2 * bytes);
        wy->buffer_bytes = bytes;
        flag_lane_note(call, LANE_BULK, &(flag_op){0});
        flag_lane_follow(call, LANE_CRITICAL, flag_lane_of(call->context, LANE_BULK)->issued);
    }
    if (wy->buffers == NULL || bytes > wy->buffer_bytes)
        return NULL;
    wy->uses_second = !wy->uses_second;
    return wy->buffers + (wy->uses_second ? wy->buffer_bytes : 0);
}

void flag_prepare_reflectors(flag_call *call, flag_op *op)
{
    if (!is_worth_preparing(&call->context->plan, op))
        return;
    const FLAG_Dim rows = op->a.m + op->a.n, ld = (rows + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    flag_view b = flag_dense(NULL, op->c.type, ld, op->a.n);
    b.data = next_buffer(call, flag_dense_bytes(b),
                         flag_dense_bytes(op->c) / BUFFERS_SHARE + BUFFERS_BYTES);
    if (b.data == NULL)
        return;
    b.m = rows;

    const flag_op access = {.kind = OP_REFLECT, .a = op->a, .b = op->b, .c = b};
    flag_device *lane = flag_lane_device(call->context, LANE_CRITICAL);
    flag_lane_make_way(call, LANE_CRITICAL, &access);
    const size_t span = flag_trace_begin(call, lane, FLAG_EVENT_UPDATE, b);
    flag_check_backend(call, lane, flag_wy_prepare(lane, op, b));
    flag_trace_end(call->context, lane, span);
    flag_lane_note(call, LANE_CRITICAL, &access);
    op->b = b;
}
