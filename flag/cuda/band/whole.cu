/* A band system that fits in shared memory whole, as by LAPACK's gbsv, with a block for each
   member. The block factors it there, and a warp then takes each right-hand side down and up again.
   Those of a narrow band go down with its factorization. Nothing but the solution is written, and
   not even that if a pivot is bad or U has grown too much. */
#include "cuda/batch/report.cuh"
#include "cuda/common/launch.cuh"
#include "elimination.cuh"
#include "kernels.h"
#include "narrow.cuh"
#include "substitution.cuh"

namespace flag
{
namespace
{

constexpr int MOST_ROWS = 2, MOST_SIDES = 32;

/* The 1-norm, by |re| + |im|, in every thread. */
template <class T>
FLAG_DEVICE Real<T> norm_of(const Stretch<T> &a, int ku, Real<T> *of_warps)
{
    Real<T> norm = 0;
    for (int j = threadIdx.x; j < a.columns; j += blockDim.x) {
        Real<T> sum = 0;
        for (int i = j - ku; i <= j + a.below; i++)
            sum += size_of(a.at(i, j));
        norm = fmax(norm, sum);
    }
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        norm = fmax(norm, from_lane(norm, lane() ^ distance));
    if (lane() == 0)
        of_warps[warp()] = norm;
    __syncthreads();
    for (int w = 0; w < blockDim.x / WARP; w++)
        norm = fmax(norm, of_warps[w]);
    __syncthreads();
    return norm;
}

/* Whether this thread's columns of U are finite and within the bound. */
template <class T>
FLAG_DEVICE bool is_within(const Stretch<T> &a, Real<T> bound)
{
    bool is_so = true;
    for (int j = threadIdx.x; j < a.columns; j += blockDim.x)
        for (int i = j - a.above; i <= j; i++)
            is_so &= is_finite(a.at(i, j)) & (size_of(a.at(i, j)) <= bound);
    return is_so;
}

FLAG_DEVICE flag_view upward(flag_view column)
{
    column.data = flag_address(column, column.m - 1, 0);
    column.rs = -column.rs;
    return column;
}

template <class T, int ROWS>
__global__ void __launch_bounds__(MOST_ELIMINATING_WARPS<T> *WARP, 1)
    whole_kernel(const __grid_constant__ flag_op op, const Report report)
{
    const flag_view band = flag_member(op.a, blockIdx.x), x = flag_member(op.c, blockIdx.x);
    const flag_view b = op.b.data != nullptr ? flag_member(op.b, blockIdx.x) : x;
    const int n = band.n;
    T *const room =
        reinterpret_cast<T *>(&shared_as<char>() + elimination_bytes<T, ROWS>(Extent(op).beside));
    const Stretch<T> a(Extent(op), band, room, 0, n);
    const flag_view pivots = flag_dense(room + n * a.pitch(), FLAG_INT, n, 1);
    const flag_view sides = flag_dense(room + narrow_room(a, n), x.type, n + a.below, x.n);
    const bool has_sides = ROWS == 1 && is_narrow<T>(op);

    /* The factors are those of the band as it is stored, so the sides take its conjugation. */
    for (int j = 0; j < x.n && has_sides; j++)
        for (int i = threadIdx.x; i < n; i += blockDim.x)
            element<T>(sides, i, j) = conj_if(b.conj != band.conj, element<T>(b, i, j));
    a.load(band, op.ku);
    const Real<T> bound = op.alpha.re * norm_of(a, op.ku, &shared_as<Real<T>>());
    const Elimination<T, OP_LU, ROWS> by_panels = {shared_as<Posted<T, ROWS>>(), pivots};
    const int bad = has_sides ? factor_narrow<T, OP_SOLVE>(a, sides) : by_panels.factor(a);
    const bool is_factored = !__syncthreads_or(bad != 0 || !is_within(a, bound));

    bool is_sound = is_factored;
    for (int j = __shfl_sync(~0U, warp(), 0); j < x.n && is_factored; j += blockDim.x / WARP) {
        const auto own = [&](const flag_view &v) { return flag_block(v, 0, j, n, 1); };
        if (!has_sides)
            Substitution<T, ROWS>(own(b), own(x), band.conj).eliminate(a, pivots);
        __syncwarp();
        const flag_view from = own(has_sides ? flag_conj_if(band.conj, sides) : x);
        Substitution<T, ROWS> back(upward(from), upward(own(x)), band.conj);
        back.substitute(a.reversed(), false);
        is_sound &= back.is_sound;
    }
    const bool has_failed = __syncthreads_or(!is_sound);
    if (threadIdx.x == 0)
        report.member(blockIdx.x, has_failed ? FLAG_ERROR_SINGULAR : FLAG_SUCCESS, bad);
}

FLAG_Dim rows_per_lane(const flag_op &op)
{
    return pieces(op.kl + flag_max(op.ku, BAND_PANEL), WARP);
}

size_t shared_bytes(const flag_op &op)
{
    return with_type(op.c.type, [&](auto t) {
        using T = decltype(t);
        const Extent extent(op);
        if (rows_per_lane(op) == 1 && is_narrow<T>(op))
            return elimination_bytes<T, 1>(extent.beside) +
                   (narrow_room(extent, op.a.n) + op.c.n * (op.a.n + op.kl) + WARP) * sizeof(T);
        return (rows_per_lane(op) == 1 ? elimination_bytes<T, 1>(extent.beside)
                                       : elimination_bytes<T, MOST_ROWS>(extent.beside)) +
               op.a.n * (extent.pitch() * sizeof(T) + sizeof(int32_t));
    });
}

} // namespace
} // namespace flag

using namespace flag;

bool flag_gpu_whole_solve_fits(const flag_device *device, const flag_op *op)
{
    return rows_per_lane(*op) <= MOST_ROWS && op->c.n <= MOST_SIDES &&
           shared_bytes(*op) <= most_shared_bytes(device);
}

FLAG_Error flag_gpu_whole_solve(flag_device *device, const flag_op *op)
{
    const int rows = rows_per_lane(*op);
    return with_type(op->c.type, [&](auto t) {
        using T = decltype(t);
        const Grid grid = {flag_member_count(op->c), eliminating_warps<T>(*op) * WARP,
                           shared_bytes(*op), 0, true};
        return launch_grid(device, rows == 1 ? whole_kernel<T, 1> : whole_kernel<T, MOST_ROWS>,
                           grid, *op, report_of(device, *op));
    });
}
