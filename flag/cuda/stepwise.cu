/* A step of stepwise regression in one launch. A block is a team, and takes a column at a time,
   with its threads along the rows. All data stays in global memory, where the L2 cache holds W up
   to an order of about 2000. Blocks share nothing that the launch writes.

   At a meeting each warp merges its values by shuffles and leaves the result in shared memory. One
   barrier publishes those, and a second keeps the next meeting from overwriting them. */
#include "kernel.cuh"
#include "stepwise_steps.h"

namespace flag
{
namespace
{

constexpr int WARPS = 4, THREADS = WARPS * WARP;

/* Each block reads all the merits, so more than can run at once would only add to that. */
constexpr int BLOCKS_PER_MULTIPROCESSOR = 8;

template <class Value, class Merge>
FLAG_DEVICE Value merge_warps(Value of_warp, Merge merge)
{
    __shared__ Value values[WARPS];
    if (lane() == 0)
        values[warp()] = of_warp;
    __syncthreads();
    Value merged = values[0];
#pragma unroll
    for (int k = 1; k < WARPS; k++)
        merged = merge(merged, values[k]);
    __syncthreads();
    return merged;
}

__global__ void __launch_bounds__(THREADS, BLOCKS_PER_MULTIPROCESSOR)
    stepwise_kernel(const flag_stepwise_op op)
{
    flag_stepwise_take(&op, blockIdx.x, gridDim.x);
}

} // namespace
} // namespace flag

FLAG_TEAM FLAG_Dim team_rank(void)
{
    return threadIdx.x;
}

FLAG_TEAM FLAG_Dim team_size(void)
{
    return flag::THREADS;
}

FLAG_TEAM double team_sum(double term)
{
    return flag::merge_warps(flag::warp_sum(term), [](double p, double q) { return p + q; });
}

FLAG_TEAM flag_bid team_best(flag_bid bid)
{
#pragma unroll
    for (int distance = flag::WARP / 2; distance > 0; distance /= 2)
        bid = better_bid(bid, bid_of(__shfl_xor_sync(~0U, bid.merit, distance),
                                     __shfl_xor_sync(~0U, bid.index, distance)));
    return flag::merge_warps(bid, [](flag_bid p, flag_bid q) { return better_bid(p, q); });
}

FLAG_Error flag_gpu_stepwise(flag_device *device, const flag_stepwise_op *op)
{
    const int most = flag::BLOCKS_PER_MULTIPROCESSOR * flag_gpu_of(device)->multiprocessors;
    return flag::launch_kernel(device, flag::stepwise_kernel, unsigned(flag_min(op->W.n, most)),
                               flag::THREADS, *op);
}
