/* The partitioned solver of band_partitioned.h. Each level is one launch on the way up and one on
   the way back, in which a block takes a run at a time. Both are the same code, so that the
   repeated merges give the same bits.

   Shared memory holds the block row that enters, and later a triangle and three blocks of z. */
#include "backend/band_shape.h"
#include "merge.cuh"

namespace flag
{
namespace
{

constexpr int SCALE_THREADS = 256, MOST_SCALE_BLOCKS = 1 << 16;

/* ---- Faults. One leads to others, so the word keeps the least index of the earliest round. ----
 */

using Fault = unsigned long long;
constexpr int INDEX_BITS = 56;
constexpr Fault NO_FAULT = ~Fault{};

FLAG_DEVICE void note_fault(const flag_level &level, int round, FLAG_Dim index)
{
    atomicMin(static_cast<Fault *>(level.fault), Fault(round) << INDEX_BITS | index);
}

__global__ void report_kernel(const Fault *fault, flag_failure *failure)
{
    if (threadIdx.x == 0 && *fault != NO_FAULT)
        record(failure, FLAG_ERROR_SINGULAR, *fault % (Fault{1} << INDEX_BITS));
}

template <class T>
__global__ void __launch_bounds__(SCALE_THREADS)
    scale_kernel(const __grid_constant__ flag_level band)
{
    for (FLAG_Dim i = blockIdx.x * SCALE_THREADS + threadIdx.x; i < band.order;
         i += gridDim.x * SCALE_THREADS) {
        const flag_span row = flag_band_span(band.order, band.ku, band.kl, i);
        double largest = 0.0;
        bool is_finite = true;
        for (FLAG_Dim j = row.first; j < row.end; j++) {
            const Wide<T> x = load<T>(band.a, i, j);
            largest = fmax(largest, fmax(fabs(real(x)), fabs(imag(x))));
            is_finite &= fabs(real(x)) <= DBL_MAX && fabs(imag(x)) <= DBL_MAX;
        }
        if (largest == 0.0 || !is_finite)
            note_fault(band, 0, i + 1);
        band.scales[i] = flag_row_scale(largest);
    }
}

/* ---- The way up ---- */

/* Odd, so that a column meets every bank. */
__host__ __device__ int shared_pitch(int width, int sides)
{
    return flag_max(2 * width + sides, width + 3 * sides) | 1;
}

template <class W>
struct Shared {
    SharedReflector<W> reflectors[2];

    /* w rows follow. */
    FLAG_DEVICE Rows<W> rows(const flag_level &level)
    {
        return {reinterpret_cast<W *>(this + 1), shared_pitch(level.width, level.b.n)};
    }
};

/* Block row i of a view that is stored by rows. */
template <class W>
FLAG_DEVICE Rows<W> block_row(const flag_level &level, const flag_view &v, FLAG_Dim i)
{
    return {&element<W>(v, i * level.width, 0), int(v.rs)};
}

template <class W>
FLAG_DEVICE Rows<W> top_rows(const flag_level &level, int merge)
{
    const FLAG_Dim first = blockIdx.x * level.tops_per_worker + merge * level.width;
    return {&element<W>(level.tops, first, 0), int(level.tops.rs)};
}

/* in := [A_i B_i b_i], scaled. A thread group fetches the columns that it will read. */
template <class T, class W>
FLAG_DEVICE void fetch(const flag_level &level, const Sharers<W> &sharers, FLAG_Dim i, Rows<W> in)
{
    const int w = sharers.width, j = sharers.number;
    __syncthreads();
#pragma unroll 2
    for (int k = sharers.member; k < w && j < w; k += sharers.size) {
        const FLAG_Dim row = i * w + k;
        const bool is_stored = row < level.a.m;
        const auto entry = [&](int of) {
            const FLAG_Dim column = flag_level_column(&level, i, k, of);
            return column >= 0 ? load<T>(level.a, row, column)
                               : make<W>(flag_level_pads(&level, i, k, of));
        };
        const W own = entry(j), next = entry(w + j);
        const W side = is_stored && j < sharers.sides ? load<T>(level.b, row, j) : W{};
        const double scale = is_stored && level.depth == 0 ? level.scales[row] : 1.0;
        in(k, j) = own * scale;
        in(k, w + j) = next * scale;
        if (j < sharers.sides)
            in(k, 2 * w + j) = side * scale;
    }
    __syncthreads();
}

/* ---- The way back. Thread group k has row k, and shares out the right-hand sides. ---- */

template <class T>
class Substitution
{
    using W = Wide<T>;

    const flag_level &level;
    const Sharers<W> &sharers;
    const flag_run_of_rows run;
    const Rows<W> triangle, first, later, sums;

