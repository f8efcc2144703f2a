/* OP_BISECT. A few lanes look for each value. In a round they count the eigenvalues below evenly
   spaced places of its interval, and keep one of the parts. Values that share an interval try the
   same places, so they come out in order even where rounding makes the counts stumble.

   The matrix lies scaled in shared memory, or passes through in tiles, with a barrier on either
   side of each load. */
#include "backend/sturm.h"
#include "cuda/batch/report.cuh"
#include "cuda/batch/staging.cuh"
#include "cuda/common/exponent.cuh"
#include "kernels.h"

namespace flag
{
namespace
{

constexpr int MOST_THREADS = 128, STRETCH = 16, TILE = 6144;

/* Lanes are added while the threads are no more than this. The steps of one warp on a scheduler
   leave little room for those of another. */
constexpr int THREADS_PER_MULTIPROCESSOR = 128;

/* Row i of the matrix. Those beyond its end have positive pivots. */
struct alignas(16) Row {
    double diagonal, square; /* of the element before the diagonal */
};

struct Search {
    flag_op op;
    int blocks_per_member, lane_shift;
    Report report;
};

FLAG_DEVICE double real_element(const flag_view &v, FLAG_Dim member, int i)
{
    const FLAG_Dim place = member * v.ms + i * v.rs;
    return v.type == FLAG_FLOAT ? static_cast<const float *>(v.data)[place]
                                : static_cast<const double *>(v.data)[place];
}

FLAG_PHASE double2 divide_through(const Row *rows, double x, double pivot)
{
    int negative = 0;
    for (int i = 0; i < STRETCH; i++) {
        pivot = flag_sturm_pivot(fma(-rows[i].square, reciprocal(pivot), rows[i].diagonal - x));
        negative += pivot < 0;
    }
    return {pivot, double(negative)};
}

/* The negative pivots of a stretch, given the one before it, which its last replaces. They are the
   quotients of successive minors, whose recurrence has one dependent operation for each row. It
   starts high, since minors grow slowly and may shrink fast. If they leave the range, or die out at
   a zero, the stretch is done again by divisions. */
FLAG_DEVICE int count_in_stretch(const Row *rows, double x, double &pivot)
{
    double before = 0x1p800, minor = pivot * before;
    unsigned signs = unsigned(__double2hiint(pivot)) >> 31;
#pragma unroll
    for (int i = 0; i < STRETCH; i++) {
        const Row row = rows[i];
        const double next = fma(row.diagonal - x, minor, -row.square * before);
        before = minor;
        minor = next;
        signs = __funnelshift_l(__double2hiint(next), signs, 1);
    }
    const double last = minor * reciprocal(before);
    if (__builtin_expect(fabs(before) > STURM_LEAST_PIVOT && fabs(last) > STURM_LEAST_PIVOT &&
                             fabs(last) < 1 / STURM_LEAST_PIVOT,
                         true)) {
        pivot = last;
        return __popc((signs ^ signs >> 1) & ((1U << STRETCH) - 1));
    }
    const double2 divided = divide_through(rows, x, pivot);
    pivot = divided.x;
    return int(divided.y);
}

/* A member's matrix, for a whole block */
class Matrix
{
    const flag_op &op;
    const FLAG_Dim member;
    const int order;
    Row *const rows = &shared_as<Row>();

    FLAG_DEVICE Row row(int i) const
    {
        if (i >= order)
            return {2 * STURM_BOUND, 0.0};
        const flag_view &from = op.reversed && i % 2 == 1 ? op.a : op.b;
        const double beside =
            i > 0 ? real_element(from, member, (i - 1) >> op.reversed) * largest.scale() : 0.0;
        return {op.reversed ? 0.0 : real_element(op.a, member, i) * largest.scale(),
                beside * beside};
    }

    FLAG_DEVICE void load_tile(int top) const
    {
        const int count = int(pieces(min(order - top, TILE), STRETCH)) * STRETCH;
        __syncthreads();
#pragma unroll 4
        for (int i = threadIdx.x; i < count; i += blockDim.x)
            rows[i] = row(top + i);
        __syncthreads();
    }

public:
    Exponent<double> largest;

    FLAG_DEVICE Matrix(const flag_op &op, FLAG_Dim member)
        : op(op), member(member), order(int(flag_sturm_order(&op)))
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
        if (order <= TILE)
            load_tile(0);
    }

