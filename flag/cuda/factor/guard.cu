/* The guards, in one block. A warp takes a row at a time. Each thread leaves its sum in shared
   memory, and the sums are folded as a tree, with a barrier before each level. */
#include "backend/guard.h"
#include "cuda/common/kernel.cuh"

namespace flag
{
namespace
{

constexpr int THREADS = 1024;

template <class T>
__global__ void __launch_bounds__(THREADS) guard_kernel(const flag_op op)
{
    __shared__ double sums[THREADS];
    double penalties = 0.0;
    for (FLAG_Dim i = warp(); i < op.a.m; i += THREADS / WARP) {
        const FLAG_Dim end = flag_guard_row_end(&op, i);
#pragma unroll 4
        for (FLAG_Dim j = i + lane(); j < end; j += WARP) {
            const Wide<T> x = load<T>(op.a, i, j);
            penalties += flag_guard_penalty(&op, i == j, real(x), imag(x));
        }
    }

    sums[threadIdx.x] = penalties;
    for (unsigned half = THREADS / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            sums[threadIdx.x] += sums[threadIdx.x + half];
    }
    if (threadIdx.x == 0)
        element<int32_t>(op.c, 0, 0) = flag_guard_passes(&op, sums[0]);
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_guard(flag_device *device, const flag_op *op)
{
    using namespace flag;
    return with_type(op->a.type, [&](auto t) {
        return launch_kernel(device, guard_kernel<decltype(t)>, 1, THREADS, *op);
    });
}
