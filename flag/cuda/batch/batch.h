/* The kernels for batches. Each takes all members in one launch. Those that can fail say so as
   report.cuh describes. */
#ifndef FLAG_GPU_BATCH_H
#define FLAG_GPU_BATCH_H

#include "cuda/gpu.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The element-wise kinds and OP_SQRT; the reductions, those of columns and OP_CHECK */
flag_kernel flag_gpu_batch_map, flag_gpu_batch_reduce;

/* For members of any size: OP_GEMM to OP_SYR2K; OP_TRMM, OP_TRSM, OP_TRINV and OP_TTMM; OP_PERMUTE;
   OP_REFLECT */
flag_kernel flag_gpu_batch_product, flag_gpu_batch_triangle, flag_gpu_batch_swaps,
    flag_gpu_batch_reflectors;

/* The same for OP_CHOL, OP_LU and OP_QR */
flag_kernel flag_gpu_batch_factor;

/* report.cu. Gives an operation to `run` as one step, in which the lowest member to fail counts. */
FLAG_Error flag_gpu_batch_step(flag_device *device, const flag_op *op, flag_kernel *run);

/* Any operation, a member at a time, by the kernels for one matrix */
flag_kernel flag_gpu_batch_in_turn;

#ifdef __cplusplus
}
#endif

#endif
