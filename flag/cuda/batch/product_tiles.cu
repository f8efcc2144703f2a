/* Products of members of any size and layout. A block owns a tile of one member's result, which its
   four warps hold as sums of the tensor cores. Where double precision is slow, single precision has
   the same arrangement, but plain arithmetic. The factors pass through a ring in shared memory, a
   slab at a time. One barrier for each slab says that it has arrived,
   and that the buffer of the one before is free. */
#include "product.cuh"
#include "strip.cuh"

namespace flag::strips
{
namespace
{

constexpr int ROWS = 64;

/* The sums have the type S. The warps of a narrow tile lie on top of each other, and those of a
   wide one form a square. RESIDENT blocks share a multiprocessor. */
template <class Element, class Sum, bool IS_NARROW>
struct Form {
    using T = Element;
    using S = Sum;
    static constexpr int COLUMNS = IS_NARROW ? NARROW_COLUMNS : ROWS / PARTS<T>;
    static constexpr int STACKED = IS_NARROW ? 4 : 2;
    static constexpr int STAGES = sizeof(T) < sizeof(Z) ? 3 : 2;
    static constexpr int RESIDENT = IS_NARROW || sizeof(T) == sizeof(float) ? 4 : 3;
};

template <class F>
struct Buffer {
    Strip<typename F::T, ROWS> a;
    Strip<typename F::T, F::COLUMNS> b;
};

/* x as a sum, or a sum as an element */
template <class To, class From>
FLAG_DEVICE To as(From x)
{
    if constexpr (std::is_same_v<To, From>)
        return x;
    else
        return narrow<To>(widen(x));
}

/* mma, but a complex product takes steps of the full depth. Those use b as it was loaded, which
   spares moves between registers. */
template <class W>
FLAG_DEVICE void add_step(W (&c)[4], const W (&a)[4], const W (&b)[2])
{
    if constexpr (is_complex<W>) {
#pragma unroll
        for (int e = 0; e < 4; e++) {
            Z &c0 = c[e % 2 * 2], &c1 = c[e % 2 * 2 + 1];
            double sums[4] = {c0.re, c1.re, c0.im, c1.im};
            mma<IS_HOPPER>(sums, {a[e].re, a[e].im, negated(a[e].im), a[e].re},
                           {b[e / 2].re, b[e / 2].im});
            c0 = {sums[0], sums[2]};
            c1 = {sums[1], sums[3]};
        }
    } else {
        mma<IS_HOPPER>(c, a, b);
    }
}

/* The warps take the steps of the tensor cores in turn, down and across, and so they share a part
   of a tile evenly too. */
template <class F>
struct WarpSums {
    using T = typename F::T;
    using S = typename F::S;
    using Left = Strip<T, ROWS>;
    using Right = Strip<T, F::COLUMNS>;
    static constexpr int ROWS_APART = F::STACKED * MMA_M, COLUMNS_APART = 4 / F::STACKED * MMA_N;
    static constexpr int DOWN = ROWS / ROWS_APART, ACROSS = F::COLUMNS / COLUMNS_APART;

    S at[DOWN][ACROSS][4] = {};
    const int number = __shfl_sync(~0U, warp(), 0);
    const int top = number % F::STACKED * MMA_M, left = number / F::STACKED * MMA_N;

    /* How to take the factors of a slab's product */
    struct Step {
        bool a_by_rows, b_by_rows, conjugates_b;
        int below; /* how far the slab's corner is below the diagonal of a Hermitian a */
    };

