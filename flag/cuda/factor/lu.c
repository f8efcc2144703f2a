/* The LU leaf, LAPACK's getrf: recursion on the columns, down to what one kernel takes. Each
   panel's exchanges go across the whole leaf at once, which each step carries as its b. That takes
   fewer launches than the exchanges of the recursion would. */
#include "backend/split.h"
#include "lu_panels.h"

/* The kernel that takes all of this part, if any. */
static flag_kernel *kernel_for(const flag_device *device, const flag_op *part)
{
    const flag_view a = part->c;
    if (a.n <= flag_min(a.m, flag_gpu_lu_pipeline_width(device, a)))
        return flag_gpu_lu_pipeline;
    if (a.n > a.m || !part->pivoting)
        return NULL;
    if (a.m > PANEL_ROWS_PER_BLOCK && flag_gpu_panel_fits(device, a))
        return flag_gpu_lu_panel;
    const FLAG_Dim parts = flag_type_is_complex(a.type) ? 2 : 1;
    return a.n * parts <= TALL_PANEL_WIDTH ? flag_gpu_lu_tall : NULL;
}

/* Applies a part's pivots across the leaf. */
static FLAG_Error exchange_rows(flag_device *device, const flag_op *part)
{
    const flag_view leaf = part->b;
    const flag_view rows = flag_block(leaf, leaf.m - part->c.m, 0, part->c.m, leaf.n);
    return flag_gpu_permute(device, &(flag_op){.kind = OP_PERMUTE, .a = part->a, .c = rows});
}

/* The kernels give a row to a thread, so a tall part that is stored by rows is faster as a copy by
   columns, most of all beyond the fused panel. The recursion first cuts it down to MOST_BYTES.
   A wider leaf belongs to a large matrix, whose products need the memory. */
static bool is_worth_a_copy(const flag_device *device, const flag_op *part)
{
    enum { LEAST_ROWS = 2049, LEAST_WIDTH = 32, MOST_WIDTH = 256, MOST_BYTES = 96 << 20 };
    const flag_view a = part->c, leaf = part->b;
    const bool pays = a.m > device->advice.panel_rows
                          ? leaf.n >= TALL_PANEL_WIDTH
                          : a.m >= LEAST_ROWS && leaf.n >= LEAST_WIDTH && leaf.n <= MOST_WIDTH;
    return pays && part->pivoting && a.rs > a.cs && a.n > 1 && flag_dense_bytes(a) <= MOST_BYTES;
}

/* The copy is a leaf of its own. It comes back last, since the exchanges also cross its place. */
static FLAG_Error factor_copy(flag_device *device, const flag_op *part, void *data)
{
    flag_op copy = *part;
    copy.c = flag_packed(data, part->c);
    FLAG_Error error =
        flag_dispatch(device, &(flag_op){.kind = OP_COPY, .a = part->c, .c = copy.c});
    if (error == FLAG_SUCCESS)
        error = flag_gpu_lu(device, &copy);
    if (error == FLAG_SUCCESS && part->c.n < part->b.n)
        error = exchange_rows(device, part);
    if (error == FLAG_SUCCESS)
        error = flag_dispatch(device, &(flag_op){.kind = OP_COPY, .a = copy.c, .c = part->c});
    flag_gpu_release(device, MEMORY_SCRATCH, data);
    return error;
}

/* Without memory for a copy, a part is factored in place. This passes over the exchanges of the
   recursion, which the panels have made. */
static FLAG_Error take_step(flag_device *device, const flag_op *op)
{
    if (op->kind != OP_LU)
        return op->kind == OP_PERMUTE ? FLAG_SUCCESS : flag_dispatch(device, op);
    void *const room = is_worth_a_copy(device, op)
                           ? flag_gpu_allocate(device, MEMORY_SCRATCH, flag_dense_bytes(op->c))
                           : NULL;
    if (room != NULL)
        return factor_copy(device, op, room);

    flag_kernel *const kernel = kernel_for(device, op);
    const bool ends_in_solve = !op->pivoting && op->c.m > op->c.n;
    if (kernel == NULL)
        return flag_split(device, op, ends_in_solve ? op->c.n : flag_gpu_left_part(op->c),
                          take_step);

    const FLAG_Error error = kernel(device, op);
    return error == FLAG_SUCCESS && op->pivoting ? exchange_rows(device, op) : error;
}

FLAG_Error flag_gpu_lu(flag_device *device, const flag_op *op)
{
    flag_op whole = *op;
    whole.b = op->c;
    return take_step(device, &whole);
}
