#include "slow.h"

#include <cstdint>

static __device__ uint64_t nanoseconds()
{
    uint64_t now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

/* One block. Each thread waits by the GPU's clock, then copies its share. */
static __global__ void wait_then_copy(uint64_t delay, double *to, const double *from, size_t count)
{
    for (const uint64_t start = nanoseconds(); nanoseconds() - start < delay;)
        __nanosleep(1000);
    for (size_t i = threadIdx.x; i < count; i += blockDim.x)
        to[i] = from[i];
}

cudaError_t slow_copy(cudaStream_t stream, int milliseconds, double *to, const double *from,
                      size_t count)
{
    wait_then_copy<<<1, 256, 0, stream>>>(milliseconds * uint64_t{1000000}, to, from, count);
    return cudaGetLastError();
}
