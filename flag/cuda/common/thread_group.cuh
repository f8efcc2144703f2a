/* A block of whole warps as a thread group. In a reduction each warp merges its values by shuffles
   and leaves the result in shared memory. One barrier publishes those, and a second keeps the next
   reduction from overwriting them.

   The including file first sets GROUP_WARPS, since loops are quicker with a constant stride. */
#pragma once

#include "backend/thread_group.h"
#include "kernel.cuh"

namespace flag
{

constexpr int GROUP_THREADS = GROUP_WARPS * WARP;

template <class Value, class Merge>
FLAG_DEVICE Value merge_warps(Value of_warp, Merge merge)
{
    __shared__ Value values[GROUP_WARPS];
    if (lane() == 0)
        values[warp()] = of_warp;
    __syncthreads();
    Value merged = values[0];
#pragma unroll
    for (int k = 1; k < GROUP_WARPS; k++)
        merged = merge(merged, values[k]);
    __syncthreads();
    return merged;
}

} // namespace flag

FLAG_GROUP FLAG_Dim group_rank(void)
{
    return threadIdx.x;
}

FLAG_GROUP FLAG_Dim group_size(void)
{
    return flag::GROUP_THREADS;
}

FLAG_GROUP void group_meet(void)
{
    __syncthreads();
}

FLAG_GROUP double group_sum(double term)
{
    return flag::merge_warps(flag::warp_sum(term), [](double p, double q) { return p + q; });
}

FLAG_GROUP flag_bid group_best(flag_bid bid)
{
#pragma unroll
    for (int distance = flag::WARP / 2; distance > 0; distance /= 2)
        bid = better_bid(bid, bid_of(__shfl_xor_sync(~0U, bid.merit, distance),
                                     __shfl_xor_sync(~0U, bid.index, distance)));
    return flag::merge_warps(bid, [](flag_bid p, flag_bid q) { return better_bid(p, q); });
}
