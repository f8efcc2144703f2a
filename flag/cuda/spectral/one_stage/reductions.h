/* Whether the device can keep a matrix, or each member of a batch, on chip while it reduces it. */
#ifndef FLAG_GPU_REDUCTIONS_H
#define FLAG_GPU_REDUCTIONS_H

#include "cuda/gpu.h"

#ifdef __cplusplus
extern "C" {
#endif

bool flag_gpu_tridiagonal_fits(const flag_device *device, flag_view a);
bool flag_gpu_bidiagonal_fits(const flag_device *device, flag_view a);
bool flag_gpu_hessenberg_fits(const flag_device *device, flag_view a);

/* The two forms of these kinds, and whether the kernel for panels suits one */
flag_kernel flag_gpu_bidiagonal_on_chip, flag_gpu_bidiagonal_panel;
flag_kernel flag_gpu_hessenberg_on_chip, flag_gpu_hessenberg_panel;
bool flag_gpu_bidiagonal_panel_fits(const flag_device *device, const flag_op *op);
bool flag_gpu_hessenberg_panel_fits(const flag_device *device, const flag_op *op);

#ifdef __cplusplus
}
#endif

#endif
