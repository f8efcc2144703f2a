/* TRSM with a small lower triangle and many right-hand sides. A block holds the triangle in shared
   memory. Each warp takes MMA_M right-hand sides at a time, and holds them whole as the rows of
   sums of the tensor cores. The first barrier publishes the triangle. The one before each turn
   keeps the warps in step, or a cache line that two of them share would cross to memory twice.

   A step solves for MMA_N unknowns by substitution, and takes them off all later ones. The order
   of the depth in a product is free. If a lane takes its two neighbouring unknowns as its share of
   it, the solved sums are the next left operand as they stand. */
#include "cuda/tile/mma.cuh"

namespace flag
{
namespace
{

constexpr int WARPS = 8, THREADS = WARPS * WARP, SIDES = WARPS * MMA_M;
constexpr int GROUP = 4; /* the lanes that share a right-hand side */

/* The negated elements below the diagonal, in square blocks of pairs from a row. Each block is in
   the order in which lanes read it, so that they meet no bank conflict. */
template <class T, int STEPS>
struct Triangle {
    using W = Wide<T>;
    struct alignas(16) Pair {
        W at[2];
    };

    Pair blocks[STEPS * (STEPS + 1) / 2][WARP];
    Pair reciprocals[STEPS][GROUP];

    FLAG_DEVICE Pair *block(int s, int t)
    {
        return blocks[s * (s + 1) / 2 + t];
    }

    /* Where row i of a diagonal block has its pair p. */
    FLAG_DEVICE static int place(int i, int p)
    {
        return p * MMA_N + i % 2 * GROUP + i / 2;
    }

    /* Returns whether this thread has found an element without a reciprocal. */
    FLAG_DEVICE bool fill(const flag_view &l, bool unit)
    {
#pragma unroll
        for (int s = 0; s < STEPS; s++) {
#pragma unroll
            for (int first = 0; first <= s; first += WARPS) {
                const int t = first + warp(), i = s * MMA_N + sum_row(0);
                Pair pair;
#pragma unroll
                for (int e = 0; e < 2; e++) {
                    const int j = t * MMA_N + sum_column(e);
                    pair.at[e] = negated(i < l.m && j < i ? load<T>(l, i, j) : W{});
                }
                if (t <= s)
                    block(s, t)[t < s ? lane() : place(lane() / GROUP, lane() % GROUP)] = pair;
            }
        }
        const int i = threadIdx.x;
        const W diagonal = i < l.m && !unit ? load<T>(l, i, i) : make<W>(1.0);
        if (i < STEPS * MMA_N)
            reciprocals[i / MMA_N][i / 2 % GROUP].at[i % 2] = make<W>(1.0) / diagonal;
        return range_shift<T>(diagonal) != 1.0;
    }

    /* The lanes of a group solve in turn. One that has had its turn gets the same values again. */
    FLAG_DEVICE void substitute(W (&x)[4], int t)
    {
        const int own = lane() % GROUP;
        const Pair *const l = block(t, t), scale = reciprocals[t][own];
        const W between = l[place(2 * own + 1, own)].at[0];
        const auto solve_own = [&](W(&y)[4]) {
#pragma unroll
            for (int r = 0; r < 4; r += 2) {
                y[r] = x[r] * scale.at[0];
                y[r + 1] = plus_multiple(x[r + 1], between, y[r]) * scale.at[1];
            }
        };
#pragma unroll
        for (int turn = 0; turn < GROUP - 1; turn++) {
            const Pair rows[2] = {l[place(2 * own, turn)], l[place(2 * own + 1, turn)]};
            W y[4];
            solve_own(y);
#pragma unroll
            for (int e = 0; e < 4; e++)
                y[e] = from_lane(y[e], lane() - own + turn);
#pragma unroll
            for (int e = 0; e < 4; e++) {
                const W *const row = rows[e % 2].at, *const solved = y + e / 2 * 2;
                if (own > turn)
                    x[e] = plus_multiple(plus_multiple(x[e], row[0], solved[0]), row[1], solved[1]);
            }
        }
        solve_own(x);
    }
};

/* A lane's elements of the right-hand sides, step after step. */
template <class T>
struct Cursor {
    T *next;
    int rows, columns;

