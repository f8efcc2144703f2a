/* Single precision on Hopper's tensor cores for bfloat16, at its full accuracy. */
#ifndef FLAG_GPU_PRODUCT_SPLIT_H
#define FLAG_GPU_PRODUCT_SPLIT_H

#include "cuda/gpu.h"

#ifdef __cplusplus
extern "C" {
#endif

/* OP_GEMM and OP_SYRK, also on a batch, if the device has it for their type */
flag_kernel flag_gpu_split_product;
bool flag_gpu_has_split_product(const flag_device *device, FLAG_Datatype type);

#ifdef __cplusplus
}
#endif

#endif
