/* The two kernels for OP_CHASE. Each takes one matrix or a batch. */
#ifndef FLAG_GPU_SPECTRAL_CHASE_H
#define FLAG_GPU_SPECTRAL_CHASE_H

#include "cuda/gpu.h"

#ifdef __cplusplus
extern "C" {
#endif

/* With the band on chip, if it fits */
flag_kernel flag_gpu_chase_on_chip;
bool flag_gpu_chase_fits_on_chip(const flag_device *device, const flag_op *op);

/* With any band, in global memory */
flag_kernel flag_gpu_chase_in_memory;

#ifdef __cplusplus
}
#endif

#endif
