/* The kernels for the kinds of backend/spectral.h. Each takes one matrix or a batch. */
#ifndef FLAG_GPU_SPECTRAL_KERNELS_H
#define FLAG_GPU_SPECTRAL_KERNELS_H

#include "cuda/gpu.h"

#ifdef __cplusplus
extern "C" {
#endif

#define UNTIL_IT_LANDS __attribute__((weak))

UNTIL_IT_LANDS flag_kernel flag_gpu_to_tridiagonal;
UNTIL_IT_LANDS flag_kernel flag_gpu_to_bidiagonal;
UNTIL_IT_LANDS flag_kernel flag_gpu_chase;
UNTIL_IT_LANDS flag_kernel flag_gpu_chase_apply;
UNTIL_IT_LANDS flag_kernel flag_gpu_bisect;
UNTIL_IT_LANDS flag_kernel flag_gpu_tridiagonal_evd;
UNTIL_IT_LANDS flag_kernel flag_gpu_bidiagonal_svd;
UNTIL_IT_LANDS flag_kernel flag_gpu_small_hevd;
UNTIL_IT_LANDS flag_kernel flag_gpu_small_svd;

/* Whether a kernel takes the shapes of a reduction in one stage, or of OP_HEVD or OP_SVD */
UNTIL_IT_LANDS bool flag_gpu_reduces_on_chip(const flag_device *device, const flag_op *op);
UNTIL_IT_LANDS bool flag_gpu_decomposes_on_chip(const flag_device *device, const flag_op *op);

static inline bool flag_gpu_fuses_spectral(const flag_device *device, const flag_op *op)
{
    bool (*const takes)(const flag_device *, const flag_op *) =
        op->kind == OP_HEVD || op->kind == OP_SVD ? flag_gpu_decomposes_on_chip
                                                  : flag_gpu_reduces_on_chip;
    return takes != NULL && takes(device, op);
}

#ifdef __cplusplus
}
#endif

#endif
