/* OP_CHASE_APPLY. The usual bandwidth has blocks for the tensor cores. For any other, a thread
   block takes a few columns through one sweep after the other, with a barrier between. Neighbouring
   lanes share a reflector, and the columns stay in the cache. */
#include "kernels.h"
#include "sweep_blocks.cuh"

namespace flag
{
namespace
{

constexpr int MOST_THREADS = 1024, COLUMNS = 4, ROWS_PER_LANE = 4;

/* A reflector has 2^log lanes. */
template <class T>
__global__ void __launch_bounds__(MOST_THREADS)
    sweep_kernel(const flag_view sweeps, const flag_view all, int k, bool reversed, int log)
{
    const FLAG_Dim strips = pieces(all.n, COLUMNS), left = blockIdx.x % strips * COLUMNS;
    const flag_view h = flag_member(sweeps, blockIdx.x / strips);
    const flag_view c = flag_member(all, blockIdx.x / strips);
    const int m = h.m, lanes = 1 << log, columns = flag_min(COLUMNS, c.n - left);

    for (int s = 0; s < h.n; s++) {
        const int j = reversed ? h.n - 1 - s : s;
        for (FLAG_Dim start = j + 1; start < m; start += FLAG_Dim(k) * (blockDim.x >> log)) {
            const int top = flag_min(start + FLAG_Dim(k) * (threadIdx.x >> log), m);
            const int first = top + threadIdx.x % lanes, end = top + min(k, m - top);
            const auto for_each_element = [&](auto visit) {
                for (int i = first; i < end; i += lanes) {
                    const T v = i > top ? conj_if(h.conj, element<T>(h, i, j)) : make<T>(1);
#pragma unroll
                    for (int q = 0; q < COLUMNS; q++)
                        if (q < columns)
                            visit(q, v, element<T>(c, i, left + q));
                }
            };
            const T tau = top < m ? conj_if(h.conj == reversed, element<T>(h, top, j)) : T{};
            T shares[COLUMNS] = {};
            for_each_element([&](int q, T v, T x) { shares[q] = plus_dot(shares[q], v, x); });
#pragma unroll
            for (T &share : shares) {
                for (int distance = 1; distance < lanes; distance *= 2)
                    share = share + from_lane(share, lane() ^ distance);
                share = tau * share;
            }
            for_each_element([&](int q, T v, T &x) { x = less_multiple(x, v, shares[q]); });
        }
        __syncthreads();
    }
}

FLAG_Error apply_in_turn(flag_device *device, const flag_op &op)
{
    const int k = int(flag_min(op.block, op.a.m));
    int log = 0;
    while ((1 << log) < WARP && (ROWS_PER_LANE << log) < k)
        log++;
    const FLAG_Dim threads = pieces(pieces(op.a.m, k) << log, WARP) * WARP;
    return with_type(op.c.type, [&](auto t) {
        return launch_kernel(device, sweep_kernel<decltype(t)>,
                             pieces(op.c.n, COLUMNS) * flag_member_count(op.c),
                             flag_min(threads, MOST_THREADS), op.a, op.c, k, op.reversed, log);
    });
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_chase_apply(flag_device *device, const flag_op *op)
{
    using namespace flag;
    if (op->block == sweeps::BANDWIDTH && !flag_gpu_avoids_double(device, op->c.type))
        return sweeps::apply_in_blocks(device, op);
    return apply_in_turn(device, *op);
}
