/* The LU leaf: recursion on the columns, down to what the fused panel takes. */
#include "gpu.h"

/* Runs a step unless an earlier one has failed, or it has nothing to do. */
static void run(flag_device *device, FLAG_Error *error, flag_kernel *kernel, flag_op op)
{
    if (*error == FLAG_SUCCESS && !flag_is_empty(op.c))
        *error = kernel(device, &op);
}

static void permute(flag_device *device, FLAG_Error *error, const flag_op *part, flag_view c)
{
    if (part->pivoting && !flag_is_empty(part->c))
        run(device, error, flag_gpu_permute, (flag_op){.kind = OP_PERMUTE, .a = part->a, .c = c});
}

/* The part of the factorization that takes `width` columns from (k, k) on. */
static flag_op part_of(const flag_op *op, FLAG_Dim k, FLAG_Dim width)
{
    flag_op part = *op;
    part.c = flag_block(op->c, k, k, op->c.m - k, width);
    part.first_column += k;
    if (op->pivoting)
        part.a = flag_block(op->a, k, 0, flag_min(part.c.m, width), 1);
    return part;
}

/* A column too tall for the fused panel. */
static FLAG_Error factor_column(flag_device *device, const flag_op *op)
{
    const flag_view pivot = flag_block(op->c, 0, 0, 1, 1);
    const flag_view below = flag_block(op->c, 1, 0, op->c.m - 1, 1);
    FLAG_Error error = FLAG_SUCCESS;
    run(device, &error, flag_gpu_reduce, (flag_op){.kind = OP_AMAX, .a = op->c, .c = op->a});
    permute(device, &error, op, op->c);
    run(device, &error, flag_gpu_check_pivots,
        (flag_op){.kind = OP_CHECK, .c = pivot, .first_column = op->first_column});
    run(device, &error, flag_gpu_map,
        (flag_op){.kind = OP_DIVIDE, .alpha = {.stored = pivot}, .c = below, .pivoting = true});
    return error;
}

FLAG_Error flag_gpu_lu(flag_device *device, const flag_op *op)
{
    const flag_view a = op->c;
    FLAG_Error error = FLAG_SUCCESS;
    if (flag_gpu_panel_fits(device, a)) {
        run(device, &error, flag_gpu_lu_panel, *op);
        permute(device, &error, op, a);
        return error;
    }
    if (a.n == 1)
        return factor_column(device, op);

    const FLAG_Dim k = flag_gpu_left_part(a);
    const flag_op left = part_of(op, 0, k);
    const flag_op right = part_of(op, k, a.n - k);
    const flag_view u12 = flag_block(a, 0, k, k, a.n - k);
    const flag_view l21 = flag_block(a, k, 0, a.m - k, k);
    const flag_scalar one = flag_value(1.0);

    run(device, &error, flag_gpu_lu, left);
    permute(device, &error, &left, flag_block(a, 0, k, a.m, a.n - k));
    run(device, &error, flag_gpu_trsm,
        (flag_op){.kind = OP_TRSM,
                  .alpha = one,
                  .a = flag_block(a, 0, 0, k, k),
                  .c = u12,
                  .region = REGION_LOWER,
                  .unit_diagonal = true});
    run(device, &error, flag_gpu_gemm,
        (flag_op){.kind = OP_GEMM,
                  .alpha = flag_value(-1.0),
                  .a = l21,
                  .b = u12,
                  .beta = one,
                  .c = right.c});
    run(device, &error, flag_gpu_lu, right);
    permute(device, &error, &right, l21);
    return error;
}
