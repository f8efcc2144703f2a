/* How the blocks of one launch share out tiles and wait for each other. Counters in global memory
   start at zero and only grow. Tiles are handed out in an order in which each depends on earlier
   ones alone, so no wait can last for ever. Who computes a tile has no bearing on its bits. */
#pragma once

#include "shape.cuh"

namespace flag
{

/* Reads a counter, and with it everything that was written before it took that value. */
FLAG_DEVICE int acquire(const int *counter)
{
    int value;
    asm volatile("ld.acquire.gpu.global.b32 %0, [%1];" : "=r"(value) : "l"(counter) : "memory");
    return value;
}

/* Sets a counter once the whole block's writes are done. Thread 0 stays free to poll. */
FLAG_DEVICE void announce(int *counter, int value)
{
    __syncthreads();
    if (threadIdx.x == TILE_THREADS - WARP)
        asm volatile("st.release.gpu.global.b32 [%0], %1;" ::"l"(counter), "r"(value) : "memory");
}

/* Sets one bit of a counter once this warp's writes are done. */
FLAG_DEVICE void announce_bit(int *counter, int bit)
{
    __syncwarp();
    if (lane() == 0)
        asm volatile("red.release.gpu.global.or.b32 [%0], %1;" ::"l"(counter), "r"(1 << bit)
                     : "memory");
}

/* Raises a counter once this warp's writes are done, and those that it has waited for. */
FLAG_DEVICE void announce_at_least(int *counter, int value)
{
    __syncwarp();
    if (lane() == 0)
        asm volatile("red.release.gpu.global.max.s32 [%0], %1;" ::"l"(counter), "r"(value)
                     : "memory");
    __syncwarp();
}

/* At a named barrier, one warp tells others, without waiting. `warps` counts all of them. */
FLAG_DEVICE void signal(int barrier, int warps)
{
    asm volatile("bar.arrive %0, %1;" ::"r"(barrier), "r"(warps * WARP) : "memory");
}

FLAG_DEVICE void await(int barrier, int warps)
{
    asm volatile("bar.sync %0, %1;" ::"r"(barrier), "r"(warps * WARP) : "memory");
}

/* The result of f on thread 0, for the whole block. It is a barrier too. */
template <class F>
FLAG_DEVICE int from_first_thread(F f)
{
    __shared__ int slot;
    if (threadIdx.x == 0)
        slot = f();
    __syncthreads();
    const int result = slot;
    __syncthreads();
    return result;
}

FLAG_DEVICE int next_ticket(int *tickets)
{
    return from_first_thread([&] { return atomicAdd(tickets, 1); });
}

/* Waits until `poll` gives more than `seen`, and returns that. */
template <class F>
FLAG_DEVICE int await_more(int seen, F poll)
{
    return from_first_thread([&] {
        int now = poll();
        while (now <= seen)
            now = poll();
        return now;
    });
}

/* The same for one warp, whose lanes leave together. */
template <class F>
FLAG_DEVICE void await_in_warp(int seen, F poll)
{
    while (__any_sync(~0U, poll() <= seen))
        continue;
}

} // namespace flag
