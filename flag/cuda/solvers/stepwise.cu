/* A step of stepwise regression in one launch. A block is a thread group, and takes a column at a
   time, with its threads along the rows. All data stays in global memory, where the L2 cache holds
   W up to an order of about 2000. Blocks share nothing that the launch writes. */
#include "backend/stepwise_steps.h"

constexpr int GROUP_WARPS = 4;
#include "cuda/common/thread_group.cuh"

namespace flag
{
namespace
{

/* Each block reads all the merits, so more than can run at once would only add to that. */
constexpr int BLOCKS_PER_MULTIPROCESSOR = 8;

__global__ void __launch_bounds__(GROUP_THREADS, BLOCKS_PER_MULTIPROCESSOR)
    stepwise_kernel(const flag_stepwise_op op)
{
    flag_stepwise_take(&op, blockIdx.x, gridDim.x);
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_stepwise(flag_device *device, const flag_stepwise_op *op)
{
    const int most = flag::BLOCKS_PER_MULTIPROCESSOR * flag_gpu_of(device)->has.multiprocessors;
    return flag::launch_kernel(device, flag::stepwise_kernel, unsigned(flag_min(op->W.n, most)),
                               flag::GROUP_THREADS, *op);
}
