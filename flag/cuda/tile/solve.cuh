/* One tile of a Cholesky factor, left-looking.

   The block gathers the tile less the products with the finished tiles to the left in its
   registers, taking their columns as they are announced. The tile then moves to shared memory,
   where each warp owns PANEL rows and solves them without a barrier against a triangle beside the
   tile. */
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

    /* The triangle's later block rows take the place of the EARLY ones. That leaves room for an L1
       cache, through which the copies from a matrix that is not aligned must pass. */
    static constexpr int EARLY = Shape::PANELS < 6 ? Shape::PANELS : 6;
    static constexpr int L_BLOCKS = EARLY * (EARLY + 1) / 2;
    static_assert(Shape::PANELS * (Shape::PANELS + 1) / 2 <= 2 * L_BLOCKS);

    alignas(16) W x[Shape::SIZE * CS];
    alignas(16) W l[L_BLOCKS * PANEL * L_CS]; /* block row after block row, up to the diagonal */
    double reciprocals[Shape::SIZE];

    FLAG_DEVICE W *block(int p, int q)
    {
        return x + (p + q * CS) * PANEL;
    }

    FLAG_DEVICE W *l_block(int p, int q)
    {
        return l + (p * (p + 1) / 2 - (p < EARLY ? 0 : L_BLOCKS) + q) * PANEL * L_CS;
    }
};

/* The tile takes the place of the product's buffers. */
template <class Shape, bool BY_ROWS>
union SolveMemory {
    Pipeline<Shape, BY_ROWS> pipeline;
    SharedTile<Shape> tile;
};

/* Leaves A(i, j) - L(i, first:j) L(j, first:j)^H in the shared tile. Of a diagonal tile it reads
   the lower triangle. `poll` counts the columns that are ready. */
template <class Shape, bool BY_ROWS, class F>
FLAG_PHASE void gather_tile(const flag_view a, int i, int j, int first, F poll)
{
    auto &memory = shared_as<SolveMemory<Shape, BY_ROWS>>();
    using W = typename Shape::W;
    Sums<Shape> sums;
    const Window<typename Shape::T> b = tile_of<Shape>(a, i, j).from(sums.top(), sums.left());
    const int below = i == j ? sums.top() - sums.left() : Shape::SIZE; /* the diagonal */
    sums.for_each([&](W &sum, int r, int c) {
        sum = b.holds(r, c) && below + r >= c ? widen(b(r, c)) : W{};
    });
    sums.for_each([&](W &sum, int, int) { sum = negated(sum); });

    const int depth = j * Shape::SIZE;
    for (int done = first * Shape::SIZE; done < depth;) {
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

/* Brings block rows `first` to `last` - 1 of L(j, j) to shared memory, one element of each block to
   a thread. All loads are under way before the first is needed. */
template <class Shape>
FLAG_DEVICE void load_triangle(SharedTile<Shape> &tile, const flag_view &a, int j, int first,
                               int last)
{
    using T = typename Shape::T;
    static_assert(TILE_THREADS == PANEL * PANEL);
    const Window<T> source = tile_of<Shape>(a, j, j);
    const int along = threadIdx.x % PANEL, across = threadIdx.x / PANEL;
    const int r = source.runs_along_rows() ? across : along;
    const int c = source.runs_along_rows() ? along : across;
    const Window<T> mine = source.from(r, c);
    const auto for_each_block = [&](auto f) {
#pragma unroll
        for (int p = 0; p < Shape::PANELS; p++)
            if (p >= first && p < last)
#pragma unroll
                for (int q = 0; q <= p; q++)
                    f(p, q);
    };

    T held[Shape::PANELS][Shape::PANELS] = {};
    for_each_block([&](int p, int q) {
        if (p * PANEL < mine.m && (q < p || c < r))
            held[p][q] = mine(p * PANEL, q * PANEL);
    });
    const int d = first * PANEL + threadIdx.x;
    if (d < last * PANEL)
        tile.reciprocals[d] = d < source.m ? 1.0 / real(widen(source(d, d))) : 1.0;
    for_each_block(
        [&](int p, int q) { tile.l_block(p, q)[r + c * tile.L_CS] = widen(held[p][q]); });
    __syncthreads();
}

/* Solves the shared tile against L(j, j) and stores it as L(i, j). `poll` counts the block rows of
   that triangle that are ready; the finished columns of tile row i go to `progress`. */
template <class Shape, class F>
FLAG_PHASE void solve_tile(const flag_view a, int i, int j, int *progress, F poll)
{
    auto &tile = shared_as<SharedTile<Shape>>();
    constexpr int CS = SharedTile<Shape>::CS, L_CS = SharedTile<Shape>::L_CS;
    const Window<typename Shape::T> result = tile_of<Shape>(a, i, j);
    const int panels = pieces(result.n, PANEL);
    for (int done = 0; done < panels;) {
        const int fitting = done < tile.EARLY ? min(panels, tile.EARLY) : panels;
        const int ready = min(fitting, await_more(done, poll));
        load_triangle(tile, a, j, done, ready);
#pragma unroll 1
        for (int p = done; p < ready && warp() * PANEL < result.m; p++) {
            typename Shape::W *block = tile.block(warp(), p);
            update_block<Shape, CS, L_CS>(block, tile.block(warp(), 0), tile.l_block(p, 0),
                                          p * PANEL);
            solve_block<CS, L_CS>(block, tile.l_block(p, p), tile.reciprocals + p * PANEL);
            store_block<CS>(result, warp() * PANEL, p * PANEL, block, false);
        }
        announce(progress, j * Shape::SIZE + ready * PANEL);
        done = ready;
    }
}

} // namespace flag
