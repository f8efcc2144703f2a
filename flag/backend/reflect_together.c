/* The product of a block is I - Y V^H with Y = V T, for LAPACK's triangular factor T. That solves

       (I + the strict upper triangle of D V^H V) T = D,

   where D holds the tau. Such a system is too small for the device, but those of several blocks are
   a batch. Each block then costs two products. */
#include "reflect_together.h"

#include "reflector_block.h"

enum {
    BLOCK = 256,
    MOST_REFLECTORS = 2048, /* beyond which the zeros above the later blocks cost too much */

    /* V and Y take half the size of the larger operand, within bounds, or a share of C's. */
    SCRATCH_SHARE = 8,
    LEAST_SCRATCH_BYTES = 48 << 20,
    USUAL_SCRATCH_BYTES = 128 << 20,

    /* So few columns get half of that. They are right-hand sides, and V is a copy itself. So do two
       blocks on a block's worth of columns, as at the start of a left-looking QR. */
    FEW_COLUMNS = 16,

    ALIGNMENT = 16
};

static FLAG_Dim round_up(FLAG_Dim n, FLAG_Dim unit)
{
    return (n + unit - 1) / unit * unit;
}

FLAG_Dim flag_reflectors_together(const flag_device *device, const flag_op *op)
{
    if (device->number == DEVICE_HOST || flag_is_batch(op->c) || op->below_r || op->a.n <= BLOCK)
        return 0;
    const FLAG_Dim of_c = (FLAG_Dim)flag_dense_bytes(op->c);
    const FLAG_Dim half = flag_max((FLAG_Dim)flag_dense_bytes(op->a), of_c) / 2;
    const bool is_slight = op->c.n <= (op->a.n <= (FLAG_Dim)2 * BLOCK ? BLOCK : FEW_COLUMNS);
    const FLAG_Dim usual =
        flag_max(LEAST_SCRATCH_BYTES, flag_min(half, USUAL_SCRATCH_BYTES)) / (is_slight ? 2 : 1);
    const FLAG_Dim elements = flag_max(of_c / SCRATCH_SHARE, usual) / flag_type_size(op->c.type);
    const FLAG_Dim fitting = elements / flag_max(2 * op->c.m, op->c.n);
    const FLAG_Dim blocks = flag_min(fitting, MOST_REFLECTORS) / BLOCK;
    return blocks > 1 ? blocks * BLOCK : 0;
}

/* The batch of `count` blocks like `first`, so many elements apart. */
static flag_view repeated(flag_view first, FLAG_Dim count, FLAG_Dim stride)
{
    first.count = count;
    first.ms = stride;
    return first;
}

/* y := v T for each block of k columns. The systems lie on top of each other. */
static void make_y(reflector_block *b, flag_view v, flag_view tau, flag_view systems, flag_view y)
{
    const FLAG_Dim k = systems.n / 2, blocks = v.n / k;
    const flag_view each_v = repeated(flag_block(v, 0, 0, v.m, k), blocks, k * v.cs);
    const flag_view each_y = repeated(flag_block(y, 0, 0, y.m, k), blocks, k * y.cs);
    const flag_view g = repeated(flag_block(systems, 0, 0, k, k), blocks, k);
    const flag_view t = repeated(flag_block(systems, 0, k, k, k), blocks, k);

    multiply(b, 1.0, flag_op_of(FLAG_CONJ_TRANSPOSE, each_v), each_v, 0.0, g);
    run(b, (flag_op){.kind = OP_FILL, .c = flag_block(systems, 0, k, v.n, k)});
    run(b, (flag_op){.kind = OP_FILL, .alpha = flag_value(1.0), .c = flag_diagonal(t)});
    run(b, (flag_op){.kind = OP_PRODUCT, .a = tau, .c = flag_block(systems, 0, 0, tau.m, 2 * k)});
    substitute(b, REGION_UPPER, g, t);
    multiply(b, 1.0, each_v, t, 0.0, each_y);
}

FLAG_Error flag_reflect_together(flag_device *device, const flag_op *op)
{
    const flag_view c = op->c;
    const FLAG_Dim count = op->a.n, blocks = (count + BLOCK - 1) / BLOCK;
    const FLAG_Dim k = round_up((count + blocks - 1) / blocks, ALIGNMENT), padded = blocks * k;
    const FLAG_Dim ld = round_up(c.m, ALIGNMENT);
    flag_view all = flag_dense(NULL, c.type, 2 * padded * (ld + k) + k * c.n, 1);
    if (!take_scratch(device, &all))
        return FLAG_ERROR_MEMORY;
    const flag_view both = flag_dense(all.data, c.type, ld, 2 * padded);
    const flag_view v = flag_block(both, 0, 0, c.m, padded);
    const flag_view y = flag_block(both, 0, padded, c.m, padded);
    const flag_view systems =
        flag_dense(flag_address(all, 2 * padded * ld, 0), c.type, padded, 2 * k);
    const flag_view x = flag_dense(flag_address(all, 2 * padded * (ld + k), 0), c.type, k, c.n);

    reflector_block b = {.device = device};
    run(&b, (flag_op){.kind = OP_UNIT_LOWER, .a = op->a, .c = flag_block(v, 0, 0, c.m, count)});
    run(&b, (flag_op){.kind = OP_FILL, .c = flag_block(v, 0, count, c.m, padded - count)});
    make_y(&b, v, op->b, systems, y);
    for (FLAG_Dim s = 0; s < blocks; s++) {
        const FLAG_Dim j = (op->reversed ? blocks - 1 - s : s) * k, m = c.m - j;
        const flag_view rows = flag_block(c, j, 0, m, c.n);
        const flag_view right = flag_block(op->reversed ? v : y, j, j, m, k);
        const flag_view left = flag_block(op->reversed ? y : v, j, j, m, k);
        multiply(&b, 1.0, flag_op_of(FLAG_CONJ_TRANSPOSE, right), rows, 0.0, x);
        multiply(&b, -1.0, left, x, 1.0, rows);
    }
    device->backend->release(device, MEMORY_SCRATCH, all.data);
    return b.error;
}
