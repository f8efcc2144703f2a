/* The leaf of LU without pivoting: a left-looking factorization by tiles, in one launch.

   Blocks take the tiles in the order of the steps: a diagonal one, and then those below it and to
   its right in turn. One to the right lies below the diagonal of the transpose, and is treated as
   that. A block holds its tile in shared memory, and takes off the products of finished tiles as
   they appear, with a warp to each PANEL x PANEL part. It then solves the tile or factors it.

   Each tile row of the matrix, and of the transpose, has a counter of its finished tiles. */
#include "unpivoted.h"

#include "cuda/batch/scalars.cuh"
#include "cuda/tile/flow.cuh"
#include "cuda/tile/panel.cuh"

namespace flag
{
namespace
{

constexpr int PANELS = 4, SIZE = PANELS * PANEL, THREADS = PANELS * PANELS * WARP;
[[maybe_unused]] constexpr int HELD = SIZE * SIZE / THREADS;

template <class T>
struct SharedTile {
    using W = Wide<T>;
    static constexpr int CS = padded<W>(SIZE);
    W data[SIZE * CS];

    FLAG_DEVICE W *block(int i, int j)
    {
        return data + (i + j * CS) * PANEL;
    }

    FLAG_DEVICE W &operator()(int i, int j)
    {
        return data[i + j * CS];
    }

    /* Where element e of this thread's share lies. That meets no bank conflict. */
    FLAG_DEVICE static int own_row(int e)
    {
        return warp() % PANELS * PANEL + e % 2 * 8 + lane() / 4;
    }
    FLAG_DEVICE static int own_column(int e)
    {
        return warp() / PANELS * PANEL + e / 2 * 4 + lane() % 4;
    }

    /* Calls f(element, i, j) for that share. */
    template <class F>
    FLAG_DEVICE void for_each(F f)
    {
#pragma unroll
        for (int e = 0; e < HELD; e++)
            f((*this)(own_row(e), own_column(e)), own_row(e), own_column(e));
    }

