/* Products of members of any size and layout. A block owns a tile of one member's result, which its
   four warps hold as sums of the tensor cores. Single precision has the same arrangement, but plain
   arithmetic. The factors pass through two buffers in shared memory, a slab at a time. One
   barrier for each slab says that it has arrived, and that the other buffer is free. */
#include "cuda/tile/mma.cuh"
#include "staging.cuh"

namespace flag
{
namespace
{

constexpr int THREADS = 4 * WARP, SLAB = 16, ROWS = 64, NARROW_COLUMNS = 16;

/* The warps of a narrow tile lie on top of each other, and those of a wide one form a square. */
template <class Element, bool IS_NARROW>
struct Form {
    using T = Element;
    static constexpr int COLUMNS = IS_NARROW ? NARROW_COLUMNS : ROWS / PARTS<T>;
    static constexpr int STACKED = IS_NARROW ? 4 : 2;
    static constexpr int WARP_ROWS = ROWS / STACKED, WARP_COLUMNS = COLUMNS * STACKED / 4;
    static constexpr int BLOCKS_PER_MULTIPROCESSOR = IS_NARROW || sizeof(T) < sizeof(Z) ? 4 : 3;
};

/* SIDE rows of a or columns of b, which run along the lines in shared memory */
template <class T, int SIDE>
struct Strip {
    static constexpr int PITCH = padded<T>(SIDE), EACH = SIDE * SLAB / THREADS;
    T data[SLAB * PITCH];
};

/* Along the depth, a warp reads runs of this length, and the block so many lines at a time. */
constexpr int RUN = 8, LINES = THREADS / SLAB;

FLAG_DEVICE int line_of_run()
{
    return threadIdx.x / RUN % LINES;
}

FLAG_DEVICE int depth_in_run()
{
    return threadIdx.x % RUN + threadIdx.x / (RUN * LINES) * RUN;
}

/* For an element whose neighbours in global memory go elsewhere in shared memory. A copy of 16
   bytes would pass the cache by, and each would then fetch its sector anew. */
template <class T>
FLAG_DEVICE void copy_across(T *to, const T *from, bool exists)
{
    if constexpr (sizeof(T) == sizeof(Z)) {
        copy_async<sizeof(double)>(&to->re, &from->re, exists);
        copy_async<sizeof(double)>(&to->im, &from->im, exists);
    } else {
        copy_async<sizeof(T)>(to, from, exists);
    }
}

/* One thread's share of slab after slab. Neighbouring threads read neighbouring elements, of either
   orientation. */
template <class T, int SIDE>
class Reader
{
    using To = Strip<T, SIDE>;
    static constexpr int DEPTHS = THREADS / SIDE;

    bool along_depth;
    const T *next;
    FLAG_Dim step, slab_step;
    int place, rows, depth; /* the last two are what is left from `next` on */

public:
    FLAG_DEVICE explicit Reader(const Window<T> &from) : along_depth(from.runs_along_rows())
    {
        const int i = along_depth ? line_of_run() : threadIdx.x % SIDE;
        const int k = along_depth ? depth_in_run() : threadIdx.x / SIDE;
        next = &from(i, k);
        step = along_depth ? LINES * from.rs : DEPTHS * from.cs;
        slab_step = SLAB * from.cs;
        place = i + k * To::PITCH;
        rows = from.m - i, depth = from.n - k;
    }

    FLAG_DEVICE void fetch(To &to)
    {
        if (along_depth) {
#pragma unroll
            for (int s = 0; s < To::EACH; s++)
                copy_across(to.data + place + s * LINES, next + s * step,
                            s * LINES < rows && depth > 0);
        } else {
#pragma unroll
            for (int s = 0; s < To::EACH; s++)
                copy_async<sizeof(T)>(to.data + place + s * DEPTHS * To::PITCH, next + s * step,
                                      rows > 0 && s * DEPTHS < depth);
        }
        next += slab_step;
        depth -= SLAB;
    }

