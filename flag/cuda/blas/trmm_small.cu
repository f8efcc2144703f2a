/* TRMM with a small triangle and few columns, where latency decides. A block takes one column, and
   a few lanes share each of its sums, straight from memory. A barrier parts the reads from the
   writes. */
#include "trmm_small.h"

#include "cuda/common/column.cuh"

namespace flag
{
namespace
{

constexpr int SHARES = 8, IN_FLIGHT = 4, MOST_THREADS = MOST_SMALL_TRMM_ORDER * SHARES;

/* The triangle is a lower one. */
template <class T>
__global__ void __launch_bounds__(MOST_THREADS)
    small_trmm_kernel(const flag_view l, const flag_view c, bool unit, const flag_scalar alpha)
{
    using W = Wide<T>;
    const int i = threadIdx.x / SHARES, share = threadIdx.x % SHARES;
    const int end = i < c.m ? i + !unit : 0;
    const bool stores = share == 0 && i < c.m;
    W sum = stores && unit ? load<T>(c, i, blockIdx.x) : W{};
    for (int first = share; first < end; first += IN_FLIGHT * SHARES) {
        T a[IN_FLIGHT], x[IN_FLIGHT];
#pragma unroll
        for (int e = 0, k = first; e < IN_FLIGHT; e++, k += SHARES) {
            a[e] = k < end ? element<T>(l, i, k) : T{};
            x[e] = k < end ? element<T>(c, k, blockIdx.x) : T{};
        }
#pragma unroll
        for (int e = 0; e < IN_FLIGHT; e++)
            sum = plus_multiple(sum, conj_if(l.conj, widen(a[e])), widen(x[e]));
    }
    sum = column_sum(sum, SHARES);
    __syncthreads();
    if (stores)
        store<T>(c, i, blockIdx.x, blend(value_of<W>(alpha), sum, W{}, W{}, false));
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_small_trmm(flag_device *device, const flag_op *op)
{
    using namespace flag;
    const flag_op lower = as_lower_solve(*op);
    return with_type(op->c.type, [&](auto t) {
        return launch_kernel(device, small_trmm_kernel<decltype(t)>, op->c.n,
                             pieces(op->c.m * SHARES, WARP) * WARP, lower.a, lower.c,
                             op->unit_diagonal, op->alpha);
    });
}
