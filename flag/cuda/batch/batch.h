/* The kernels for batches. Each takes all members in one launch. Those that can fail say so as
   report.cuh describes. */
#ifndef FLAG_GPU_BATCH_H
#define FLAG_GPU_BATCH_H

#include "cuda/gpu.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The most rows of a member that the leaves and OP_REFLECT hold. All kernels but flag_gpu_batch_map
   take operands of up to its square in elements. */
enum { TALLEST_MEMBER = 1024 };

/* The element-wise kinds and OP_SQRT; the reductions, those of columns and OP_CHECK */
flag_kernel flag_gpu_batch_map, flag_gpu_batch_reduce;

/* For members of any size: OP_GEMM to OP_SYR2K; OP_TRMM, OP_TRSM, OP_TRINV and OP_TTMM; OP_PERMUTE;
   OP_REFLECT */
flag_kernel flag_gpu_batch_product, flag_gpu_batch_triangle, flag_gpu_batch_swaps,
    flag_gpu_batch_reflectors;

/* The leaves, and the most columns that each takes with the rows and the type of c */
flag_kernel flag_gpu_batch_chol, flag_gpu_batch_lu, flag_gpu_batch_qr;
enum { WIDEST_BATCH_CHOL = 128 };
FLAG_Dim flag_gpu_widest_batch_lu(flag_view c);
FLAG_Dim flag_gpu_widest_batch_qr(flag_view c);

/* report.cu. Gives an operation to `run` as one step, in which the lowest member to fail counts. */
FLAG_Error flag_gpu_batch_step(flag_device *device, const flag_op *op, flag_kernel *run);

/* Any operation, a member at a time, by the kernels for one matrix */
flag_kernel flag_gpu_batch_in_turn;

#ifdef __cplusplus
}
#endif

#endif
