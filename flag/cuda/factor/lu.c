/* The LU leaf, LAPACK's getrf: recursion on the columns, down to what the fused panel takes. Each
   panel's exchanges go across the whole leaf at once, which each step carries as its b. That takes
   fewer launches than the exchanges of the recursion would. */
#include "backend/split.h"
#include "cuda/gpu.h"

/* Runs a step unless an earlier one has failed, or it has nothing to do. */
static void run(flag_device *device, FLAG_Error *error, flag_kernel *kernel, flag_op op)
{
    if (*error == FLAG_SUCCESS && !flag_is_empty(op.c))
        *error = kernel(device, &op);
}

static void exchange_rows(flag_device *device, FLAG_Error *error, const flag_op *part)
{
    const flag_view leaf = part->b;
    const flag_view rows = flag_block(leaf, leaf.m - part->c.m, 0, part->c.m, leaf.n);
    if (part->pivoting)
        run(device, error, flag_gpu_permute,
            (flag_op){.kind = OP_PERMUTE, .a = part->a, .c = rows});
}

/* A column too tall for the fused panel. It takes several launches, and is much slower. */
static FLAG_Error factor_column(flag_device *device, const flag_op *op)
{
    const flag_view pivot = flag_block(op->c, 0, 0, 1, 1);
    const flag_view below = flag_block(op->c, 1, 0, op->c.m - 1, 1);
    FLAG_Error error = FLAG_SUCCESS;
    run(device, &error, flag_gpu_reduce, (flag_op){.kind = OP_AMAX, .a = op->c, .c = op->a});
    exchange_rows(device, &error, op);
    if (!op->quiet)
        run(device, &error, flag_gpu_check_pivots,
            (flag_op){.kind = OP_CHECK, .c = pivot, .first_column = op->first_column});
    run(device, &error, flag_gpu_map,
        (flag_op){.kind = OP_DIVIDE, .alpha = {.stored = pivot}, .c = below, .pivoting = true});
    return error;
}

/* It passes over the exchanges of the recursion, which the panels have made. */
static FLAG_Error take_step(flag_device *device, const flag_op *op)
{
    const flag_view a = op->c;
    if (op->kind != OP_LU)
        return op->kind == OP_PERMUTE ? FLAG_SUCCESS : flag_dispatch(device, op);
    if (flag_gpu_panel_fits(device, a)) {
        FLAG_Error error = flag_gpu_lu_panel(device, op);
        exchange_rows(device, &error, op);
        return error;
    }
    return a.n == 1 ? factor_column(device, op)
                    : flag_split(device, op, flag_gpu_left_part(a), take_step);
}

FLAG_Error flag_gpu_lu(flag_device *device, const flag_op *op)
{
    flag_op whole = *op;
    whole.b = op->c;
    return take_step(device, &whole);
}
