#include "lanes.h"

#include <string.h>

#include "core/context.h"
#include "hazard.h"
#include "run.h"

flag_device *flag_lane_device(FLAG_Context *context, flag_lane_name lane)
{
    flag_plan *plan = &context->plan;
    return (lane == LANE_BULK) != plan->exchanged ? &context->device : &plan->critical;
}

flag_lane *flag_lane_of(FLAG_Context *context, flag_lane_name lane)
{
    return &context->plan.lanes[(lane == LANE_CRITICAL) != context->plan.exchanged];
}

static flag_lane_name other(flag_lane_name lane)
{
    return lane == LANE_BULK ? LANE_CRITICAL : LANE_BULK;
}

void flag_lane_follow(flag_call *call, flag_lane_name lane, uint64_t count)
{
    flag_lane *leader = flag_lane_of(call->context, other(lane));
    flag_device *device = flag_lane_device(call->context, lane);
    if (count > leader->awaited) {
        const int signal = (int)((count - 1) % MOST_SIGNALS);
        flag_check_backend(
            call, device,
            device->backend->await(device, flag_lane_device(call->context, other(lane)), signal));
        leader->awaited = count;
    }
}

void flag_lane_make_way(flag_call *call, flag_lane_name lane, const flag_op *op)
{
    const flag_lane *leader = flag_lane_of(call->context, other(lane));
    uint64_t count = leader->issued;
    while (count > leader->awaited &&
           !flag_conflict(&leader->pieces[(count - 1) % MOST_SIGNALS], op))
        count--;
    flag_lane_follow(call, lane, count);
}

void flag_lane_note(flag_call *call, flag_lane_name lane, const flag_op *op)
{
    flag_lane *own = flag_lane_of(call->context, lane);
    flag_device *device = flag_lane_device(call->context, lane);
    if (own->issued - own->awaited == MOST_SIGNALS) /* the oldest piece makes room */
        flag_lane_follow(call, other(lane), own->awaited + 1);
    flag_wy *wy = &call->context->plan.wy;
    if (flag_may_write(op, wy->a) || flag_may_write(op, wy->tau))
        flag_wy_forget(&call->context->device, wy);
    const int signal = (int)(own->issued++ % MOST_SIGNALS);
    own->pieces[signal] = *op;
    flag_check_backend(call, device, device->backend->signal(device, signal));
}

void flag_lane_issue(FLAG_Context *context, flag_lane_name lane, const flag_task *piece)
{
    flag_call call = {.name = piece->call, .range = piece->range, .context = context};
    flag_lane_make_way(&call, lane, &piece->op);
    flag_run(&call, flag_lane_device(context, lane), &piece->op);
    flag_lane_note(&call, lane, &piece->op);
}

bool flag_lanes_fork(flag_call *call)
{
    FLAG_Context *context = call->context;
    flag_plan *plan = &context->plan;
    if (plan->critical.state == NULL) {
        flag_device lane = {.backend = context->device.backend,
                            .number = context->device.number,
                            .parent = &context->device,
                            .lane = "critical"};
        if (!flag_check_backend(call, &lane, lane.backend->open(&lane)))
            return false;
        plan->critical = lane;
    }
    plan->critical.kernels = context->device.kernels;
    plan->critical.low_precision = context->device.low_precision;
    memcpy(plan->critical.thread_block, context->device.thread_block,
           sizeof plan->critical.thread_block);
    flag_lane_note(call, LANE_BULK, &(flag_op){0});
    flag_lane_follow(call, LANE_CRITICAL, plan->lanes[LANE_BULK].issued);
    return true;
}

void flag_lanes_join(FLAG_Context *context)
{
    flag_lane *lanes = context->plan.lanes;
    flag_call call = {.name = "look-ahead", .context = context};
    context->plan.exchanged = false;
    flag_lane_follow(&call, LANE_BULK, lanes[LANE_CRITICAL].issued);
    lanes[LANE_BULK].awaited = lanes[LANE_BULK].issued; /* by the next fork */
}
