/* The QR leaf: recursion on the columns, down to what one launch takes. */
#include "gpu.h"
#include "reflect.h"

/* The part of the factorization that takes `width` columns from (k, k) on. */
static flag_op part_of(const flag_op *op, FLAG_Dim k, FLAG_Dim width)
{
    const flag_view c = flag_block(op->c, k, k, op->c.m - k, width);
    return (flag_op){.kind = OP_QR, .a = flag_block(op->a, k, 0, flag_min(c.m, c.n), 1), .c = c};
}

FLAG_Error flag_gpu_qr(flag_device *device, const flag_op *op)
{
    const flag_view a = op->c;
    const bool is_conditional = op->b.data != NULL;
    if (!is_conditional && flag_gpu_panel_fits(device, a))
        return flag_gpu_qr_panel(device, op);
    if (is_conditional || a.n <= QR_SWEEP_WIDTH)
        return flag_gpu_qr_sweep(device, op);

    const flag_op left = part_of(op, 0, flag_gpu_left_part(a));
    const flag_op right = part_of(op, left.c.n, a.n - left.c.n);
    const flag_op update = {.kind = OP_REFLECT,
                            .a = left.c,
                            .b = left.a,
                            .c = flag_block(a, 0, left.c.n, a.m, right.c.n)};
    FLAG_Error error = flag_gpu_qr(device, &left);
    if (error == FLAG_SUCCESS)
        error = flag_reflect(device, &update);
    return error == FLAG_SUCCESS && right.c.m > 0 ? flag_gpu_qr(device, &right) : error;
}