    template <class F>
    FLAG_DEVICE void for_own_sides(F f) const
    {
        for (int q = sharers.member; q < sharers.sides && sharers.number < sharers.width;
             q += sharers.size)
            f(q);
    }

    /* Puts the triangle in shared memory, and takes the neighbours off b. */
    FLAG_DEVICE void prepare(Rows<W> top) const
    {
        const int w = sharers.width, k = sharers.number;
        W of_later[HELD<W>], of_first[HELD<W>];
#pragma unroll
        for (int r = 0; r < HELD<W>; r++) {
            of_later[r] = sharers.holds(r) ? top(k, w + sharers.place(r)) : W{};
            of_first[r] = sharers.holds(r) ? top(k, 2 * w + sharers.sides + sharers.place(r)) : W{};
        }
        W own[HELD<W>];
#pragma unroll
        for (int r = 0; r < HELD<W>; r++)
            own[r] = sharers.holds(r) ? top(k, sharers.place(r)) : W{};
#pragma unroll
        for (int r = 0; r < HELD<W>; r++)
            if (sharers.holds(r))
                triangle(k, sharers.place(r)) = own[r];

        for (int q = 0; q < sharers.sides; q++) {
            const bool leads = k < w && sharers.member == 0;
            W sum[] = {leads ? top(k, 2 * w + q) : W{}};
#pragma unroll
            for (int r = 0; r < HELD<W>; r++)
                if (sharers.holds(r)) {
                    sum[0] = less_multiple(sum[0], of_later[r], later(sharers.place(r), q));
                    sum[0] = less_multiple(sum[0], of_first[r], first(sharers.place(r), q));
                }
            sharers.add_up(sum);
            if (leads)
                sums(k, q) = sum[0];
        }
    }

    FLAG_DEVICE void deliver(FLAG_Dim i, Rows<W> z) const
    {
        if (const FLAG_Dim row = flag_level_result(&level, run, i, sharers.number); row >= 0)
            for_own_sides([&](int q) { store<T>(level.x, row, q, z(sharers.number, q)); });
    }

    /* The z of these top rows takes the place of the later one. */
    FLAG_DEVICE void solve(Rows<W> top) const
    {
        const int k = sharers.number;
        __syncthreads();
        prepare(top);
        __syncthreads();
        for (int j = sharers.width - 1; j >= 0; j--) {
            if (k == j)
                for_own_sides([&](int q) { later(k, q) = sums(k, q) / triangle(k, k); });
            __syncthreads();
            if (k < j)
                for_own_sides([&](int q) {
                    sums(k, q) = less_multiple(sums(k, q), triangle(k, j), later(j, q));
                });
        }
    }

    FLAG_DEVICE void check_pivot(FLAG_Dim i, int round) const
    {
        const int k = sharers.number;
        if (k < sharers.width && sharers.member == 0 && !(fabs(real(triangle(k, k))) > 0.0))
            note_fault(level, round, flag_level_unknown(&level, i, k));
    }

public:
    /* Takes over the shared rows. */
    FLAG_DEVICE Substitution(const flag_level &level, const Sharers<W> &sharers,
                             flag_run_of_rows run, Rows<W> rows)
        : level(level), sharers(sharers), run(run),
          triangle(rows), first{rows.data + sharers.width, rows.pitch},
          later{first.data + sharers.sides, rows.pitch}, sums{later.data + sharers.sides,
                                                              rows.pitch}
    {
        __syncthreads();
    }

    /* `ends` holds the run's first z, and below it the one after its end. */
    FLAG_DEVICE void fill_in(Rows<W> ends) const
    {
        for_own_sides([&](int q) {
            first(sharers.number, q) = ends(sharers.number, q);
            later(sharers.number, q) = ends(sharers.width + sharers.number, q);
        });
        deliver(run.first, first);
        deliver(run.end, later);
        for (FLAG_Dim i = run.end - 1; i > run.first; i--) {
            solve(top_rows<W>(level, i - run.first - 1));
            check_pivot(i, level.depth + 1);
            deliver(i, later);
        }
    }

