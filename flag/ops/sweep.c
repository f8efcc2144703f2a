/* Every sweep applies the panels of a lower band, from the first or transposed from the last. The
   dense operations need zeros in the corners of a panel, and L with its rows exchanged. So they
   work on a copy, which is made for a stretch of many panels at a time. */
#include "sweep.h"

#include "core/constant.h"
#include "core/context.h"
#include "core/operand.h"
#include "object/workspace.h"
#include "schedule/hazard.h"
#include "schedule/submit.h"

enum {
    GPU_PANEL = 256, /* the largest triangle, and the most exchanges, that take one launch */
    CPU_PANEL = 64,

    /* On a GPU the copy is as large as the band, within these bounds. */
    LEAST_GPU_STRETCH_BYTES = 4 << 20,
    MOST_GPU_STRETCH_BYTES = 64 << 20,
    CPU_STRETCH_BYTES = 1 << 20,
    ALIGNED_ELEMENTS = 32
};

static FLAG_Dim round_up(FLAG_Dim x, FLAG_Dim step)
{
    return (x + step - 1) / step * step;
}

/* The kth of the blocks of `size` columns, in the order of the sweep. */
static flag_op part_of(const flag_op *op, FLAG_Dim size, FLAG_Dim k)
{
    const FLAG_Dim j = op->reversed ? round_up(op->a.n, size) - (k + 1) * size : k * size;
    const FLAG_Dim n = flag_min(size, op->a.n - j), m = flag_min(n + op->kl, op->a.m - j);
    flag_op part = *op;
    part.a = flag_block(op->a, j, j, m, n);
    part.c = flag_block(op->c, j, 0, m, op->c.n);
    if (op->kind != OP_TRSM)
        part.b = flag_block(op->b, j, 0, n, 1);
    return part;
}

static void subtract_product(flag_call *call, flag_view a, flag_view b, flag_view c)
{
    const flag_op product = {.kind = OP_GEMM,
                             .alpha = flag_value(-1.0),
                             .a = a,
                             .b = b,
                             .beta = flag_value(1.0),
                             .c = c};
    if (!flag_is_empty(a))
        flag_submit(call, product);
}

static void apply_panel(flag_call *call, flag_op panel)
{
    const flag_view a = panel.a, c = panel.c;
    if (panel.kind == OP_REFLECT) {
        panel.banded = false;
        flag_submit(call, panel);
        return;
    }
    const FLAG_Dim b = a.n;
    const flag_view L11 = flag_block(a, 0, 0, b, b), L21 = flag_block(a, b, 0, a.m - b, b);
    const flag_view C1 = flag_block(c, 0, 0, b, c.n), C2 = flag_block(c, b, 0, c.m - b, c.n);
    const bool pivoting = panel.kind == OP_ELIMINATE;
    const flag_op exchange = {.kind = OP_PERMUTE, .a = panel.b, .c = c, .reversed = panel.reversed};
    const flag_op solve = {.kind = OP_TRSM,
                           .alpha = flag_value(1.0),
                           .a = panel.reversed ? flag_transposed(L11) : L11,
                           .c = C1,
                           .region = panel.reversed ? REGION_UPPER : REGION_LOWER,
                           .unit_diagonal = pivoting || panel.unit_diagonal};
    if (panel.reversed) {
        subtract_product(call, flag_transposed(L21), C2, C1);
        flag_submit(call, solve);
        if (pivoting)
            flag_submit(call, exchange);
    } else {
        if (pivoting)
            flag_submit(call, exchange);
        flag_submit(call, solve);
        subtract_product(call, L21, C1, C2);
    }
}

/* Gives the stretch's band in `room`, whose columns need only be as long as a panel's: a column may
   run on into the next, because the band moves down a row with each. */
static flag_view copy_panels(flag_call *call, const flag_op *stretch, FLAG_Dim b, flag_view room)
{
    flag_view copy = room;
    copy.m = stretch->a.m;
    copy.n = stretch->a.n;
    flag_op step = {.kind = OP_COPY, .a = stretch->a, .c = copy, .banded = true, .kl = stretch->kl};
    flag_submit_update(call, OP_FILL, flag_value(0.0), room, REGION_ALL);
    flag_submit(call, step);
    if (stretch->kind == OP_ELIMINATE) {
        step.kind = OP_UNSWAP;
        step.a = stretch->b;
        step.block = b;
        step.reversed = true;
        flag_submit(call, step);
    }
    return copy;
}

