/* Applying a band's factor to right-hand sides, a column of the factor at a time: a triangular
   solve, LU's eliminations or QR's reflectors.

   A block takes one right-hand side, and thread t its element t rows below the current column's
   diagonal. Each step writes those elements to the other of two shared buffers, one place on, and
   ends with a barrier. One element leaves for global memory, and a new one comes in. All that a
   step reads from global memory was fetched during the group of steps before. */
#include "cuda/launch.cuh"

namespace flag
{
namespace
{

constexpr int MOST_THREADS = MOST_SWEPT_WIDTH + 1;

template <class W>
struct Shared {
    W window[2][MOST_THREADS];
    W sums[MOST_THREADS / WARP];
};

template <class W>
FLAG_DEVICE W block_sum(Shared<W> &shared, W x)
{
    x = warp_sum(x);
    if (blockDim.x == WARP)
        return x;
    if (lane() == 0)
        shared.sums[warp()] = x;
    __syncthreads();
    x = W{};
    for (int w = 0; w < blockDim.x / WARP; w++)
        x = x + shared.sums[w];
    return x;
}

/* What a group of steps needs. Lane k has the last three for step k. */
template <class T>
struct Group {
    static constexpr int STEPS = 16 / PARTS<T>;

    T coefficients[STEPS]; /* of this thread's diagonal */
    T scalar;              /* the pivot of a solve, or tau */
    T incoming;
    int offset;
};

template <class T, flag_op_kind KIND, bool BACKWARD>
class Sweep
{
    using W = Wide<T>;
    static constexpr int STEPS = Group<T>::STEPS, FORWARD = BACKWARD ? -1 : 1;

    const flag_op &op;
    Shared<W> &shared = shared_as<Shared<W>>();
    const int t = threadIdx.x, width = op.kl, leaver = BACKWARD ? width : 0;
    const FLAG_Dim columns = KIND == OP_TRSM ? op.c.m : op.b.m;

    FLAG_DEVICE bool has_row(FLAG_Dim i) const
    {
        return i >= 0 && i < op.c.m;
    }

    FLAG_DEVICE bool has_column(FLAG_Dim j) const
    {
        return j >= 0 && j < columns;
    }

    FLAG_DEVICE T &x(FLAG_Dim i) const
    {
        return element<T>(op.c, i, blockIdx.x);
    }

    FLAG_DEVICE Group<T> fetch(FLAG_Dim first) const
    {
        Group<T> group = {};
        group.scalar = make<T>(1.0);
        const FLAG_Dim end = t > 0 && t <= width ? flag_min(columns, op.c.m - t) : 0;
        const T *next = &element<T>(op.a, first + t, first);
#pragma unroll
        for (int k = 0; k < STEPS; k++, next += FORWARD * (op.a.rs + op.a.cs))
            if (const FLAG_Dim j = first + FORWARD * k; j >= 0 && j < end)
                group.coefficients[k] = *next;

        const FLAG_Dim j = first + FORWARD * lane(), next_row = j + FORWARD + width - leaver;
        if (lane() >= STEPS || !has_column(j))
            return group;
        if (has_row(next_row))
            group.incoming = x(next_row);
        if (KIND == OP_ELIMINATE)
            group.offset = element<int32_t>(op.b, j, 0);
        else if (KIND == OP_REFLECT)
            group.scalar = element<T>(op.b, j, 0);
        else if (!op.unit_diagonal)
            group.scalar = element<T>(op.a, j, j);
        return group;
    }

    /* This thread's element after the step. */
    FLAG_DEVICE W step(const W *window, W coefficient, W scalar, int p, bool counts)
    {
        const W own = counts ? window[t] : W{};
        if constexpr (KIND == OP_REFLECT) {
            const W v = t == 0 ? make<W>(1.0) : coefficient;
            return less_multiple(own, v, scalar * block_sum(shared, plus_dot(W{}, v, own)));
        } else if constexpr (BACKWARD) {
            const W head = window[0] - block_sum(shared, t == 0 ? W{} : coefficient * own);
            return t == p ? head : t == 0 ? window[p] : own;
        } else {
            const W head = KIND == OP_TRSM ? window[0] * scalar : window[p];
            return t == 0 ? head : less_multiple(t == p ? window[0] : own, coefficient, head);
        }
    }

public:
    FLAG_DEVICE explicit Sweep(const flag_op &op) : op(op)
    {
    }

    FLAG_DEVICE void run()
    {
        FLAG_Dim j = BACKWARD ? columns - 1 : 0;
        shared.window[0][t] = t <= width && has_row(j + t) ? widen(x(j + t)) : W{};
        Group<T> ahead = fetch(j);
        __syncthreads();

        while (has_column(j)) {
            const Group<T> group = ahead;
            ahead = fetch(j + FORWARD * STEPS);
            const W scalars = KIND == OP_TRSM
                                  ? make<W>(1.0) / conj_if(op.a.conj, widen(group.scalar))
                                  : conj_if(op.b.conj == BACKWARD, widen(group.scalar));
            const int offsets = flag_max(
                0, flag_min(flag_min(group.offset, width), op.c.m - 1 - j - FORWARD * lane()));
#pragma unroll
            for (int k = 0; k < STEPS; k++) {
                if (!has_column(j))
                    break;
                const bool counts = t <= width && j + t < op.c.m;
                const W incoming = from_lane(widen(group.incoming), k);
                const W result =
                    step(shared.window[k % 2], conj_if(op.a.conj, widen(group.coefficients[k])),
                         from_lane(scalars, k),
                         KIND == OP_ELIMINATE ? __shfl_sync(~0U, offsets, k) : 0, counts);
                if (t <= width)
                    shared.window[1 - k % 2][t == leaver ? width - leaver : t - FORWARD] =
                        t == leaver ? incoming : result;
                if (t == leaver && counts)
                    x(j + t) = narrow<T>(result);
                j += FORWARD;
                __syncthreads();
            }
        }
        if (t <= width && has_row(j + t))
            x(j + t) = narrow<T>(shared.window[columns % 2][t]);
    }
};

template <class T, flag_op_kind KIND, bool BACKWARD>
__global__ void __launch_bounds__(MOST_THREADS, 1)
    band_sweep_kernel(const __grid_constant__ flag_op op)
{
    Sweep<T, KIND, BACKWARD>(op).run();
}

template <class T, flag_op_kind KIND>
auto kernel_for(bool backward)
{
    return backward ? band_sweep_kernel<T, KIND, true> : band_sweep_kernel<T, KIND, false>;
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_band_sweep(flag_device *device, const flag_op *op)
{
    using namespace flag;
    flag_op lower = as_lower_solve(*op);
    lower.kl = flag_gpu_swept_width(op);
    return with_type(op->c.type, [&](auto t) {
        using T = decltype(t);
        const auto kernel = op->kind == OP_TRSM      ? band_sweep_kernel<T, OP_TRSM, false>
                            : op->kind == OP_REFLECT ? kernel_for<T, OP_REFLECT>(op->reversed)
                                                     : kernel_for<T, OP_ELIMINATE>(op->reversed);
        const Grid grid = {op->c.n, int(pieces(lower.kl + 1, WARP) * WARP), sizeof(Shared<Wide<T>>),
                           0};
        return launch_grid(device, kernel, grid, lower);
    });
}
