#include "fused.h"

#include "core/context.h"
#include "hazard.h"

typedef struct step {
    flag_device *device;
    size_t span;
} step;

/* Hazards do not cover these steps, so the lanes join first. */
static step begin(flag_call *call, flag_view subject)
{
    flag_device *device = &call->context->device;
    flag_plan_settle(call->context);
    return (step){device, flag_trace_begin(call, device, FLAG_EVENT_UPDATE, subject)};
}

static void end(flag_call *call, step s, FLAG_Error result)
{
    flag_check_backend(call, s.device, result);
    flag_trace_end(call->context, s.device, s.span);
}

void flag_submit_simplex(flag_call *call, const flag_simplex_op *op)
{
    if (flag_ok(call)) {
        const step s = begin(call, op->A);
        end(call, s, s.device->backend->simplex(s.device, op));
    }
}

void flag_submit_cg(flag_call *call, const flag_cg_op *op)
{
    if (flag_ok(call)) {
        const step s = begin(call, op->r);
        end(call, s, s.device->backend->cg(s.device, op));
    }
}

void flag_submit_accuracy(flag_call *call, const flag_accuracy_op *op)
{
    if (flag_ok(call) && flag_accuracy_jobs(op) > 0) {
        const step s = begin(call, flag_accuracy_subject(op));
        end(call, s, s.device->backend->accuracy(s.device, op));
    }
}

/* Whether an input serves where it is, while c is written */
static bool is_at_hand(flag_view v, flag_view c)
{
    return v.data == NULL || (!v.foreign && (flag_is_same(v, c) || !flag_overlap(v, c)));
}

bool flag_submit_factored(flag_call *call, const flag_factored_op *op)
{
    const flag_view c = op->c;
    if (op->factors == NO_FACTORS) /* which finds the pivots */
        flag_check_writable(call, op->pivots);
    if (!flag_check_writable(call, c) || flag_is_batch(op->a) != flag_is_batch(c) ||
        flag_is_empty(c) || c.foreign || !is_at_hand(op->a, c) || !is_at_hand(op->b, c) ||
        !is_at_hand(op->pivots, c))
        return false;
    const flag_device *device = &call->context->device;
    if (device->backend->factored == NULL || !device->backend->fuses_factored(device, op))
        return false;
    const step s = begin(call, c);
    end(call, s, s.device->backend->factored(s.device, op));
    return true;
}

void flag_submit_stepwise(flag_call *call, flag_stepwise_op op, FLAG_Dim steps)
{
    if (!flag_ok(call))
        return;
    const step s = begin(call, op.W);
    FLAG_Error error = FLAG_SUCCESS;
    for (op.step = STEPWISE_NONE; op.step < steps && error == FLAG_SUCCESS; op.step++) {
        error = s.device->backend->stepwise(s.device, &op);
        const flag_stepwise_state written = op.after;
        op.after = op.before;
        op.before = written;
    }
    end(call, s, error);
}

void flag_submit_teaching(flag_call *call, flag_op op)
{
    if (flag_ok(call)) {
        const step s = begin(call, op.c);
        end(call, s, s.device->backend->teach(s.device, &call->context->cg_kernels, &op));
    }
}

flag_cg_kernels flag_teaching_kernels(const flag_call *call)
{
    return call->context->cg_kernels;
}
