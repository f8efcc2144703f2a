/* The Cholesky factors of members, as LAPACK's potf2. A block holds one triangle in a Sheet. For
   each column, the warp that has it scales it and lays it in shared memory. After the column's one
   barrier all warps update the columns beyond. Two buffers take turns, so that no second barrier is
   needed. */
#include "held.cuh"

namespace flag
{
namespace
{

template <class W>
using Sizes = Sheets<Sheet<W, 1, 1, 8>, Sheet<W, 1, 1, 32>, Sheet<W, 2, 4, 16>,
                     Sheet<W, 4, 8, WIDEST_BATCH_CHOL / 8>>;

/* The first register of column q that can lie in the triangle. The others do not exist. */
template <class S>
FLAG_DEVICE constexpr int top(int q)
{
    return q * S::WARPS / WARP;
}

/* A pivot that is not positive stays, and so shows in `shared`. */
template <class S>
FLAG_DEVICE void scale_column(S &s, int q, int j, typename S::W *shared)
{
    using W = typename S::W;
    const double pivot = from_lane(real(s.a[top<S>(q)][q]), j % WARP);
    const double scale = reciprocal_root(pivot), root = pivot > 0.0 ? sqrt(pivot) : pivot;
#pragma unroll
    for (int p = 0; p < S::ROWS; p++)
        if (p >= top<S>(q))
            shared[S::row(p)] = s.a[p][q] = S::row(p) == j ? make<W>(root) : s.a[p][q] * scale;
}

template <class S>
FLAG_DEVICE void update(S &s, int q, int j, const typename S::W *shared)
{
#pragma unroll
    for (int r = 0; r < S::COLUMNS; r++) {
        if (r > q || (r == q && S::column(q) > j)) {
#pragma unroll
            for (int p = 0; p < S::ROWS; p++)
                if (p >= top<S>(r))
                    s.a[p][r] = less_product(s.a[p][r], shared[S::row(p)], shared[S::column(r)]);
        }
    }
}

template <class S>
__global__ void __launch_bounds__(S::THREADS)
    chol_kernel(const flag_view batch, FLAG_Dim first_column, flag_failure *failures)
{
    __shared__ __align__(16) typename S::W columns[2][S::M];
    const flag_view c = flag_member(batch, blockIdx.x);
    const auto is_lower = [](int p, int q) { return p >= top<S>(q) && S::row(p) >= S::column(q); };
    int rows[S::ROWS];
    S::number(rows, c.m);
    S s;
    s.transfer(c, rows, is_lower, Read{});

    int steps = c.n;
#pragma unroll
    for (int q = 0; q < S::COLUMNS; q++) {
#pragma unroll 1
        for (int j = q * S::WARPS; j < min((q + 1) * S::WARPS, steps); j++) {
            if (S::column(q) == j)
                scale_column(s, q, j, columns[j % 2]);
            __syncthreads();
            if (real(columns[j % 2][j]) > 0.0)
                update(s, q, j, columns[j % 2]);
            else
                steps = j;
        }
    }
    s.transfer(c, rows, is_lower, Write{});
    if (steps < c.n && threadIdx.x == 0)
        record(&failures[blockIdx.x], FLAG_ERROR_NOT_POSITIVE_DEFINITE, first_column + steps + 1);
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_batch_chol(flag_device *device, const flag_op *op)
{
    using namespace flag;
    return with_wide_type(op->c.type, [&](auto w) {
        return Sizes<decltype(w)>::with_first(op->c, [&](auto s) {
            return launch_kernel(device, chol_kernel<decltype(s)>, op->c.count, s.THREADS, op->c,
                                 op->first_column, op->failures);
        });
    });
}
