/* One small matrix, as a batch of one member. */
#ifndef FLAG_GPU_LONE_H
#define FLAG_GPU_LONE_H

#include "gpu.h"

/* OP_CHOL, OP_LU and OP_QR; OP_REFLECT; OP_SYMM. Each takes the kernel for batches where that is
 * faster. */
flag_kernel flag_gpu_lone_leaf, flag_gpu_lone_reflect, flag_gpu_lone_symm;

/* Whether the step of factored.h is the faster for one matrix with this result */
bool flag_gpu_sweeps_alone(const flag_device *device, flag_view c);

static inline flag_view flag_batch_of_one(flag_view v)
{
    v.count = 1;
    v.ms = flag_extent(v);
    return v;
}

#endif
