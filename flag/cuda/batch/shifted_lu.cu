/* The `shifted` LU of a Householder reconstruction, for square members. A block takes one, where it
   is, by the right-looking loop. One barrier follows a column's division, and one its update. */
#include "cuda/common/shifted_pivot.cuh"
#include "scalars.cuh"

namespace flag
{
namespace
{

constexpr int MOST_THREADS = 512;

template <class T>
__global__ void __launch_bounds__(MOST_THREADS) shifted_kernel(const flag_view batch, bool by_phase)
{
    const flag_view a = flag_member(batch, blockIdx.x);
    const int n = a.n;
    for (int k = 0; k < n; k++) {
        const T pivot = shifted_pivot(element<T>(a, k, k), by_phase);
        for (int i = k + 1 + threadIdx.x; i < n; i += blockDim.x)
            element<T>(a, i, k) = element<T>(a, i, k) * inverse(pivot);
        __syncthreads();
        if (threadIdx.x == 0)
            element<T>(a, k, k) = pivot;
        const int rest = n - k - 1;
        for (int e = threadIdx.x; e < rest * rest; e += blockDim.x) {
            const int i = k + 1 + e % rest, j = k + 1 + e / rest;
            element<T>(a, i, j) =
                less_multiple(element<T>(a, i, j), element<T>(a, i, k), element<T>(a, k, j));
        }
        __syncthreads();
    }
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_shifted_lu(flag_device *device, const flag_op *op)
{
    using namespace flag;
    constexpr int ELEMENTS_PER_THREAD = 4;
    const FLAG_Dim warps = pieces(op->c.n * op->c.n, ELEMENTS_PER_THREAD * WARP);
    return with_type(op->c.type, [&](auto t) {
        return launch_kernel(device, shifted_kernel<decltype(t)>, flag_member_count(op->c),
                             flag_min(warps * WARP, MOST_THREADS), op->c, op->hermitian);
    });
}