    FLAG_DEVICE int count_below(double x) const
    {
        int count = 0;
        double pivot = 1.0;
        for (int top = 0; top < order; top += min(order - top, TILE)) {
            if (order > TILE)
                load_tile(top);
            for (int i = 0; i < min(order - top, TILE); i += STRETCH)
                count += count_in_stretch(rows + i, x, pivot);
        }
        return count;
    }
};

FLAG_DEVICE double multisect(const flag_op &op, const Matrix &t, FLAG_Dim index, int lanes)
{
    const int rank = lane() & (lanes - 1);
    const unsigned group = ~0U >> (WARP - lanes) << (lane() - rank);
    int64_t low = flag_sturm_first_place(&op), high = flag_sturm_last_place(&op);
    for (int64_t step = high - low; step > 1;) {
        step = pieces(step, lanes + 1);
        const int64_t place = min(low + (rank + 1) * step, high);
        const bool is_passed = t.count_below(flag_sturm_number_at(&op, place)) <= index;
        low += step * __popc(__ballot_sync(~0U, is_passed && place < high) & group);
        high = min(low + step, high);
    }
    return flag_sturm_number_at(&op, low);
}

__global__ void __launch_bounds__(MOST_THREADS) bisect_kernel(const __grid_constant__ Search search)
{
    const flag_op &op = search.op;
    const FLAG_Dim member = blockIdx.x / search.blocks_per_member;
    const FLAG_Dim thread =
        FLAG_Dim(blockIdx.x % search.blocks_per_member) * blockDim.x + threadIdx.x;
    const FLAG_Dim j = thread >> search.lane_shift;
    const Matrix t(op, member);

    const FLAG_Dim index = flag_sturm_index(&op, flag_min(j, op.c.m - 1));
    const double found =
        t.largest.is_finite() ? multisect(op, t, index, 1 << search.lane_shift) : NAN;
    const double unscaled = found / t.largest.scale();
    const double value = op.c.type == FLAG_FLOAT ? float(unscaled) : unscaled;
    if (thread == j << search.lane_shift && j < op.c.m) {
        if (op.c.type == FLAG_FLOAT)
            store<float>(flag_member(op.c, member), j, 0, value);
        else
            store<double>(flag_member(op.c, member), j, 0, value);
    }
    if (__syncthreads_or(!isfinite(value)) && threadIdx.x == 0)
        search.report.member(member, FLAG_ERROR_NO_CONVERGENCE, 0);
}

__global__ void __launch_bounds__(MOST_THREADS) count_kernel(const __grid_constant__ Search search)
{
    const flag_op &op = search.op;
    const FLAG_Dim member = blockIdx.x;
    const Matrix t(op, member);
    const double bound = value_of<double>({op.alpha.re, 0.0, flag_member(op.alpha.stored, member)});
    const bool is_good = t.largest.is_finite() && !isnan(bound);
    const double x = fmax(-STURM_BOUND, fmin(bound * t.largest.scale(), STURM_BOUND));
    const int count = is_good ? t.count_below(x) : 0;
    if (threadIdx.x == 0) {
        element<int32_t>(flag_member(op.c, member), 0, 0) = count;
        search.report.member(member, is_good ? FLAG_SUCCESS : FLAG_ERROR_NO_CONVERGENCE, 0);
    }
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_bisect(flag_device *device, const flag_op *op)
{
    using namespace flag;
    const FLAG_Dim members = flag_member_count(op->c), order = flag_sturm_order(op);
    const FLAG_Dim room = THREADS_PER_MULTIPROCESSOR * flag_gpu_of(device)->has.multiprocessors;
    int lanes = 1;
    while (lanes < WARP && (2 * lanes * op->c.m * members <= room || 2 * lanes * op->c.m <= WARP))
        lanes *= 2;
    const FLAG_Dim wanted = flag_max(lanes * op->c.m, order / STRETCH);
    const int threads = int(flag_min(pieces(wanted, WARP) * WARP, MOST_THREADS));
    const Search search = {*op, int(pieces(lanes * op->c.m, threads)), __builtin_ctz(lanes),
                           report_of(device, *op)};
    const FLAG_Dim rows = pieces(flag_max(flag_min(order, TILE), 1), STRETCH) * STRETCH;
    return launch_shared(device, op->c.type == FLAG_INT ? count_kernel : bisect_kernel,
                         members * search.blocks_per_member, threads, rows * sizeof(Row), search);
}
