/* LU, Cholesky and QR of a narrow band, by one block with a sliding window. The first two are
   LAPACK's gbtf2 and pbtf2.

   A stretch of columns waits in shared memory, in band storage. For each column, every warp works
   out the multipliers or the reflector for itself, two rows to a lane, and applies them to its
   share of the later columns. The column's one barrier ends that, and only then is it overwritten.
   When a step would reach beyond the stretch, that goes back to global memory and the window moves
   on. */
#include "cuda/common/candidate.cuh"
#include "cuda/common/launch.cuh"
#include "cuda/common/reflector.cuh"

namespace flag
{
namespace
{

constexpr int MOST_WARPS = 16, ROWS = 2, BATCH = 4;
constexpr int MOST_BELOW = ROWS * WARP, FEWEST_STEPS = 16, MOST_STEPS = 1024;

/* A column from its diagonal element down. */
template <class W>
struct Column {
    W head, tail[ROWS];

    FLAG_DEVICE static int row(int q)
    {
        return 1 + lane() + q * WARP;
    }

    template <class T>
    FLAG_DEVICE void load(const T *from, int first, int last)
    {
        head = widen(first == 0 ? *from : T{});
#pragma unroll
        for (int q = 0; q < ROWS; q++)
            tail[q] = widen(row(q) >= first && row(q) <= last ? from[row(q)] : T{});
    }

    template <class T>
    FLAG_DEVICE void store(T *to, int first, int last) const
    {
        if (first == 0 && lane() == 0)
            *to = narrow<T>(head);
#pragma unroll
        for (int q = 0; q < ROWS; q++)
            if (row(q) >= first && row(q) <= last)
                to[row(q)] = narrow<T>(tail[q]);
    }
};

/* What a step sees: its diagonal element, and the rows and columns that it reaches from there. */
template <class T>
struct Corner {
    using W = Wide<T>;

    T *data;
    int cs, below, beside;

    /* Calls f(column, c) on this warp's later columns, or on their parts from the diagonal down. */
    template <class F>
    FLAG_DEVICE void update(bool is_triangle, F f) const
    {
        const int warps = blockDim.x / WARP;
        for (int left = 1 + warp(); left <= beside; left += BATCH * warps) {
            Column<W> held[BATCH];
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
FLAG_DEVICE bool eliminate(const Corner<T> &a, Column<Wide<T>> &own, int32_t &pivot_offset)
{
    using W = Wide<T>;
    Candidate best(own.head, lane() == 0 ? 0 : NOWHERE);
#pragma unroll
    for (int q = 0; q < ROWS; q++)
        if (const Candidate next(own.tail[q], own.row(q) <= a.below ? own.row(q) : NOWHERE);
            next.beats(best))
            best = next;
    const int p = __shfl_sync(~0U, best.position, best.best_lane());
    const W pivot = widen(a.data[p]);
#pragma unroll
    for (int q = 0; q < ROWS; q++) {
        const W x = own.row(q) == p ? own.head : own.tail[q];
        own.tail[q] = is_zero(pivot) || is_zero(x) ? x : widen(narrow<T>(x / pivot));
    }
    own.head = pivot;

    a.update(false, [&](Column<W> &later, int c) {
        const W u = widen(a.data[p + c * a.cs]);
#pragma unroll
        for (int q = 0; q < ROWS; q++)
            later.tail[q] =
                less_multiple(own.row(q) == p ? later.head : later.tail[q], own.tail[q], u);
        later.head = u;
    });
    if (threadIdx.x == 0)
        pivot_offset = p;
    return fabs(real(pivot)) + fabs(imag(pivot)) > 0.0;
}

template <class T>
FLAG_DEVICE bool take_root(const Corner<T> &a, Column<Wide<T>> &own)
{
    using W = Wide<T>;
    const double pivot = real(own.head), scale = reciprocal_root(pivot);
#pragma unroll
    for (int q = 0; q < ROWS; q++)
        own.tail[q] = own.tail[q] * scale;
    a.update(true, [&](Column<W> &later, int c) {
        const W mirrored = widen(a.data[c]) * scale;
#pragma unroll
        for (int q = 0; q < ROWS; q++)
            later.tail[q] = less_product(later.tail[q], own.tail[q], mirrored);
    });
    own.head = make<W>(sqrt(pivot));
    return pivot > 0.0;
}

template <class T>
FLAG_DEVICE bool reflect(const Corner<T> &a, Column<Wide<T>> &own, T &tau)
{
    using W = Wide<T>;
    double squares;
    int exponent = 0;
    for (int guess = 1; guess != exponent;) {
        guess = exponent;
        squares = warp_sum(square(raised(own.tail[0], guess)) + square(raised(own.tail[1], guess)));
        exponent = better_exponent<T>(guess, square(raised(own.head, guess)) + squares, false);
    }
    const Reflector<W> h(raised(own.head, exponent), squares);
    own.head = make<W>(raised(h.beta, -exponent));
#pragma unroll
    for (int q = 0; q < ROWS; q++)
        own.tail[q] = raised(own.tail[q], exponent) * h.scale;

    a.update(false, [&](Column<W> &later, int) {
        W product = {};
#pragma unroll
        for (int q = 0; q < ROWS; q++)
            product = plus_dot(product, own.tail[q], later.tail[q]);
        const W share = conj_if(true, h.tau) * (later.head + warp_sum(product));
#pragma unroll
        for (int q = 0; q < ROWS; q++)
            later.tail[q] = less_multiple(later.tail[q], own.tail[q], share);
        later.head = later.head - share;
    });
    if (threadIdx.x == 0)
        tau = narrow<T>(h.tau);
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
    window_kernel(const __grid_constant__ flag_op op, int capacity, flag_failure *failure)
{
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
            Column<Wide<T>> own;
            own.load(diagonal, 0, a.below);
            const bool is_sound = KIND == OP_CHOL ? take_root(a, own)
                                  : KIND == OP_LU ? eliminate(a, own, element<int32_t>(op.a, j, 0))
                                                  : reflect(a, own, element<T>(op.a, j, 0));
            if (!is_sound && failure != nullptr && threadIdx.x == 0) {
                record(failure,
                       KIND == OP_LU ? FLAG_ERROR_SINGULAR : FLAG_ERROR_NOT_POSITIVE_DEFINITE,
                       op.first_column + j + 1);
                failure = nullptr;
            }
            __syncthreads();
            if (warp() == 0)
                own.store(diagonal, 0, a.below);
        }
        move<false>(window, op.c, extent, left, columns);
    }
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
    const int capacity = flag_min(capacity_for(device, *op), extent.beside + MOST_STEPS);
    const int warps = flag_max(1, flag_min(pieces(extent.beside, BATCH), MOST_WARPS));
    return with_type(op->c.type, [&](auto t) {
        using T = decltype(t);
        const Grid grid = {1, warps * WARP, size_t(capacity) * extent.height() * sizeof(T), 0,
                           true};
        const auto kernel = op->kind == OP_CHOL ? window_kernel<T, OP_CHOL>
                            : op->kind == OP_LU ? window_kernel<T, OP_LU>
                                                : window_kernel<T, OP_QR>;
        return launch_grid(device, kernel, grid, *op, capacity, flag_gpu_of(device)->failure);
    });
}