    template <class F>
    FLAG_DEVICE void step(const flag_view &c, F f)
    {
        asm volatile("" : "+l"(next)); /* or every step's addresses would take registers */
        __builtin_assume(__isGlobal(next));
#pragma unroll
        for (int e = 0; e < 4; e++)
            if (e % 2 < rows && e / 2 * 8 < columns)
                f(e, next[e % 2 * c.rs + e / 2 * 8 * c.cs]);
        next += MMA_N * c.rs;
        rows -= MMA_N;
    }
};

/* For a diagonal at the ends of the range, a thread to each right-hand side. A range_shift in the
   fast loop would cost every matrix 7%. */
template <class T>
FLAG_DEVICE void solve_by_division(const flag_view &l, const flag_view &c, Wide<T> alpha)
{
    for (FLAG_Dim j = blockIdx.x * THREADS + threadIdx.x; j < c.n; j += gridDim.x * THREADS)
#pragma unroll 1
        for (int i = 0; i < c.m; i++) {
            Wide<T> x = scaled(alpha, load<T>(c, i, j));
#pragma unroll 1
            for (int k = 0; k < i; k++)
                x = less_multiple(x, load<T>(l, i, k), load<T>(c, k, j));
            store<T>(c, i, j, x / load<T>(l, i, i));
        }
}

template <class T, int STEPS>
__global__ void __launch_bounds__(THREADS)
    wide_trsm_kernel(const flag_view l, const flag_view c, bool unit, const flag_scalar alpha)
{
    using W = Wide<T>;
    auto &triangle = shared_as<Triangle<T, STEPS>>();
    const bool is_extreme = triangle.fill(l, unit);
    const W scale = value_of<W>(alpha);
    if (__syncthreads_or(is_extreme) && sizeof(T) == sizeof(W))
        return solve_by_division<T>(l, c, scale);

    const FLAG_Dim apart = FLAG_Dim(gridDim.x) * SIDES;

    for (FLAG_Dim first = FLAG_Dim(blockIdx.x) * SIDES; first < c.n; first += apart) {
        __syncthreads();
        const FLAG_Dim left = first + warp() * MMA_M;
        Cursor<T> from = {&element<T>(c, sum_column(0), left + sum_row(0)),
                          int(c.m) - sum_column(0), int(flag_min(MMA_M, c.n - left)) - sum_row(0)};
        Cursor<T> to = from;
        T held[STEPS][4] = {};
        W x[STEPS][4];
#pragma unroll
        for (int t = 0; t < STEPS; t++)
            from.step(c, [&](int e, T &stored) { held[t][e] = stored; });
#pragma unroll
        for (int t = 0; t < STEPS; t++)
#pragma unroll
            for (int e = 0; e < 4; e++)
                x[t][e] = scaled(scale, widen(held[t][e]));
#pragma unroll
        for (int t = 0; t < STEPS; t++) {
            if (t * MMA_N >= c.m)
                break;
            triangle.substitute(x[t], t);
            const W solved[4] = {x[t][0], x[t][2], x[t][1], x[t][3]};
#pragma unroll
            for (int s = t + 1; s < STEPS; s++)
                mma<IS_HOPPER>(x[s], solved, triangle.block(s, t)[lane()].at);
            to.step(c, [&](int e, T &stored) { stored = narrow<T>(x[t][e]); });
        }
    }
}

/* As many blocks as can run at once, so that few of them fetch the triangle. */
template <class T, int STEPS>
FLAG_Error launch(flag_device *device, const flag_op &op)
{
    constexpr size_t BYTES = sizeof(Triangle<T, STEPS>);
    const auto kernel = wide_trsm_kernel<T, STEPS>;
    int resident = 0;
    cudaError_t result = prepare(kernel, BYTES, false);
    if (result == cudaSuccess)
        result = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, THREADS, BYTES);
    if (result != cudaSuccess)
        return flag_gpu_check(device, result);
    const FLAG_Dim blocks =
        flag_min(pieces(op.c.n, SIDES), resident * flag_gpu_of(device)->has.multiprocessors);
    return launch_grid(device, kernel, {blocks, THREADS, BYTES, 0}, op.a, op.c, op.unit_diagonal,
                       op.alpha);
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_wide_trsm(flag_device *device, const flag_op *op)
{
    using namespace flag;
    const flag_op lower = as_lower_solve(*op);
    return with_type(op->c.type, [&](auto t) {
        using T = decltype(t);
        constexpr int STEPS = WIDE_TRIANGLE / PARTS<T> / MMA_N;
        return op->c.m <= STEPS / 4 * MMA_N ? launch<T, STEPS / 4>(device, lower)
                                            : launch<T, STEPS>(device, lower);
    });
}
