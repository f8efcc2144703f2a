/* The kernels of OP_LDL, which backend/ldl.h describes. Each takes a matrix or a batch. */
#ifndef FLAG_GPU_LDL_H
#define FLAG_GPU_LDL_H

#include "cuda/gpu.h"

#ifdef __cplusplus
extern "C" {
#endif

flag_kernel flag_gpu_ldl;

/* LDL_PANEL in two parts. The first gives the pivots, e and W, and the second does the rest. */
flag_kernel flag_gpu_ldl_search, flag_gpu_ldl_finish;

/* LDL_WHOLE in registers, up to this order */
flag_kernel flag_gpu_ldl_rows;
enum { MOST_LDL_ROWS = 32 };

/* LDL_WHOLE in shared memory, and whether that suits the members of `a` */
flag_kernel flag_gpu_ldl_small;
bool flag_gpu_ldl_is_small(const flag_device *device, flag_view a);

/* The other tasks */
flag_kernel flag_gpu_ldl_convert;

#ifdef __cplusplus
}
#endif

#endif
