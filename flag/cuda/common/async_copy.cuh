/* Copies from global to shared memory that pass no register. */
#pragma once

#include "kernel.cuh"

namespace flag
{

/* Queues a copy of BYTES, or of as many zeros if there is no source. */
template <int BYTES>
FLAG_DEVICE void copy_async(void *to, const void *from, bool exists)
{
    const unsigned address = __cvta_generic_to_shared(to);
    if constexpr (BYTES == 16)
        asm volatile("{ .reg .pred none; setp.eq.b32 none, %2, 0;"
                     "cp.async.cg.shared.global [%0], [%1], 16, none; }" ::"r"(address),
                     "l"(from), "r"(int(exists)));
    else
        asm volatile("{ .reg .pred none; setp.eq.b32 none, %2, 0;"
                     "cp.async.ca.shared.global [%0], [%1], %3, none; }" ::"r"(address),
                     "l"(from), "r"(int(exists)), "n"(BYTES));
}

FLAG_DEVICE void commit_copies()
{
    asm volatile("cp.async.commit_group;" ::: "memory");
}

/* Waits until this thread's copies have arrived, but for the newest PENDING groups. */
template <int PENDING = 0>
FLAG_DEVICE void await_own_copies()
{
    asm volatile("cp.async.wait_group %0;" ::"n"(PENDING) : "memory");
}

/* The same for all threads of the block. */
template <int PENDING>
FLAG_DEVICE void await_copies()
{
    await_own_copies<PENDING>();
    __syncthreads();
}

} // namespace flag