    /* Beyond its edges, a goes on as the identity. */
    FLAG_DEVICE void load(const flag_view &a, int top, int left)
    {
        T held[HELD], *next = held;
        for_each([&](W &, int i, int j) {
            i += top, j += left;
            *next++ = i < a.m && j < a.n ? element<T>(a, i, j) : make<T>(i == j);
        });
        next = held;
        for_each([&](W &x, int, int) { x = conj_if(a.conj, widen(*next++)); });
    }
};

template <class T>
struct Shared {
    SharedTile<T> own, lower, upper; /* the last holds an adjoint, as tile/panel.cuh takes it */
    Wide<T> reciprocals[SIZE];
    double shifts[SIZE];
};

template <class T>
FLAG_DEVICE void update(Wide<T> *c, const Wide<T> *x, const Wide<T> *l, int depth)
{
    update_block<Tile<T, IS_HOPPER>, SharedTile<T>::CS, SharedTile<T>::CS>(c, x, l, depth);
}

template <class W>
FLAG_DEVICE W divided(W x, W pivot, W inverse)
{
    return __builtin_expect(is_moderate(pivot), true) ? x * inverse : quotient(x, pivot);
}

/* Right-looking, in registers. A step reads its row and its column from the shared tile, and writes
   those of the next step there before its barrier. The columns of L are divided at the end. */
template <class T>
FLAG_PHASE void factor_tile(int order, FLAG_Dim first_column, flag_failure *failure)
{
    using W = Wide<T>;
    SharedTile<T> &a = shared_as<Shared<T>>().own;
    const int top = a.own_row(0), left = a.own_column(0);
    const int steps = min(order, (min(warp() % PANELS, warp() / PANELS) + 1) * PANEL) - 1;
    W held[HELD], *next = held;
    a.for_each([&](W x, int, int) { *next++ = x; });
#pragma unroll 1
    for (int k = 0; k < order - 1; k++) {
        if (k < steps) {
            const W pivot = a(k, k), factor = inverse(pivot);
            const W l[2] = {divided(a(top, k), pivot, factor),
                            divided(a(top + 8, k), pivot, factor)};
            W u[HELD / 2];
#pragma unroll
            for (int q = 0; q < HELD / 2; q++)
                u[q] = a(k, left + 4 * q);
#pragma unroll
            for (int e = 0; e < HELD; e++) {
                held[e] = less_multiple(held[e], l[e % 2], u[e / 2]);
                if (min(a.own_row(e), a.own_column(e)) == k + 1)
                    a(a.own_row(e), a.own_column(e)) = held[e];
            }
        }
        __syncthreads();
    }
    a.for_each([&](W &x, int i, int j) {
        if (i > j)
            x = divided(x, a(j, j), inverse(a(j, j)));
    });
    for (int first = 0; first < order && warp() == 0; first += WARP) {
        const int j = first + lane();
        const unsigned bad = __ballot_sync(~0U, j < order && is_bad_pivot(narrow<T>(a(j, j))));
        if (bad != 0 && lane() == 0)
            record(failure, FLAG_ERROR_SINGULAR, first_column + first + __ffs(bad));
    }
}

/* A warp takes each PANEL rows through the triangle. */
template <class T>
FLAG_PHASE void solve_tile(bool unit)
{
    using W = Wide<T>;
    constexpr int CS = SharedTile<T>::CS;
    Shared<T> &s = shared_as<Shared<T>>();
    if (const int j = threadIdx.x; j < SIZE) {
        const W pivot = unit ? make<W>(1.0) : conj_if(true, s.upper(j, j));
        s.shifts[j] = range_shift<T>(pivot);
        s.reciprocals[j] = make<W>(1.0) / (pivot * s.shifts[j]);
    }
    __syncthreads();
#pragma unroll 1
    for (int p = 0; p < PANELS && warp() < PANELS; p++) {
        update<T>(s.own.block(warp(), p), s.own.block(warp(), 0), s.upper.block(p, 0), p * PANEL);
        solve_block<CS, CS>(s.own.block(warp(), p), s.upper.block(p, p), s.reciprocals + p * PANEL,
                            s.shifts + p * PANEL);
    }
    __syncthreads();
}

/* Tile (i, k) of a. `along` counts for its tile rows, and `across` for its tile columns. */
template <class T>
FLAG_DEVICE void take_tile(const flag_op &op, bool turned, int i, int k, int *along, int *across,
                           flag_failure *failure)
{
    Shared<T> &s = shared_as<Shared<T>>();
    const flag_view a = turned ? flag_transposed(op.c) : op.c;
    const flag_view adjoint = flag_conj_if(true, flag_transposed(a));
    const int row = warp() % PANELS, column = warp() / PANELS;
    s.own.load(a, i * SIZE, k * SIZE);
#pragma unroll 1
    for (int p = 0, ready = 0; p < k; p++) {
        if (p == ready)
            ready = await_more(p, [=] { return min(acquire(along + i), acquire(across + k)); });
        s.lower.load(a, i * SIZE, p * SIZE);
        s.upper.load(adjoint, k * SIZE, p * SIZE);
        __syncthreads();
        update<T>(s.own.block(row, column), s.lower.block(row, 0), s.upper.block(column, 0), SIZE);
        __syncthreads();
    }
    if (i > k) {
        await_more(k, [=] { return acquire(across + k); });
        s.upper.load(adjoint, k * SIZE, k * SIZE);
    }
    __syncthreads();
    if (i > k)
        solve_tile<T>(turned);
    else
        factor_tile<T>(min(SIZE, int(a.m) - k * SIZE), op.first_column + k * SIZE, failure);
    s.own.for_each([&](Wide<T> x, int r, int c) {
        if (i * SIZE + r < a.m && k * SIZE + c < a.n)
            store<T>(a, i * SIZE + r, k * SIZE + c, x);
    });
    announce(along + i, k + 1);
    if (i == k)
        announce(across + k, k + 1);
}

template <class T>
__global__ void __launch_bounds__(THREADS, 1)
    unpivoted_kernel(const __grid_constant__ flag_op op, int *counters, flag_failure *failure)
{
    if constexpr (IS_HOPPER) {
        const int tiles = pieces(op.c.m, SIZE);
#pragma unroll 1
        for (int k = 0, place = blockIdx.x; k < tiles; place -= 2 * (tiles - k++) - 1)
#pragma unroll 1
            for (; place < 2 * (tiles - k) - 1; place += gridDim.x) {
                const bool turned = place > 0 && place % 2 == 0;
                take_tile<T>(op, turned, k + (place + 1) / 2, k, counters + turned * tiles,
                             counters + !turned * tiles, failure);
            }
    }
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_unpivoted_lu(flag_device *device, const flag_op *op)
{
    using namespace flag;
    const flag_gpu *gpu = flag_gpu_of(device);
    const FLAG_Dim tiles = pieces(op->c.m, SIZE);
    return with_type(op->c.type, [&](auto t) {
        using T = decltype(t);
        const Grid grid = {flag_min(tiles * tiles, gpu->has.multiprocessors), THREADS,
                           sizeof(Shared<T>), tiles > 1 ? 2 * tiles * sizeof(int) : 0};
        return launch_grid(device, unpivoted_kernel<T>, grid, *op,
                           static_cast<int *>(gpu->workspace), gpu->failure);
    });
}
