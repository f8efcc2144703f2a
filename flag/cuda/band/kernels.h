/* Kernels for one band, and whether an operation fits them. */
#ifndef FLAG_GPU_BAND_KERNELS_H
#define FLAG_GPU_BAND_KERNELS_H

#include "cuda/gpu.h"

#ifdef __cplusplus
extern "C" {
#endif

/* OP_LU of a band that is too wide for a window */
flag_kernel flag_gpu_relay;
bool flag_gpu_relay_fits(const flag_device *device, const flag_op *op);

/* An OP_SOLVE with `pivoting`, also on a batch. It fails from a growth of alpha. */
flag_kernel flag_gpu_whole_solve;
bool flag_gpu_whole_solve_fits(const flag_device *device, const flag_op *op);

/* choice.c: any OP_SOLVE */
flag_kernel flag_gpu_any_band_solve;

/* OP_TRSM and OP_ELIMINATE */
flag_kernel flag_gpu_band_substitute;
bool flag_gpu_band_substitute_fits(const flag_device *device, const flag_op *op);

#ifdef __cplusplus
}
#endif

#endif
