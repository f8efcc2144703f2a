/* TRSM and TRMM with the lower triangles of members. A warp takes one column of one member, 32 rows
   at a time and a row to a lane. The other rows stay in global memory, where a barrier of the warp
   orders their reads and writes. */
#include "batch.h"
#include "cuda/common/kernel.cuh"

namespace flag
{
namespace
{

constexpr int WARPS = 4;

/* x less the products of row i of a with the first `count` elements of the column c */
template <class T>
FLAG_DEVICE Wide<T> less_row(Wide<T> x, const flag_view &a, const flag_view &c, int i, int count)
{
#pragma unroll 4
    for (int k = 0; k < count; k++)
        x = less_multiple(x, load<T>(a, i, k), load<T>(c, k, 0));
    return x;
}

template <class T>
FLAG_DEVICE void solve(const flag_view &a, const flag_view &c, Wide<T> alpha, bool unit_diagonal)
{
    using W = Wide<T>;
    for (int top = 0; top < c.m; top += WARP) {
        const int i = top + lane(), rows = flag_min(WARP, c.m - top);
        const bool exists = lane() < rows;
        W x = exists ? less_row<T>(scaled(alpha, load<T>(c, i, 0)), a, c, i, top) : W{};
        const W diagonal = exists && !unit_diagonal ? load<T>(a, i, i) : make<W>(1.0);
        const double shift = range_shift<T>(diagonal);
        const W inverse = make<W>(1.0) / (diagonal * shift);
#pragma unroll 4
        for (int k = 0; k < rows; k++) {
            const bool is_below = exists && lane() > k;
            const W multiplier = is_below ? load<T>(a, i, top + k) : W{};
            if (lane() == k)
                x = scaled(inverse, x * shift);
            const W solved = from_lane(x, k);
            if (is_below)
                x = less_multiple(x, multiplier, solved);
        }
        if (exists)
            store<T>(c, i, 0, x);
        __syncwarp();
    }
}

/* From the last rows up, since each needs the old values above it. */
template <class T>
FLAG_DEVICE void multiply(const flag_view &a, const flag_view &c, Wide<T> alpha, bool unit_diagonal)
{
    using W = Wide<T>;
    for (int top = (c.m - 1) / WARP * WARP; top >= 0; top -= WARP) {
        const int i = top + lane();
        W x = {};
        if (i < c.m)
            x = (unit_diagonal ? load<T>(c, i, 0) : W{}) -
                less_row<T>(W{}, a, c, i, unit_diagonal ? i : i + 1);
        __syncwarp();
        if (i < c.m)
            store<T>(c, i, 0, scaled(alpha, x));
    }
}

template <class T>
__global__ void __launch_bounds__(WARPS *WARP) triangle_kernel(const flag_op batch)
{
    const FLAG_Dim job = FLAG_Dim(blockIdx.x) * WARPS + warp();
    if (job >= batch.c.count * batch.c.n)
        return;
    const flag_op op = flag_member_op(&batch, job / batch.c.n);
    const flag_view c = flag_block(op.c, 0, job % batch.c.n, op.c.m, 1);
    const Wide<T> alpha = value_of<Wide<T>>(op.alpha);
    if (is_zero(alpha))
        for (int i = lane(); i < c.m; i += WARP)
            store<T>(c, i, 0, {});
    else if (op.kind == OP_TRSM)
        solve<T>(op.a, c, alpha, op.unit_diagonal);
    else
        multiply<T>(op.a, c, alpha, op.unit_diagonal);
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_batch_triangle(flag_device *device, const flag_op *op)
{
    using namespace flag;
    return with_type(op->c.type, [&](auto t) {
        return launch_kernel(device, triangle_kernel<decltype(t)>,
                             pieces(op->c.count * op->c.n, WARPS), WARPS * WARP,
                             as_lower_solve(*op));
    });
}
