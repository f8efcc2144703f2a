/* One tile of a Cholesky factor, left-looking.

   The block gathers the tile less the products with the finished tiles to the left in its
   registers, taking their columns as they are announced. The tile then moves to shared memory,
   where each of a few warps solves its own rows, a panel at a time. */
#pragma once

#include "flow.cuh"
#include "panel.cuh"
#include "product.cuh"

namespace flag
{

template <class Shape>
struct SharedTile {
    using W = typename Shape::W;
    static constexpr int CS = padded<W>(Shape::SIZE), L_CS = padded<W>(PANEL);

    /* More couriers' rows would leave no room for an L1 cache, through which the copies from a
       matrix that is not aligned must pass. */
    static constexpr int COURIERS = 3;

    alignas(16) W x[Shape::SIZE * CS];
    union {
        alignas(16) W l[COURIERS][Shape::SIZE * L_CS]; /* block rows of the triangle, in a solve */
        alignas(16) W panels[2][PANEL * CS];           /* columns left of a diagonal tile */
        Elimination<W> elimination;                    /* in a factorization */
    };
    alignas(16) double reciprocals[Shape::SIZE];

    FLAG_DEVICE W *block(int p, int q)
    {
        return x + (p + q * CS) * PANEL;
    }
};

/* The tile takes the place of the product's buffers. */
template <class Shape, bool BY_ROWS>
union SolveMemory {
    Pipeline<Shape, BY_ROWS> pipeline;
    SharedTile<Shape> tile;
};

/* Leaves A(i, j) less the products of columns `first` to `depth` - 1 of L in the shared tile. Of a
   diagonal tile it reads the lower triangle, and unless it `reads_tile`, it takes zeros for A.
   `poll` counts the columns that are ready. */
template <class Shape, bool BY_ROWS, class F>
FLAG_PHASE void gather_tile(const flag_view a, int i, int j, int first, int depth, bool reads_tile,
                            F poll)
{
    auto &memory = shared_as<SolveMemory<Shape, BY_ROWS>>();
    using W = typename Shape::W;
    Sums<Shape> sums;
    const Window<typename Shape::T> b = tile_of<Shape>(a, i, j).from(sums.top(), sums.left());
    const int below = i == j ? sums.top() - sums.left() : Shape::SIZE; /* the diagonal */
    sums.for_each([&](W &sum, int r, int c) {
        sum = reads_tile && b.holds(r, c) && below + r >= c ? widen(b(r, c)) : W{};
    });
    sums.for_each([&](W &sum, int, int) { sum = negated(sum); });

    for (int done = first; done < depth;) {
        const int ready =
            min(depth, await_more(done, [&] { return poll() / Shape::SLAB * Shape::SLAB; }));
        memory.pipeline.multiply(sums, strip_of<Shape>(a, i, done, ready),
                                 strip_of<Shape>(a, j, done, ready), true, [] {});
        done = ready;
    }

    constexpr int CS = SharedTile<Shape>::CS;
    W *mine = memory.tile.x + sums.top() + sums.left() * CS;
    sums.for_each([&](W &sum, int r, int c) { mine[r + c * CS] = W{} - sum; });
    __syncthreads();
}

/* A warp brings block row p of a triangle to shared memory, with the reciprocals of its diagonal.
   All loads are under way before the first is needed. Nothing uses what lies above the diagonal. */
template <class Shape, bool BY_ROWS, class T>
FLAG_DEVICE void load_block_row(const Window<T> &triangle, int p, Wide<T> *l, double *reciprocals)
{
    constexpr int L_CS = SharedTile<Shape>::L_CS;
    using Share = BlockShare<BY_ROWS>;
    const Share share;
    const auto for_each_element = [&](auto f) {
#pragma unroll
        for (int q = 0; q < Shape::PANELS; q++)
            if (q <= p)
#pragma unroll
                for (int e = 0; e < Share::COUNT; e++)
                    f(q, e, e * Share::DOWN, q * PANEL + e * Share::RIGHT);
    };

    const int d = p * PANEL + lane() % PANEL;
    const T diagonal = triangle(d, d);
    T held[Shape::PANELS][Share::COUNT] = {};
    const Window<T> mine = triangle.from(p * PANEL + share.i, share.j);
    for_each_element([&](int q, int e, int r, int c) { held[q][e] = mine(r, c); });
    if (lane() < PANEL)
        reciprocals[d] = 1.0 / real(widen(diagonal));
    l += share.i + share.j * L_CS;
    for_each_element([&](int q, int e, int r, int c) { l[r + c * L_CS] = widen(held[q][e]); });
}

/* Solves the shared tile against L(j, j), a whole tile, and stores it as L(i, j). `poll` counts the
   block rows of that triangle that are ready; the finished columns of tile row i go to `progress`.

   Up to four warps solve, one on each scheduler. Three others are couriers, which take the panels
   in turn and spare them the latency of global memory. A courier fetches its block row, waits
   until the solvers have stored the panel, and announces it.

   Warp 0 takes no part, and fetches the next ticket meanwhile. racecheck would not see that barrier
   0 orders its store if it had waited at a barrier of a few warps. */
template <class Shape, bool BY_ROWS, class F>
FLAG_PHASE void solve_tile(const flag_view a, int i, int j, int *progress, F poll)
{
    auto &tile = shared_as<SharedTile<Shape>>();
    constexpr int CS = SharedTile<Shape>::CS, L_CS = SharedTile<Shape>::L_CS;
    constexpr int COURIERS = SharedTile<Shape>::COURIERS;
    constexpr int ROWS = Shape::PANELS > 4 ? 2 * PANEL : PANEL, SOLVERS = Shape::SIZE / ROWS;
    constexpr int FETCHED = 1, STORED = FETCHED + COURIERS; /* named barriers, one to a courier */
    const int solver = warp() - 1;
    if (solver < 0)
        return;
    if (solver < SOLVERS) {
        const Window<typename Shape::T> result = tile_of<Shape>(a, i, j);
        typename Shape::W *x = tile.x + solver * ROWS;
#pragma unroll 1
        for (int p = 0; p < Shape::PANELS; p++) {
            const int courier = p % COURIERS, left = p * PANEL;
            await(FETCHED + courier, SOLVERS + 1);
            update_block<Shape, CS, L_CS, ROWS>(x + left * CS, x, tile.l[courier], left);
            solve_block<CS, L_CS, ROWS>(x + left * CS, tile.l[courier] + left * L_CS,
                                        tile.reciprocals + left);
#pragma unroll
            for (int top = 0; top < ROWS; top += PANEL)
                store_block<CS, BY_ROWS>(result, solver * ROWS + top, left, x + top + left * CS);
            __syncwarp();
            signal(STORED + courier, SOLVERS + 1);
        }
    } else if (const int courier = solver - SOLVERS; courier < COURIERS) {
#pragma unroll 1
        for (int p = courier; p < Shape::PANELS; p += COURIERS) {
            await_in_warp(p, poll);
            load_block_row<Shape, BY_ROWS>(tile_of<Shape>(a, j, j), p, tile.l[courier],
                                           tile.reciprocals);
            __syncwarp();
            signal(FETCHED + courier, SOLVERS + 1);
            await(STORED + courier, SOLVERS + 1);
            announce_at_least(progress, j * Shape::SIZE + (p + 1) * PANEL);
        }
    }
}

} // namespace flag
