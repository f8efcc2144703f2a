#include "transit.h"

#include "core/context.h"
#include "hazard.h"
#include "move.h"

/* Up to `width` columns from the diagonal element j down. */
static flag_view strip_of(flag_view v, FLAG_Dim j, FLAG_Dim width)
{
    return flag_block(v, j, j, v.m - j, flag_min(width, v.n - j));
}

/* The lanes order it as a copy that writes or reads the strip. */
static void move_strip(flag_call *call, const flag_transit *t, flag_direction direction, FLAG_Dim j)
{
    const flag_view strip = strip_of(t->resident, j, t->width);
    flag_op copy = {.kind = OP_COPY};
    *(direction == UPLOAD ? &copy.c : &copy.a) = strip;
    flag_lane_make_way(call, LANE_CRITICAL, &copy);
    flag_queue_trapezoid(call, flag_lane_device(call->context, LANE_CRITICAL), direction,
                         strip_of(t->host, j, t->width), strip, REGION_LOWER);
    flag_lane_note(call, LANE_CRITICAL, &copy);
}

static bool needs_more(const flag_transit *t, const flag_op *op)
{
    const FLAG_Dim rest = t->resident.n - t->arrived;
    return rest > 0 &&
           flag_conflict(&(flag_op){.kind = OP_COPY, .c = strip_of(t->resident, t->arrived, rest)},
                         op);
}

void flag_transit_begin(flag_call *call, flag_transit *transit)
{
    flag_plan_settle(call->context);
    if (flag_ok(call) && flag_lanes_fork(call))
        call->context->transit = transit;
}

void flag_transit_run(flag_call *call, const flag_op *op)
{
    flag_transit *t = call->context->transit;
    for (; flag_ok(call) && needs_more(t, op); t->arrived += t->width)
        move_strip(call, t, UPLOAD, t->arrived);
    if (flag_ok(call))
        flag_lane_issue(call->context, LANE_BULK, &(flag_task){*op, call->name, call->range});
}

void flag_transit_end(flag_call *call, bool goes_home)
{
    const flag_transit *t = call->context->transit;
    if (t == NULL)
        return;
    for (FLAG_Dim j = 0; j < t->arrived && goes_home && flag_ok(call); j += t->width)
        move_strip(call, t, DOWNLOAD, j);
    flag_lanes_join(call->context);
    call->context->transit = NULL;
    flag_wait(call->context, call->name);
}
