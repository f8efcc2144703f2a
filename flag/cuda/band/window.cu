/* LU, Cholesky and QR of a narrow band, by one block with a sliding window, in the precision of the
   elements. The first two are LAPACK's gbtf2 and pbtf2. A batch has a block for each member.

   A stretch of columns waits in shared memory, in band storage. For each column, every warp works
   out the multipliers or the reflector for itself, two rows to a lane, and applies them to its
   share of the later columns. The column's one barrier ends that, and only then is it overwritten.
   When a step would reach beyond the stretch, that goes back to global memory and the window moves
   on. */
#include "cuda/batch/report.cuh"
#include "cuda/batch/scalars.cuh"
#include "cuda/common/exponent.cuh"
#include "cuda/common/launch.cuh"
#include "cuda/common/reflector.cuh"

namespace flag
{
namespace
{

constexpr int MOST_WARPS = 16, ROWS = 2, BATCH = 4;
constexpr int MOST_BELOW = ROWS * WARP, FEWEST_STEPS = 16, STEPS_IN_A_CROWD = 32, MOST_STEPS = 1024;

/* A column from its diagonal element down. */
template <class T>
struct Column {
    T head, tail[ROWS];

    FLAG_DEVICE static int row(int q)
    {
        return 1 + lane() + q * WARP;
    }

    FLAG_DEVICE void load(const T *from, int first, int last)
    {
        head = first == 0 ? *from : T{};
#pragma unroll
        for (int q = 0; q < ROWS; q++)
            tail[q] = row(q) >= first && row(q) <= last ? from[row(q)] : T{};
    }

    FLAG_DEVICE void store(T *to, int first, int last) const
    {
        if (first == 0 && lane() == 0)
            *to = head;
#pragma unroll
        for (int q = 0; q < ROWS; q++)
            if (row(q) >= first && row(q) <= last)
                to[row(q)] = tail[q];
    }
};

/* What a step sees: its diagonal element, and the rows and columns that it reaches from there. */
template <class T>
struct Corner {
    T *data;
    int cs, below, beside;

    /* Calls f(column, c) on this warp's later columns, or on their parts from the diagonal down. */
    template <class F>
    FLAG_DEVICE void update(bool is_triangle, F f) const
    {
        const int warps = blockDim.x / WARP;
        for (int left = 1 + warp(); left <= beside; left += BATCH * warps) {
            Column<T> held[BATCH];
#pragma unroll
            for (int k = 0; k < BATCH; k++) {
                const int c = left + k * warps <= beside ? left + k * warps : left;
                held[k].load(data + c * cs, is_triangle ? c : 0, below);
                f(held[k], c);
            }
            __syncwarp();
#pragma unroll
            for (int k = 0; k < BATCH; k++)
                if (const int c = left + k * warps; c <= beside)
                    held[k].store(data + c * cs, is_triangle ? c : 0, below);
        }
    }
};

/* Each step turns `own` into its finished column, and returns whether its pivot is sound. */
template <class T>
FLAG_DEVICE bool eliminate(const Corner<T> &a, Column<T> &own, int32_t &pivot_offset)
{
    Candidate best = candidate(own.head, lane() == 0 ? 0 : NOWHERE);
#pragma unroll
    for (int q = 0; q < ROWS; q++)
        if (const Candidate next =
                candidate(own.tail[q], own.row(q) <= a.below ? own.row(q) : NOWHERE);
            next.beats(best))
            best = next;
    const int p = __shfl_sync(~0U, best.position, best.best_lane());
    const T pivot = a.data[p];
#pragma unroll
    for (int q = 0; q < ROWS; q++) {
        const T x = own.row(q) == p ? own.head : own.tail[q];
        own.tail[q] = is_zero(pivot) || is_zero(x) ? x : divided(x, pivot);
    }
    own.head = pivot;

    a.update(false, [&](Column<T> &later, int c) {
        const T u = a.data[p + c * a.cs];
#pragma unroll
        for (int q = 0; q < ROWS; q++)
            later.tail[q] =
                less_multiple(own.row(q) == p ? later.head : later.tail[q], own.tail[q], u);
        later.head = u;
    });
    if (threadIdx.x == 0)
        pivot_offset = p;
    return !is_bad_pivot(pivot);
}

template <class T>
FLAG_DEVICE bool take_root(const Corner<T> &a, Column<T> &own)
{
    const Real<T> pivot = real(own.head), scale = reciprocal_root(pivot);
#pragma unroll
    for (int q = 0; q < ROWS; q++)
        own.tail[q] = own.tail[q] * scale;
    a.update(true, [&](Column<T> &later, int c) {
        const T mirrored = a.data[c] * scale;
#pragma unroll
        for (int q = 0; q < ROWS; q++)
            later.tail[q] = less_product(later.tail[q], own.tail[q], mirrored);
    });
    own.head = make<T>(sqrt(pivot));
    return pivot > 0;
}

template <class T>
FLAG_DEVICE bool reflect(const Corner<T> &a, Column<T> &own, T &tau)
{
    auto exponent = Exponent<T>().with(own.head).with(own.tail[0]).with(own.tail[1]);
    exponent.bits = __reduce_max_sync(~0U, exponent.bits);
    const Real<T> scale = exponent.scale();
    const Reflector<T> h(own.head * scale,
                         warp_sum(square(own.tail[0] * scale) + square(own.tail[1] * scale)));
    own.head = make<T>(h.beta / scale);
#pragma unroll
    for (int q = 0; q < ROWS; q++)
        own.tail[q] = own.tail[q] * scale * h.scale;

    a.update(false, [&](Column<T> &later, int) {
        T product = {};
#pragma unroll
        for (int q = 0; q < ROWS; q++)
            product = plus_dot(product, own.tail[q], later.tail[q]);
        const T share = conj_if(true, h.tau) * (later.head + warp_sum(product));
#pragma unroll
        for (int q = 0; q < ROWS; q++)
            later.tail[q] = less_multiple(later.tail[q], own.tail[q], share);
        later.head = later.head - share;
    });
    if (threadIdx.x == 0)
        tau = h.tau;
    return true;
}

/* The diagonals that the window holds, and the columns beyond its own that a step reaches. */
struct Extent {
    int below, above, beside;

