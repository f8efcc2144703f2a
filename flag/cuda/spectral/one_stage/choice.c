#include "cuda/spectral/kernels.h"
#include "reductions.h"

bool flag_gpu_reduces_on_chip(const flag_device *device, const flag_op *op)
{
    if (op->kind == OP_TO_HESSENBERG)
        return false;
    return op->kind == OP_TO_TRIDIAGONAL ? flag_gpu_tridiagonal_fits(device, op->c)
                                         : flag_gpu_bidiagonal_fits(device, op->c);
}