    /* The same for the slab at `first`, where `from` is the rows from `top` on of a matrix that is
       stored in its lower triangle */
    FLAG_DEVICE void fetch_mirrored(To &to, const Window<T> &from, int top, int first)
    {
        if (first == top + SIDE)
            *this = Reader({&from(SIDE, top), from.cs, from.rs, from.m, from.n - first});
        if (first < top || first >= top + SIDE)
            return fetch(to);
        const int j = first + depth_in_run();
#pragma unroll 2
        for (int i = line_of_run(); i < SIDE; i += LINES)
            copy_across(to.data + i + depth_in_run() * To::PITCH,
                        &from(max(top + i, j) - top, min(top + i, j)), from.holds(i, j));
    }
};

/* Makes the mirrored part of a slab Hermitian, where its first row lies so far below the diagonal.
   It ends with a barrier. */
template <class T>
FLAG_DEVICE void conjugate_mirrored(Strip<T, ROWS> &slab, int skew)
{
#pragma unroll
    for (int s = 0, e = threadIdx.x; s < Strip<T, ROWS>::EACH; s++, e += THREADS) {
        const int below = skew + e % ROWS - e / ROWS;
        auto &im = slab.data[e % ROWS + e / ROWS * Strip<T, ROWS>::PITCH].im;
        if (below <= 0)
            im = below == 0 ? 0 : -im;
    }
    __syncthreads();
}

template <class F>
struct Buffer {
    using T = typename F::T;
    Strip<T, ROWS> a;
    Strip<T, F::COLUMNS> b;
};

template <class F>
struct WarpSums {
    using T = typename F::T;
    static constexpr int DOWN = F::WARP_ROWS / MMA_M, ACROSS = F::WARP_COLUMNS / MMA_N;
    static constexpr int A_PITCH = Strip<T, ROWS>::PITCH, B_PITCH = Strip<T, F::COLUMNS>::PITCH;

    T at[DOWN][ACROSS][4] = {};
    const int top = warp() % F::STACKED * F::WARP_ROWS;
    const int left = warp() / F::STACKED * F::WARP_COLUMNS;

    /* Adds MMA_K columns of a times the rows of b, or their conjugates. Only the first `across`
       steps have any. */
    FLAG_DEVICE void add(const Buffer<F> &buffer, int k, bool conjugate, int across)
    {
        const T *a = buffer.a.data + top + k * A_PITCH, *b = buffer.b.data + left + k * B_PITCH;
        if constexpr (std::is_same_v<T, Wide<T>>) {
            T x[DOWN][4], y[2];
#pragma unroll
            for (int m = 0; m < DOWN; m++)
                load_left<1, A_PITCH>(x[m], a + m * MMA_M);
#pragma unroll
            for (int n = 0; n < ACROSS; n++) {
                load_right<1, B_PITCH>(y, b + n * MMA_N, conjugate);
#pragma unroll
                for (int m = 0; m < DOWN; m++)
                    if (n < across)
                        mma<IS_HOPPER>(at[m][n], x[m], y);
            }
        } else {
            a += sum_row(0), b += sum_column(0);
            const auto add_steps = [&](int steps) {
#pragma unroll
                for (int d = 0; d < MMA_K; d++)
                    for_each(0, steps, [&](T &sum, int i, int j) {
                        sum = plus_multiple(sum, a[i + d * A_PITCH],
                                            conj_if(conjugate, b[j + d * B_PITCH]));
                    });
            };
            F::COLUMNS == NARROW_COLUMNS &&across == 1 ? add_steps(1) : add_steps(ACROSS);
        }
    }

