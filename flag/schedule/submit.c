#include "submit.h"

#include "backend/layout.h"
#include "core/context.h"
#include "core/operand.h"
#include "hazard.h"
#include "move.h"
#include "prepare.h"
#include "run.h"
#include "transit.h"

/* to := from in the region at least, where exactly one of them is foreign. */
static void move_across(flag_call *call, flag_view from, flag_view to, flag_region region)
{
    if (from.foreign)
        flag_move_region(call, UPLOAD, from, to, region);
    else
        flag_move_region(call, DOWNLOAD, to, from, region);
}

/* The same as stored, where at most one of them is foreign. */
static void copy(flag_call *call, flag_view from, flag_view to, flag_region region)
{
    from.conj = to.conj = false;
    if (from.foreign || to.foreign)
        move_across(call, from, to, region);
    else
        flag_run(call, &call->context->device, &(flag_op){.kind = OP_COPY, .a = from, .c = to});
}

/* The part of a or c that need cross the bus. */
static flag_region part_used(const flag_op *op, const flag_view *v)
{
    const bool is_triangular = flag_has_effect(op->kind, READS_TRIANGLE);
    const bool is_copied = op->kind == OP_COPY && !op->mirrored && !flag_overlap(op->a, op->c);
    if (!op->banded && ((is_triangular && v == &op->a) || is_copied))
        return op->region;
    return REGION_ALL;
}

/* A copy of v in scratch memory, stored in the same order. */
static flag_view stand_in(flag_call *call, flag_view v, flag_region region)
{
    flag_device *device = &call->context->device;
    flag_plan_settle(call->context);
    void *data = device->backend->allocate(device, MEMORY_SCRATCH, flag_dense_bytes(v));
    if (data == NULL)
        flag_call_fail(call, FLAG_ERROR_MEMORY, "no %zu bytes for a copy of an operand",
                       flag_dense_bytes(v));
    const flag_view scratch = flag_packed_in_order(data, v);
    copy(call, v, scratch, region);
    return flag_conj_if(v.conj, scratch);
}

enum { OPERANDS = 5 };

/* Whether a is c itself or its mirror image, so that a kernel can take the two together. */
static bool in_step(const flag_op *op)
{
    return op->mirrored || (flag_is_elementwise(op->kind) && flag_is_same(op->a, op->c));
}

/* Whether a is a band that overlaps c. No copy can stand in for it, because that would be dense. */
static bool band_is_in_the_way(const flag_op *op)
{
    const bool a_is_band = op->banded && !flag_is_leaf(op->kind) && op->kind != OP_UNSWAP &&
                           op->kind != OP_PRODUCT && op->kind != OP_QUOTIENT;
    return a_is_band && !in_step(op) && flag_overlap(op->a, op->c);
}

/* Whether c is in band storage on the host. A dense copy could not go back there, since what lies
   beyond the band in one column is the memory of the next. */
static bool band_is_out_of_reach(const flag_op *op)
{
    return op->banded && op->c.foreign && flag_extent(op->c) / op->c.n < op->c.m;
}

/* Replaces the operands that the backend cannot take. Gives the number of copies made. */
static int stage(flag_call *call, flag_op *op, void *copies[OPERANDS])
{
    flag_view *const operands[OPERANDS] = {&op->c, &op->a, &op->b, &op->alpha.stored,
                                           &op->beta.stored};
    const bool a_follows_c = in_step(op);
    const flag_region parts[OPERANDS] = {part_used(op, &op->c), part_used(op, &op->a)};
    int count = 0;
    for (int k = 0; k < OPERANDS && flag_ok(call); k++) {
        flag_view *v = operands[k];
        if (v == &op->a && a_follows_c) {
            op->a = flag_conj_if(op->a.conj, op->mirrored ? flag_transposed(op->c) : op->c);
        } else if (v->data != NULL && (v->foreign || (v != &op->c && flag_overlap(*v, op->c)))) {
            *v = stand_in(call, *v, parts[k]);
            if (v->data != NULL)
                copies[count++] = v->data;
        }
    }
    return count;
}

/* For the message of a failure. Each move of a foreign operand waits, which reports the failure or
   forgets this, so it is noted between the uploads and the downloads. */