    /* For the first `down` x `across` steps of this warp, to the depth given */
    template <bool IS_WHOLE = false>
    FLAG_DEVICE void add(const Buffer<F> &buffer, Step step, int down, int across, int depth)
    {
        const int a_rs = step.a_by_rows ? Left::ROW_PITCH : 1;
        const int a_cs = step.a_by_rows ? 1 : Left::COLUMN_PITCH;
        const int b_rs = step.b_by_rows ? Right::ROW_PITCH : 1;
        const int b_cs = step.b_by_rows ? 1 : Right::COLUMN_PITCH;
        const auto of_a = [&](int i, int k) {
            const T x = buffer.a.data[(top + i) * a_rs + k * a_cs];
            return as<S>(IS_WHOLE ? conj_if(step.below < 0, x)
                                  : as_hermitian(x, step.below + top + i - k));
        };
        const auto of_b = [&](int j, int k) {
            return as<S>(conj_if(step.conjugates_b, buffer.b.data[(left + j) * b_rs + k * b_cs]));
        };
        if constexpr (std::is_same_v<S, Wide<T>>) {
#pragma unroll(2 / PARTS <T>)
            for (int first = 0; first < SLAB; first += MMA_K) {
                if (first > 0 && first >= depth)
                    break;
                const int k = first + lane() % 4;
                S y[ACROSS][2];
#pragma unroll
                for (int e = 0; e < 2 * ACROSS; e++)
                    y[e / 2][e % 2] = of_b(e / 2 * COLUMNS_APART + lane() / 4, k + e % 2 * 4);
#pragma unroll
                for (int m = 0; m < DOWN; m++) {
                    if (m > 0 && m >= down)
                        break;
                    S x[4];
#pragma unroll
                    for (int e = 0; e < 4; e++)
                        x[e] = of_a(m * ROWS_APART + e % 2 * 8 + lane() / 4, k + e / 2 * 4);
#pragma unroll
                    for (int n = 0; n < ACROSS; n++)
                        if (n == 0 || n < across)
                            add_step(at[m][n], x, y[n]);
                }
            }
        } else {
#pragma unroll 4
            for (int k = 0; k < min(depth, SLAB); k++)
                for_each(0, ACROSS, [&](S &sum, int i, int j) {
                    sum = plus_multiple(sum, of_a(sum_row(0) + i, k), of_b(sum_column(0) + j, k));
                });
        }
    }

    /* The same for all steps, with the orders as constants, and thus the addresses */
    FLAG_DEVICE void add_whole(const Buffer<F> &buffer, Step step)
    {
        const auto in_order = [&](bool a_by_rows, bool b_by_rows) {
            add<true>(buffer, {a_by_rows, b_by_rows, step.conjugates_b, step.below}, DOWN, ACROSS,
                      SLAB);
        };
        if (step.a_by_rows)
            step.b_by_rows ? in_order(true, true) : in_order(true, false);
        else
            step.b_by_rows ? in_order(false, true) : in_order(false, false);
    }