    __host__ __device__ explicit Extent(const flag_op &op)
        : below(op.kl), above(op.kind == OP_CHOL ? 0 : flag_min(op.kl + op.ku, op.c.n - 1)),
          beside(op.kind == OP_CHOL ? below : above)
    {
    }

    __host__ __device__ int height() const
    {
        return below + 1 + above;
    }
};

/* Copies `columns` columns from `left` on between the matrix and the window. */
template <bool INWARD, class T>
FLAG_DEVICE void move(T *window, const flag_view &a, const Extent &extent, FLAG_Dim left,
                      int columns)
{
    const int height = extent.height(), count = columns * height;
    __syncthreads();
    for (int first = threadIdx.x; first < count; first += BATCH * blockDim.x) {
        T held[BATCH] = {};
#pragma unroll
        for (int k = 0, e = first; k < BATCH; k++, e += blockDim.x) {
            const FLAG_Dim j = left + e / height, i = j + e % height - extent.above;
            if (e < count && i >= 0 && i < a.m && INWARD)
                held[k] = element<T>(a, i, j);
            else if (e < count && i >= 0 && i < a.m)
                element<T>(a, i, j) = window[e];
        }
#pragma unroll
        for (int k = 0, e = first; k < BATCH; k++, e += blockDim.x)
            if (e < count && INWARD)
                window[e] = held[k];
    }
    __syncthreads();
}

template <class T, flag_op_kind KIND>
__global__ void __launch_bounds__(MOST_WARPS *WARP, 1)
    window_kernel(const __grid_constant__ flag_op all, int capacity, const Report report)
{
    const flag_op op = flag_member_op(&all, blockIdx.x);
    FLAG_Dim fault = 0;
    T *const window = &shared_as<T>();
    const Extent extent(op);
    const FLAG_Dim m = op.c.m, n = op.c.n;
    for (FLAG_Dim j = 0; j < flag_min(m, n);) {
        const FLAG_Dim left = j;
        const int columns = flag_min(capacity, n - left);
        const FLAG_Dim end = flag_min(m, left + columns == n ? n : left + columns - extent.beside);
        move<true>(window, op.c, extent, left, columns);
        for (T *diagonal = window + extent.above; j < end; j++, diagonal += extent.height()) {
            const Corner<T> a = {diagonal, extent.height() - 1,
                                 int(flag_min(extent.below, m - 1 - j)),
                                 int(flag_min(extent.beside, n - 1 - j))};
            Column<T> own;
            own.load(diagonal, 0, a.below);
            const bool is_sound = KIND == OP_CHOL ? take_root(a, own)
                                  : KIND == OP_LU ? eliminate(a, own, element<int32_t>(op.a, j, 0))
                                                  : reflect(a, own, element<T>(op.a, j, 0));
            if (!is_sound && fault == 0)
                fault = op.first_column + j + 1;
            __syncthreads();
            if (warp() == 0)
                own.store(diagonal, 0, a.below);
        }
        move<false>(window, op.c, extent, left, columns);
    }
    if (threadIdx.x == 0)
        report.member(blockIdx.x,
                      fault == 0      ? FLAG_SUCCESS
                      : KIND == OP_LU ? FLAG_ERROR_SINGULAR
                                      : FLAG_ERROR_NOT_POSITIVE_DEFINITE,
                      fault);
}

/* The columns that the window can hold. */
FLAG_Dim capacity_for(const flag_device *device, const flag_op &op)
{
    const size_t bytes = flag_gpu_runs_as_hopper(device) ? size_t(HOPPER_SHARED_BYTES)
                                                         : size_t(PORTABLE_SHARED_BYTES);
    return bytes / flag_type_size(op.c.type) / Extent(op).height();
}

} // namespace
} // namespace flag

bool flag_gpu_window_fits(const flag_device *device, const flag_op *op)
{
    using namespace flag;
    return op->kl <= MOST_BELOW && op->ku <= MOST_STEPS &&
           capacity_for(device, *op) >= Extent(*op).beside + FEWEST_STEPS;
}

FLAG_Error flag_gpu_window(flag_device *device, const flag_op *op)
{
    using namespace flag;
    const Extent extent(*op);

    /* Many members do better with small windows, of which a multiprocessor holds several. */
    const FLAG_Dim count = flag_member_count(op->c);
    const int steps = count > flag_gpu_of(device)->has.multiprocessors
                          ? flag_max(extent.beside / 2, STEPS_IN_A_CROWD)
                          : MOST_STEPS;
    const int capacity =
        flag_min(capacity_for(device, *op), flag_min(op->c.n, extent.beside + steps));
    const int warps = flag_max(1, flag_min(pieces(extent.beside, BATCH), MOST_WARPS));
    return with_type(op->c.type, [&](auto t) {
        using T = decltype(t);
        const Grid grid = {count, warps * WARP, size_t(capacity) * extent.height() * sizeof(T), 0,
                           true};
        const auto kernel = op->kind == OP_CHOL ? window_kernel<T, OP_CHOL>
                            : op->kind == OP_LU ? window_kernel<T, OP_LU>
                                                : window_kernel<T, OP_QR>;
        return launch_grid(device, kernel, grid, *op, capacity, report_of(device, *op));
    });
}