static void sweep_by_panels(flag_call *call, const flag_op *op)
{
    const bool on_cpu = call->context->device.number == DEVICE_HOST;
    const FLAG_Dim b = flag_min(on_cpu ? CPU_PANEL : GPU_PANEL, op->a.n);
    const FLAG_Dim ld = round_up(b + op->kl, ALIGNED_ELEMENTS);
    const FLAG_Dim element = flag_type_size(op->c.type);
    const FLAG_Dim on_gpu =
        flag_max(LEAST_GPU_STRETCH_BYTES,
                 flag_min(op->a.n * (op->kl + 1) * element, MOST_GPU_STRETCH_BYTES));
    const FLAG_Dim fitting = (on_cpu ? CPU_STRETCH_BYTES : on_gpu) / element / ld;
    const FLAG_Dim length = flag_min(round_up(flag_max(fitting, 1), b), op->a.n);

    FLAG_Obj W = flag_workspace(call, op->c.type, ld, length + length / ld + 1);
    const flag_view room = flag_resolve(call, "workspace", W);
    if (!flag_ok(call))
        return;
    for (FLAG_Dim s = 0; s * length < op->a.n && flag_ok(call); s++) {
        flag_op stretch = part_of(op, length, s);
        stretch.a = copy_panels(call, &stretch, b, room);
        for (FLAG_Dim k = 0; k * b < stretch.a.n; k++)
            apply_panel(call, part_of(&stretch, b, k));
    }
    FLAG_Obj_free(&W);
}

FLAG_Error flag_sweep(flag_call *call, flag_op op)
{
    op.banded = true;
    if (!flag_check_members(call, op.c) || flag_is_empty(op.a) || flag_is_empty(op.c))
        return call->error;
    if (flag_band_is_fused(call, &op))
        return flag_submit(call, op);

    if (op.kind == OP_TRSM && op.region == REGION_UPPER) {
        op.a = flag_transposed(op.a);
        op.kl = op.ku;
        op.reversed = true;
    }
    flag_call lone = flag_without_batches(call);
    for (FLAG_Dim k = 0; k < flag_member_count(op.c) && flag_ok(&lone); k++) {
        const flag_op member = flag_member_op(&op, k);
        sweep_by_panels(&lone, &member);
    }
    return call->error = lone.error;
}

bool flag_check_beside(flag_call *call, const char *name, flag_view v, flag_band a)
{
    flag_check_apart(call, name, v, "A", flag_band_reach(a.whole, a.kl, a.kl + a.ku));
    return flag_ok(call);
}

FLAG_Error FLAG_Tbsm(FLAG_Uplo uplo, FLAG_Trans trans, FLAG_Diag diag, FLAG_Obj A, FLAG_Obj B)
{
    flag_call call = flag_call_begin_batched(__func__);
    const bool lower = (flag_triangle(&call, uplo) == REGION_LOWER) != flag_transposes(trans);
    FLAG_CHECK_CONSTANT(&call, trans, FLAG_NO_TRANSPOSE, FLAG_CONJ_NO_TRANSPOSE);
    FLAG_CHECK_CONSTANT(&call, diag, FLAG_NONUNIT_DIAG, FLAG_UNIT_DIAG);
    const flag_band a = flag_band_op_of(trans, flag_band_matrix(&call, "A", A));
    const flag_view b = flag_matrix(&call, "B", B);
    flag_check_square(&call, a.whole);
    flag_check_shapes(&call, b.m == a.whole.m, "B must have the rows of A");
    flag_check_beside(&call, "B", b, a);
    return flag_sweep(&call, (flag_op){.kind = OP_TRSM,
                                       .alpha = flag_value(1.0),
                                       .a = a.whole,
                                       .c = b,
                                       .region = lower ? REGION_LOWER : REGION_UPPER,
                                       .unit_diagonal = diag == FLAG_UNIT_DIAG,
                                       .kl = lower ? a.kl : 0,
                                       .ku = lower ? 0 : a.ku});
}