    /* The last level. Its first kl pivots belong to the far end of x. */
    FLAG_DEVICE void find_ends() const
    {
        for_own_sides([&](int q) { first(sharers.number, q) = later(sharers.number, q) = W{}; });
        solve(top_rows<W>(level, 0));
        const bool is_far = sharers.number < level.kl;
        check_pivot(is_far, level.depth + (is_far ? 1 : 2));
        deliver(0, later);
        deliver(1, later);
    }
};

/* ---- The levels ---- */

template <class T>
__global__ void __launch_bounds__(MOST_MERGE_THREADS<Wide<T>>, 1)
    level_kernel(const __grid_constant__ flag_level level, const __grid_constant__ flag_level next,
                 bool is_way_back)
{
    using W = Wide<T>;
    Shared<W> &shared = shared_as<Shared<W>>();
    const Rows<W> in = shared.rows(level);
    const Sharers<W> sharers(level);
    for (FLAG_Dim number = blockIdx.x; number < next.block_rows; number += gridDim.x) {
        const flag_run_of_rows run = flag_level_run(&level, number);
        fetch<T>(level, sharers, run.first, in);
        Window<W> window(sharers, shared.reflectors, in);
        for (int merge = 0; merge < run.end - run.first - 1; merge++) {
            fetch<T>(level, sharers, run.first + 1 + merge, in);
            window.merge(in, is_way_back ? top_rows<W>(level, merge) : Rows<W>{});
        }
        if (is_way_back)
            Substitution<T>(level, sharers, run, in).fill_in(block_row<W>(next, next.x, number));
        else
            window.hand_on(block_row<W>(next, next.a, number));
    }
}

template <class W>
__global__ void __launch_bounds__(MOST_MERGE_THREADS<W>, 1)
    last_kernel(const __grid_constant__ flag_level last)
{
    Shared<W> &shared = shared_as<Shared<W>>();
    const Rows<W> in = shared.rows(last);
    const Sharers<W> sharers(last);
    fetch<W>(last, sharers, 0, in);
    Window<W>(sharers, shared.reflectors, in).close(top_rows<W>(last, 0));
    Substitution<W>(last, sharers, {0, 1}, in).find_ends();
}

template <class W>
size_t room_for(int width, int sides)
{
    return sizeof(Shared<W>) + width * shared_pitch(width, sides) * sizeof(W);
}

/* A kernel's allowance of shared memory is common to all threads of the process, so it is set to
   the most that any of them may need. */
template <class W, class Kernel, class... Arguments>
FLAG_Error launch_level(flag_device *device, Kernel kernel, FLAG_Dim runs, const flag_level &level,
                        Arguments... arguments)
{
    const size_t most = room_for<W>(flag_widest_partition(level.a.type), SIDES_PER_PASS);
    const cudaLaunchConfig_t config = {dim3(flag_min(runs, level.workers)),
                                       dim3(merge_threads<W>(level.width)),
                                       room_for<W>(level.width, level.b.n),
                                       flag_gpu_of(device)->stream,
                                       nullptr,
                                       0};
    cudaError_t result =
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most);
    if (result == cudaSuccess)
        result = cudaLaunchKernelEx(&config, kernel, level, arguments...);
    return flag_gpu_check(device, result);
}

FLAG_Error scale_rows(flag_device *device, const flag_level *band)
{
    const FLAG_Error error =
        flag_gpu_check(device, cudaMemsetAsync(band->fault, UCHAR_MAX, sizeof(Fault),
                                               flag_gpu_of(device)->stream));
    if (error != FLAG_SUCCESS)
        return error;
    const FLAG_Dim blocks = flag_min(pieces(band->order, SCALE_THREADS), MOST_SCALE_BLOCKS);
    return with_type(band->a.type, [&](auto t) {
        return launch_kernel(device, scale_kernel<decltype(t)>, blocks, SCALE_THREADS, *band);
    });
}

template <bool IS_WAY_BACK>
FLAG_Error take_level(flag_device *device, const flag_level *level, const flag_level *next)
{
    return with_type(level->a.type, [&](auto t) {
        using T = decltype(t);
        return launch_level<Wide<T>>(device, level_kernel<T>, next->block_rows, *level, *next,
                                     IS_WAY_BACK);
    });
}

FLAG_Error solve_last(flag_device *device, const flag_level *last)
{
    return with_type(last->a.type, [&](auto t) {
        using W = Wide<decltype(t)>;
        return launch_level<W>(device, last_kernel<W>, 1, *last);
    });
}

FLAG_Error report(flag_device *device, const flag_level *band)
{
    return launch_kernel(device, report_kernel, 1, WARP, static_cast<const Fault *>(band->fault),
                         flag_gpu_of(device)->failure);
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_band_solve(flag_device *device, const flag_op *op)
{
    using namespace flag;
    static const flag_partitioned_steps steps = {scale_rows, take_level<false>, solve_last,
                                                 take_level<true>, report};

    /* The largest block takes all the registers of a multiprocessor. */
    const FLAG_Dim blocks_each = with_type(op->c.type, [&](auto t) {
        using W = Wide<decltype(t)>;
        return MOST_MERGE_THREADS<W> / merge_threads<W>(flag_partition_width(op->kl, op->ku));
    });
    return flag_solve_partitioned(device, op,
                                  blocks_each * flag_gpu_of(device)->has.multiprocessors, &steps);
}
