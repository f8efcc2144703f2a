/* The kernels for the steps of eigenvalues and the SVD. Each takes one matrix or a batch. */
#ifndef FLAG_GPU_SPECTRAL_KERNELS_H
#define FLAG_GPU_SPECTRAL_KERNELS_H

#include "cuda/gpu.h"

#ifdef __cplusplus
extern "C" {
#endif

flag_kernel flag_gpu_to_tridiagonal, flag_gpu_to_bidiagonal, flag_gpu_to_hessenberg;
flag_kernel flag_gpu_chase, flag_gpu_chase_apply;
flag_kernel flag_gpu_bisect, flag_gpu_tridiagonal_evd, flag_gpu_bidiagonal_svd;
flag_kernel flag_gpu_small_hevd, flag_gpu_small_svd;

/* Whether a kernel takes the shapes of a reduction in one stage, or of OP_HEVD or OP_SVD */
bool flag_gpu_reduces_on_chip(const flag_device *device, const flag_op *op);
bool flag_gpu_decomposes_on_chip(const flag_device *device, const flag_op *op);

static inline bool flag_gpu_fuses_spectral(const flag_device *device, const flag_op *op)
{
    return op->kind == OP_HEVD || op->kind == OP_SVD ? flag_gpu_decomposes_on_chip(device, op)
                                                     : flag_gpu_reduces_on_chip(device, op);
}

#ifdef __cplusplus
}
#endif

#endif