    /* Calls f(sum, i, j) for some steps' columns, counted from this thread's first element. */
    template <class Visit>
    FLAG_DEVICE void for_each(int first, int last, Visit f)
    {
#pragma unroll
        for (int n = first; n < last; n++)
#pragma unroll
            for (int e = 0; e < DOWN * 4; e++)
                f(at[e / 4][n][e % 4], e / 4 * ROWS_APART + e / 2 % 2 * 8,
                  n * COLUMNS_APART + e % 2);
    }
};

template <class T>
FLAG_DEVICE Window<T> window_of(const flag_view &v, FLAG_Dim member, int i, int j)
{
    return {&element<T>(v, i, j) + member * v.ms, v.rs, v.cs, int(v.m) - i, int(v.n) - j};
}

/* Asks for the cache lines of a tile, so that they are in L2 when the product is done. */
template <class T>
FLAG_DEVICE void prefetch(Window<T> tile)
{
    if (tile.runs_along_rows())
        tile = {tile.data, tile.cs, tile.rs, tile.n, tile.m};
    for (int i = 0; tile.holds(i, threadIdx.x); i += 128 / sizeof(T))
        asm volatile("prefetch.global.L2 [%0];" ::"l"(&tile(i, threadIdx.x)));
}

/* Row less column, as far as that matters within a tile */
FLAG_DEVICE int bounded_skew(int i, int j)
{
    return max(-2 * ROWS, min(i - j, 2 * ROWS));
}

template <class T>
struct Plan {
    flag_op op; /* as a b^T */
    Factor factors[2];
    Coefficient<T> alpha, beta;
    unsigned down, tiles;
    bool interleaved, prefetches;
};

/* Adds one term for the tile at (top, left), of which this warp has `down` x `across` steps. The
   slabs of a symmetric a come from its rows, then its diagonal block, and then its columns. */
template <class F, class T>
FLAG_DEVICE void add_term(WarpSums<F> &sums, const Plan<T> &plan, int term, FLAG_Dim member,
                          int top, int left, int down, int across)
{
    constexpr int AHEAD = (F::STAGES - 1) * SLAB;
    const flag_op &op = plan.op;
    const Factor &of_a = plan.factors[term], &of_b = plan.factors[1 - term];
    Buffer<F> *const buffers = &shared_as<Buffer<F>>();
    const bool is_mirrored = op.kind == OP_SYMM, a_by_rows = of_a.are_rows;
    const bool is_whole = down == sums.DOWN && across == sums.ACROSS;
    const int depth = op.a.n, diagonal = is_mirrored ? top : depth;
    Reader<T, F::COLUMNS> b(of_b, member, of_b.are_rows, left, 0);

    const auto multiply = [&](const Buffer<F> &buffer, int k) {
        const typename WarpSums<F>::Step step = {
            k < diagonal ? a_by_rows : k >= diagonal + ROWS && !a_by_rows, b.by_rows,
            op.a.conj != op.b.conj, is_mirrored && op.hermitian ? top - k : SLAB};
        const bool has_real_diagonal = is_complex<T> && unsigned(-step.below) < ROWS;
        if (is_whole && k + MMA_K < depth && !has_real_diagonal)
            sums.add_whole(buffer, step);
        else
            sums.add(buffer, step, down, across, depth - k);
    };
#pragma unroll 1
    for (int now = -AHEAD, vacant = 0; now < depth;) {
        const bool is_beyond = now + AHEAD > diagonal;
        const int end = is_beyond ? depth : min(depth, diagonal + ROWS - AHEAD);
        Reader<T, ROWS> a(of_a, member, a_by_rows != is_beyond, top, now + AHEAD);
#pragma unroll 1
        for (; now < end; now += SLAB) {
            if (now >= 0)
                await_copies<F::STAGES - 2>();
            if (const int next = now + AHEAD; next < depth) {
                if (unsigned(next - diagonal) < ROWS)
                    fetch_mirrored(buffers[vacant].a, window_of<T>(op.a, member, top, top),
                                   next - top);
                else
                    a.fetch(buffers[vacant].a);
                b.fetch(buffers[vacant].b);
            }
            commit_copies();
            vacant = vacant + 1 == F::STAGES ? 0 : vacant + 1;
            if (now >= 0 && down > 0 && across > 0)
                multiply(buffers[vacant], now);
        }
    }
}

/* c := alpha sums + beta c, where this thread's first element is (row, column) */
template <class F, class T, class S = typename F::S>
FLAG_DEVICE void write(WarpSums<F> &sums, const Plan<T> &plan, FLAG_Dim member, int row, int column)
{
    const flag_op &op = plan.op;
    const Window<T> c = window_of<T>(op.c, member, row, column);
    const S alpha = as<S>(plan.alpha.of(member)), beta = as<S>(plan.beta.of(member));
    const int skew = bounded_skew(row, column);
    const bool has_real_diagonal = is_complex<T> && op.hermitian && op.kind != OP_SYMM;
    const Diagonals diagonals(op.region);
    const auto is_written = [&](int i, int j) {
        return c.holds(i, j) && diagonals.hold(skew + i - j);
    };
    constexpr int HALF = WarpSums<F>::ACROSS / 2;
#pragma unroll
    for (int n = 0; n < 2 * HALF; n += HALF) {
        sums.for_each(n, n + HALF, [&](S &sum, int i, int j) {
            const T old = is_written(i, j) && !is_zero(beta) ? c(i, j) : T{};
            sum = blend(alpha, conj_if(op.a.conj, sum), beta, as<S>(old),
                        has_real_diagonal && skew + i == j);
        });
        sums.for_each(n, n + HALF, [&](S &sum, int i, int j) {
            if (is_written(i, j))
                c(i, j) = as<T>(sum);
        });
    }
}

/* Where members interleave, those that share sectors have neighbouring blocks. */
template <class F, class T = typename F::T>
__global__ void __launch_bounds__(THREADS, F::RESIDENT)
    tile_kernel(const __grid_constant__ Plan<T> plan)
{
    const flag_op &op = plan.op;
    const unsigned closer = plan.interleaved ? unsigned(op.c.count) : plan.tiles;
    const unsigned slow = blockIdx.x / closer, fast = blockIdx.x - slow * closer;
    const unsigned member = plan.interleaved ? fast : slow, tile = plan.interleaved ? slow : fast;
    const int top = tile % plan.down * ROWS, left = tile / plan.down * F::COLUMNS;
    if (!Diagonals(op.region).meet(bounded_skew(top, left), ROWS, F::COLUMNS))
        return;
    Window<T> c = window_of<T>(op.c, member, top, left);
    c.m = min(c.m, ROWS), c.n = min(c.n, F::COLUMNS);
    if (plan.prefetches)
        prefetch(c);

    WarpSums<F> sums;
    const int down = (c.m - sums.top + sums.ROWS_APART - 1) / sums.ROWS_APART;
    const int across = (c.n - sums.left + sums.COLUMNS_APART - 1) / sums.COLUMNS_APART;
#pragma unroll 1
    for (int term = 0; term < (op.kind == OP_SYR2K ? 2 : 1); term++) {
        if (term > 0)
            __syncthreads();
        add_term(sums, plan, term, member, top, left, down, across);
    }
    if (down > 0 && across > 0)
        write(sums, plan, member, top + sums.top + sum_row(0), left + sums.left + sum_column(0));
}

template <class F>
FLAG_Error launch(flag_device *device, const flag_op &op)
{
    using T = typename F::T;
    const unsigned down = pieces(op.c.m, ROWS), tiles = down * pieces(op.c.n, F::COLUMNS);
    const Plan<T> plan = {op,
                          {Factor(op.a), Factor(op.b)},
                          Coefficient<T>(op.alpha),
                          Coefficient<T>(op.beta),
                          down,
                          tiles,
                          flag_is_interleaved(op.c),
                          op.a.n <= MOST_PREFETCHING_DEPTH && !flag_scalar_is(op.beta, 0.0)};
    return launch_shared(device, tile_kernel<F>, tiles * op.c.count, THREADS,
                         F::STAGES * sizeof(Buffer<F>), plan);
}

/* Narrow tiles read more for their work, but are over sooner if they all run at once. */
template <class T, class S>
FLAG_Error launch_either(flag_device *device, const flag_op &op)
{
    const FLAG_Dim tiles = pieces(op.c.m, ROWS) * pieces(op.c.n, NARROW_COLUMNS) * op.c.count;
    const int resident = sizeof(T) < sizeof(Z) ? 5 : 3;
    const bool is_narrow =
        op.c.n <= NARROW_COLUMNS || tiles / (op.region == REGION_ALL ? 1 : 2) <=
                                        flag_gpu_of(device)->has.multiprocessors * resident;
    return (is_narrow ? launch<Form<T, S, true>> : launch<Form<T, S, false>>)(device, op);
}

} // namespace
} // namespace flag::strips

FLAG_Error flag_gpu_batch_tiles(flag_device *device, const flag_op *op)
{
    using namespace flag;
    using namespace strips;
    const bool widens = !flag_gpu_avoids_double(device, op->c.type);
    return with_type(op->c.type, [&](auto t) {
        using T = decltype(t);
        return (widens ? launch_either<T, Wide<T>> : launch_either<T, T>)(device,
                                                                          as_outer_product(*op));
    });
}
