/* OP_REFLECT on short columns, of one matrix or of a batch, on the tensor cores. */
#ifndef FLAG_GPU_REFLECT_HELD_H
#define FLAG_GPU_REFLECT_HELD_H

#include "cuda/gpu.h"

#ifdef __cplusplus
extern "C" {
#endif

/* By that kernel if the second call says so, and otherwise by products. */
flag_kernel flag_gpu_reflect;
bool flag_gpu_holds_reflected(const flag_device *device, const flag_op *op);

#ifdef __cplusplus
}
#endif

#endif
