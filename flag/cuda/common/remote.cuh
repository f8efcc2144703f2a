/* Stores into the shared memory of another block of the cluster, on Hopper from CUDA 12.1 on. A
   barrier in that block counts the bytes that arrive. */
#pragma once

#include <cstring>

#include "kernel.cuh"

/* From CUDA 12.8 on, a wait can acquire shared memory alone, which spares the L1 cache. */
#if CUDART_VERSION >= 12080
#define WAIT_ORDER ".relaxed"
#define WAIT_FENCE "fence.acquire.sync_restrict::shared::cluster.cluster;"
#else
#define WAIT_ORDER ".acquire"
#define WAIT_FENCE ""
#endif

namespace flag
{

FLAG_DEVICE unsigned shared_address(const void *shared)
{
    return __cvta_generic_to_shared(shared);
}

FLAG_DEVICE unsigned remote_address(int block, const void *shared)
{
    unsigned address;
    asm("mapa.shared::cluster.u32 %0, %1, %2;"
        : "=r"(address)
        : "r"(shared_address(shared)), "r"(block));
    return address;
}

/* The cluster must meet before the first store. */
FLAG_DEVICE void open_barrier(uint64_t *barrier)
{
    asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(shared_address(barrier))
                 : "memory");
}

/* `to` and `barrier` are this block's own, and stand for those of the other. */
template <class V>
FLAG_DEVICE void store_remote(int block, V *to, V value, uint64_t *barrier)
{
    static_assert(sizeof(V) % sizeof(int4) == 0);
    constexpr int WORDS = sizeof(V) / sizeof(int);
    int w[WORDS];
    memcpy(w, &value, sizeof value);
    const unsigned address = remote_address(block, to), counter = remote_address(block, barrier);
#pragma unroll
    for (int k = 0; k < WORDS; k += 4)
        asm volatile("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.b32"
                     "    [%0], {%2, %3, %4, %5}, [%1];" ::"r"(address + 4 * k),
                     "r"(counter), "r"(w[k]), "r"(w[k + 1]), "r"(w[k + 2]), "r"(w[k + 3])
                     : "memory");
}

/* Thread 0 must take part. */
FLAG_DEVICE void expect_bytes(uint64_t *barrier, int bytes)
{
    if (threadIdx.x == 0)
        asm volatile(
            "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(shared_address(barrier)),
            "r"(bytes)
            : "memory");
}

/* Waits until those have come. The parity is that of the number of earlier waits at this barrier.
 */
FLAG_DEVICE void await_expected(uint64_t *barrier, int parity)
{
    for (int passed = 0; !passed;)
        asm volatile("{ .reg .pred passed;"
                     "mbarrier.try_wait.parity" WAIT_ORDER
                     ".cluster.shared::cta.b64 passed, [%1], %2;"
                     "selp.b32 %0, 1, 0, passed; }"
                     : "=r"(passed)
                     : "r"(shared_address(barrier)), "r"(parity)
                     : "memory");
    asm volatile(WAIT_FENCE ::: "memory");
}

FLAG_DEVICE void await_bytes(uint64_t *barrier, int bytes, int parity)
{
    expect_bytes(barrier, bytes);
    await_expected(barrier, parity);
}

} // namespace flag
