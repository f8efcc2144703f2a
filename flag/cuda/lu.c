/* The LU leaf: recursion on the columns, down to what the fused panel takes. */
#include "gpu.h"
#include "run.h"
#include "split.h"

/* Runs a step unless an earlier one has failed, or it has nothing to do. */
static void run(flag_device *device, FLAG_Error *error, flag_kernel *kernel, flag_op op)
{
    if (*error == FLAG_SUCCESS && !flag_is_empty(op.c))
        *error = kernel(device, &op);
}

static void permute(flag_device *device, FLAG_Error *error, const flag_op *part, flag_view c)
{
    if (part->pivoting)
        run(device, error, flag_gpu_permute, (flag_op){.kind = OP_PERMUTE, .a = part->a, .c = c});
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
    return a.n == 1 ? factor_column(device, op)
                    : flag_split(device, op, flag_gpu_left_part(a), flag_dispatch);
}
