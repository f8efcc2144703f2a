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

/* It passes over the exchanges of the recursion, which the panels have made. */
static FLAG_Error take_step(flag_device *device, const flag_op *op)
{
    if (op->kind != OP_LU)
        return op->kind == OP_PERMUTE ? FLAG_SUCCESS : flag_dispatch(device, op);
    flag_kernel *const kernel = kernel_for(device, op);
    const bool ends_in_solve = !op->pivoting && op->c.m > op->c.n;
    if (kernel == NULL)
        return flag_split(device, op, ends_in_solve ? op->c.n : flag_gpu_left_part(op->c),
                          take_step);

    const FLAG_Error error = kernel(device, op);
    if (error != FLAG_SUCCESS || !op->pivoting)
        return error;
    const flag_view leaf = op->b, rows = flag_block(leaf, leaf.m - op->c.m, 0, op->c.m, leaf.n);
    return flag_gpu_permute(device, &(flag_op){.kind = OP_PERMUTE, .a = op->a, .c = rows});
}

FLAG_Error flag_gpu_lu(flag_device *device, const flag_op *op)
{
    flag_op whole = *op;
    whole.b = op->c;
    return take_step(device, &whole);
}