    /* Calls f(sum, i, j) for some steps' columns, counted from this thread's first element. */
    template <class Visit>
    FLAG_DEVICE void for_each(int first, int last, Visit f)
    {
#pragma unroll
        for (int n = first; n < last; n++)
#pragma unroll
            for (int e = 0; e < DOWN * 4; e++)
                f(at[e / 4][n][e % 4], e / 2 * 8, n * MMA_N + e % 2);
    }
};

template <class T>
FLAG_DEVICE Window<T> window_of(const flag_view &v, FLAG_Dim member, FLAG_Dim i, FLAG_Dim j,
                                FLAG_Dim m, FLAG_Dim n)
{
    return {&element<T>(v, i, j) + member * v.ms, v.rs, v.cs, int(flag_min(m, v.m - i)),
            int(flag_min(n, v.n - j))};
}

/* Where members interleave, those that share sectors have neighbouring blocks. The b of the
   operation is transposed. */
template <class F, bool IS_MIRRORED, class T = typename F::T>
__global__ void __launch_bounds__(THREADS, F::BLOCKS_PER_MULTIPROCESSOR)
    tile_kernel(const __grid_constant__ flag_op op, unsigned down, unsigned tiles, bool interleaved,
                const Coefficient<T> alphas, const Coefficient<T> betas)
{
    Buffer<F> *const buffers = &shared_as<Buffer<F>>();
    const unsigned closer = interleaved ? unsigned(op.c.count) : tiles;
    const unsigned slow = blockIdx.x / closer, fast = blockIdx.x - slow * closer;
    const unsigned member = interleaved ? fast : slow, tile = interleaved ? slow : fast;
    const FLAG_Dim top = FLAG_Dim(tile % down) * ROWS, left = FLAG_Dim(tile / down) * F::COLUMNS;
    const int skew = flag_max(-2 * ROWS, flag_min(top - left, 2 * ROWS));
    const Diagonals diagonals(op.region);
    const auto meets = [&](int corner, int m, int n) {
        return corner + m > diagonals.least && corner - n < diagonals.most;
    };
    if (!meets(skew, ROWS, F::COLUMNS))
        return;

    WarpSums<F> sums;
    const int rows = flag_min(ROWS, op.c.m - top), columns = flag_min(F::COLUMNS, op.c.n - left);
    const bool works = sums.top < rows && sums.left < columns &&
                       meets(skew + sums.top - sums.left, F::WARP_ROWS, F::WARP_COLUMNS);
    const int across = (columns - sums.left + MMA_N - 1) / MMA_N, depth = op.a.n;
#pragma unroll 1
    for (int term = 0; term < (!IS_MIRRORED && op.kind == OP_SYR2K ? 2 : 1); term++) {
        const Window<T> rows_of_a = window_of<T>(term ? op.b : op.a, member, top, 0, ROWS, depth);
        Reader<T, ROWS> a(rows_of_a);
        Reader<T, F::COLUMNS> b(
            window_of<T>(term ? op.a : op.b, member, left, 0, F::COLUMNS, depth));
        if (term > 0)
            __syncthreads();
#pragma unroll 1
        for (int now = -SLAB, vacant = 0; now < depth; now += SLAB) {
            const int next = now + SLAB;
            if (now >= 0)
                await_copies<0>();
            if (next < depth) {
                if constexpr (IS_MIRRORED)
                    a.fetch_mirrored(buffers[vacant].a, rows_of_a, int(top), next);
                else
                    a.fetch(buffers[vacant].a);
                b.fetch(buffers[vacant].b);
            }
            commit_copies();
            vacant = 1 - vacant;
            if constexpr (IS_MIRRORED && is_complex<T>)
                if (op.hermitian && now >= 0 && now + SLAB > top)
                    conjugate_mirrored(buffers[vacant].a, int(top) - now);
#pragma unroll
            for (int k = 0; k < SLAB; k += MMA_K)
                if (works && now >= 0 && now + k < depth)
                    sums.add(buffers[vacant], k, op.a.conj != op.b.conj, across);
        }
    }
    if (!works)
        return;

    const int row = sums.top + sum_row(0), column = sums.left + sum_column(0);
    const Window<T> c = window_of<T>(op.c, member, top, left, ROWS, F::COLUMNS).from(row, column);
    const T alpha = alphas.of(member), beta = betas.of(member);
    const int own_skew = skew + row - column;
    const auto is_written = [&](int i, int j) {
        return c.holds(i, j) && diagonals.hold(own_skew + i - j);
    };
    constexpr int HALF = WarpSums<F>::ACROSS / 2;
#pragma unroll
    for (int n = 0; n < 2 * HALF; n += HALF) {
        sums.for_each(n, n + HALF, [&](T &sum, int i, int j) {
            const T old = is_written(i, j) && !is_zero(beta) ? c(i, j) : T{};
            sum = blend(alpha, conj_if(op.a.conj, sum), beta, old,
                        is_complex<T> && !IS_MIRRORED && op.hermitian && own_skew + i == j);
        });
        sums.for_each(n, n + HALF, [&](T &sum, int i, int j) {
            if (is_written(i, j))
                c(i, j) = sum;
        });
    }
}

/* Narrow tiles read more for their work, but are over sooner if they all run at once. */
bool takes_narrow_tiles(const flag_device *device, const flag_op &op)
{
    const FLAG_Dim tiles = pieces(op.c.m, ROWS) * pieces(op.c.n, NARROW_COLUMNS) * op.c.count;
    return op.c.n <= NARROW_COLUMNS ||
           tiles * (op.region == REGION_ALL ? 2 : 1) <=
               flag_gpu_of(device)->has.multiprocessors * NARROW_HALF_TILES_PER_MULTIPROCESSOR;
}

template <class F>
FLAG_Error launch(flag_device *device, const flag_op &op)
{
    using T = typename F::T;
    const FLAG_Dim down = pieces(op.c.m, ROWS), tiles = down * pieces(op.c.n, F::COLUMNS);
    return launch_shared(device, op.kind == OP_SYMM ? tile_kernel<F, true> : tile_kernel<F, false>,
                         tiles * op.c.count, THREADS, 2 * sizeof(Buffer<F>), op, unsigned(down),
                         unsigned(tiles), flag_is_interleaved(op.c), Coefficient<T>(op.alpha),
                         Coefficient<T>(op.beta));
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_batch_tiles(flag_device *device, const flag_op *op)
{
    using namespace flag;
    flag_op turned = *op;
    turned.b = flag_transposed(op->b);
    if (runs_along_rows(op->c) && op->kind != OP_SYMM) {
        turned.a = turned.b;
        turned.b = op->a;
        turned.c = flag_transposed(op->c);
        turned.region = flag_region_transposed(op->region);
    }
    const bool is_narrow = takes_narrow_tiles(device, turned);
    return with_type(op->c.type, [&](auto t) {
        using T = decltype(t);
        return (is_narrow ? launch<Form<T, true>> : launch<Form<T, false>>)(device, turned);
    });
}
