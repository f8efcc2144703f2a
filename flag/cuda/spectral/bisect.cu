/* OP_BISECT. Each block scales a member's matrix for itself, and finds some of its values. The
   matrix lies in shared memory, or passes through in tiles, with a barrier on either side of each
   load. */
#include "cuda/batch/report.cuh"
#include "cuda/batch/staging.cuh"
#include "cuda/common/exponent.cuh"
#include "kernels.h"
#include "sturm.cuh"

namespace flag
{
namespace
{

constexpr int MOST_THREADS = 128, TILE_BYTES = 96 << 10;

/* Lanes are added up to so many threads, which keep the arithmetic units busy. */
constexpr int THREADS_PER_MULTIPROCESSOR = 256;

struct Search {
    flag_op op;
    flag_sturm sturm;
    int blocks_per_member, lane_shift;
    Report report;
};

FLAG_DEVICE double real_element(const flag_view &v, FLAG_Dim member, int i)
{
    const FLAG_Dim place = member * v.ms + i * v.rs;
    return v.type == FLAG_FLOAT ? static_cast<const float *>(v.data)[place]
                                : static_cast<const double *>(v.data)[place];
}

/* A member's matrix, for a whole block */
template <bool IS_BIDIAGONAL>
class Matrix
{
    using Row = SturmRow<IS_BIDIAGONAL>;
    static constexpr int TILE = TILE_BYTES / sizeof(Row);

    const flag_op &op;
    const FLAG_Dim member;
    const flag_sturm sturm;
    Row *const rows = &shared_as<Row>();

    FLAG_DEVICE int rows_from(int top) const
    {
        return padded_sturm_rows(min(sturm.order - top, TILE));
    }

    FLAG_DEVICE void load_tile(int top) const
    {
        const auto d = [&](int k) { return real_element(op.a, member, k) * largest.scale(); };
        const auto e = [&](int k) { return real_element(op.b, member, k) * largest.scale(); };
        __syncthreads();
#pragma unroll 4
        for (int i = threadIdx.x; i < rows_from(top); i += blockDim.x)
            rows[i] = Row::of(sturm.order, top + i, d, e);
        __syncthreads();
    }

public:
    Exponent<double> largest;

    FLAG_DEVICE Matrix(const Search &search, FLAG_Dim member)
        : op(search.op), member(member), sturm(search.sturm)
    {
#pragma unroll 4
        for (int i = threadIdx.x; i < op.a.m; i += blockDim.x)
            largest.with(real_element(op.a, member, i))
                .with(i < op.b.m ? real_element(op.b, member, i) : 0.0);
        int *const of_warps = &shared_as<int>();
        largest.bits = __reduce_max_sync(~0U, largest.bits);
        if (lane() == 0)
            of_warps[warp()] = largest.bits;
        __syncthreads();
        for (int k = 0; k < blockDim.x / WARP; k++)
            largest.bits = max(largest.bits, of_warps[k]);
        if (sturm.order <= TILE)
            load_tile(0);
    }

    FLAG_DEVICE void add_to(SturmCount &count) const
    {
        for (int top = 0; top < sturm.order; top += rows_from(top)) {
            if (sturm.order > TILE)
                load_tile(top);
            count.add(rows, rows_from(top));
        }
    }
};

template <bool IS_BIDIAGONAL>
__global__ void __launch_bounds__(MOST_THREADS, 1)
    bisect_kernel(const __grid_constant__ Search search)
{
    const flag_op &op = search.op;
    const FLAG_Dim member = blockIdx.x / search.blocks_per_member;
    const FLAG_Dim thread =
        FLAG_Dim(blockIdx.x % search.blocks_per_member) * blockDim.x + threadIdx.x;
    const FLAG_Dim j = thread >> search.lane_shift;
    const Matrix<IS_BIDIAGONAL> t(search, member);
    const double found =
        t.largest.is_finite()
            ? multisect(search.sturm, op.first_column + flag_min(j, op.c.m - 1),
                        1 << search.lane_shift, [&](SturmCount &count) { t.add_to(count); })
            : NAN;
    const double unscaled = found / t.largest.scale();
    const double value = op.c.type == FLAG_FLOAT ? float(unscaled) : unscaled;
    if (thread == j << search.lane_shift && j < op.c.m) {
        if (op.c.type == FLAG_FLOAT)
            store<float>(flag_member(op.c, member), j, 0, value);
        else
            store<double>(flag_member(op.c, member), j, 0, value);
    }
    if (__syncthreads_or(!isfinite(value)) && threadIdx.x == 0)
        search.report.member(member, FLAG_ERROR_SINGULAR, 0);
}

__global__ void __launch_bounds__(MOST_THREADS, 1)
    count_kernel(const __grid_constant__ Search search)
{
    const flag_op &op = search.op;
    const FLAG_Dim member = blockIdx.x;
    const Matrix<false> t(search, member);
    const double bound = value_of<double>({op.alpha.re, 0.0, flag_member(op.alpha.stored, member)});
    const bool is_good = t.largest.is_finite() && !isnan(bound);
    const double x = fmax(-STURM_BOUND, fmin(bound * t.largest.scale(), STURM_BOUND));
    SturmCount count = {x};
    if (is_good)
        t.add_to(count);
    if (threadIdx.x == 0) {
        element<int32_t>(flag_member(op.c, member), 0, 0) = count.negative;
        search.report.member(member, is_good ? FLAG_SUCCESS : FLAG_ERROR_SINGULAR, 0);
    }
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_bisect(flag_device *device, const flag_op *op)
{
    using namespace flag;
    const FLAG_Dim members = flag_member_count(op->c);
    const flag_sturm sturm = flag_sturm_of(op->a, op->reversed);
    const FLAG_Dim room = THREADS_PER_MULTIPROCESSOR * flag_gpu_of(device)->has.multiprocessors;
    int lanes = 1;
    while (lanes < WARP && (2 * lanes * op->c.m * members <= room || 2 * lanes * op->c.m <= WARP))
        lanes *= 2;
    const FLAG_Dim wanted = flag_max(lanes * op->c.m, sturm.order / STURM_STRETCH);
    const int threads = int(flag_min(pieces(wanted, WARP) * WARP, MOST_THREADS));
    const Search search = {*op, sturm, int(pieces(lanes * op->c.m, threads)), __builtin_ctz(lanes),
                           report_of(device, *op)};
    const FLAG_Dim row_bytes = op->reversed ? sizeof(SturmRow<true>) : sizeof(SturmRow<false>);
    const auto kernel = op->c.type == FLAG_INT ? count_kernel
                        : op->reversed         ? bisect_kernel<true>
                                               : bisect_kernel<false>;
    return launch_shared(device, kernel, members * search.blocks_per_member, threads,
                         flag_min(padded_sturm_rows(max(sturm.order, 1)) * row_bytes, TILE_BYTES),
                         search);
}
