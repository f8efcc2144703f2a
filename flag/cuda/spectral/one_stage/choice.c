#include "cuda/spectral/kernels.h"
#include "reductions.h"

/* It leaves its vectors in b. */
static bool is_panel(const flag_op *op)
{
    return op->b.n > 1;
}

bool flag_gpu_reduces_on_chip(const flag_device *device, const flag_op *op)
{
    if (op->kind == OP_TO_TRIDIAGONAL)
        return flag_gpu_tridiagonal_fits(device, op->c);
    if (op->kind == OP_TO_BIDIAGONAL)
        return is_panel(op) ? flag_gpu_bidiagonal_panel_fits(device, op)
                            : flag_gpu_bidiagonal_fits(device, op->c);
    return is_panel(op) ? flag_gpu_hessenberg_panel_fits(device, op)
                        : flag_gpu_hessenberg_fits(device, op->c);
}

FLAG_Error flag_gpu_to_bidiagonal(flag_device *device, const flag_op *op)
{
    return (is_panel(op) ? flag_gpu_bidiagonal_panel : flag_gpu_bidiagonal_on_chip)(device, op);
}

FLAG_Error flag_gpu_to_hessenberg(flag_device *device, const flag_op *op)
{
    return (is_panel(op) ? flag_gpu_hessenberg_panel : flag_gpu_hessenberg_on_chip)(device, op);
}