static void note_cause(FLAG_Context *context, flag_op_kind kind)
{
    context->applied_pivots |= kind == OP_PERMUTE && context->scope == NULL;
    context->has_equations |= kind == OP_SYLVESTER;
}

static void run_as_planned(flag_call *call, const flag_op *op)
{
    if (call->context->transit != NULL) {
        flag_transit_run(call, op);
        return;
    }
    flag_device *lane = flag_collect(call, op) ? NULL : flag_plan_admit(call, op);
    if (lane != NULL) {
        flag_run(call, lane, op);
        flag_plan_issued(call, op);
    }
}

/* Whether the operation is a copy that the bus can do by itself. */
static bool is_a_move(const flag_call *call, const flag_op *op)
{
    if (op->kind != OP_COPY || op->banded || op->b.data != NULL || op->a.foreign == op->c.foreign ||
        flag_is_batch(op->a) != flag_is_batch(op->c))
        return false;
    return op->region == REGION_ALL ||
           (op->c.foreign && flag_moves_triangle(call, op->c, op->a, op->region));
}

static bool changes_nothing(const flag_op *op)
{
    return flag_is_empty(op->c) ||
           (op->kind == OP_COPY && flag_is_same(op->a, op->c) && !op->a.conj);
}

FLAG_Error flag_submit(flag_call *call, flag_op op)
{
    if (band_is_in_the_way(&op))
        flag_call_fail(call, FLAG_ERROR_ARGUMENT, "the result overlaps a band that is read");
    if (flag_has_effect(op.kind, WRITES_C))
        flag_check_members(call, op.c);
    if (flag_has_effect(op.kind, WRITES_A) && op.a.data != NULL)
        flag_check_members(call, op.a);
    if (flag_has_effect(op.kind, WRITES_B) && op.b.data != NULL)
        flag_check_members(call, op.b);
    if (!flag_ok(call) || changes_nothing(&op))
        return call->error;
    if (band_is_out_of_reach(&op)) {
        flag_call_fail(call, FLAG_ERROR_OBJECT, "the result is a band of the host backend");
        return call->error;
    }
    if (is_a_move(call, &op)) {
        move_across(call, op.a, op.c, op.region);
        return call->error;
    }

    op.first_member += call->first_member;
    flag_op staged = op;
    void *copies[OPERANDS];
    int count = stage(call, &staged, copies);
    if (flag_ok(call))
        note_cause(call->context, op.kind);
    if (count == 0 && flag_ok(call)) {
        flag_prepare_reflectors(call, &staged);
        run_as_planned(call, &staged);
        return call->error;
    }

    /* Scratch memory lives in the order of the context's stream, and so its users run there. */
    flag_device *device = &call->context->device;
    flag_run(call, device, &staged);
    if (flag_has_effect(op.kind, WRITES_A) && staged.a.data != op.a.data && !in_step(&op))
        copy(call, staged.a, op.a, REGION_ALL);
    if (flag_has_effect(op.kind, WRITES_B) && staged.b.data != op.b.data)
        copy(call, staged.b, op.b, REGION_ALL);
    if (staged.c.data != op.c.data && flag_has_effect(op.kind, WRITES_C))
        copy(call, staged.c, op.c, part_used(&op, &op.c));
    while (count > 0)
        device->backend->release(device, MEMORY_SCRATCH, copies[--count]);
    return call->error;
}

FLAG_Error flag_submit_update(flag_call *call, flag_op_kind kind, flag_scalar alpha, flag_view c,
                              flag_region region)
{
    return flag_submit(call, (flag_op){.kind = kind, .alpha = alpha, .c = c, .region = region});
}

FLAG_Error flag_submit_norm(flag_call *call, flag_op_kind kind, flag_view a, FLAG_Obj result)
{
    const flag_view c =
        flag_result(call, kind == OP_ASUM ? "sum" : "norm", result, flag_type_real(a.type));
    if (flag_is_empty(a))
        return flag_submit_update(call, OP_FILL, flag_value(0.0), c, REGION_ALL);
    return flag_submit(call, (flag_op){.kind = kind, .a = a, .c = c});
}
