/* What one warp does to a PANEL x PANEL block in shared memory. Blocks are stored by columns, with
   the strides that the templates name. Each function ends with the warp's writes visible to it. */
#pragma once

#include "mma.cuh"

namespace flag
{

/* The sums of a product with ROWS rows and PANEL columns. */
template <class Shape, int ROWS = PANEL>
struct BlockSums {
    static_assert(ROWS % MMA_M == 0 && PANEL == 2 * MMA_N);
    using W = typename Shape::W;
    W at[ROWS / MMA_M][2][4] = {};

    /* Adds x l^H, where both have PANEL columns. */
    template <int X_CS, int L_CS>
    FLAG_DEVICE void add(const W *x, const W *l)
    {
#pragma unroll
        for (int k = 0; k < PANEL; k += MMA_K) {
#pragma unroll
            for (int m = 0; m < ROWS / MMA_M; m++) {
                W a[4], b[2];
                load_left<1, X_CS>(a, x + m * MMA_M + k * X_CS);
#pragma unroll
                for (int n = 0; n < 2; n++) {
                    load_right<1, L_CS>(b, l + n * MMA_N + k * L_CS, true);
                    mma<Shape::LARGE>(at[m][n], a, b);
                }
            }
        }
    }

    /* Calls f(sum, element) with each of this lane's sums and its place in the block c. */
    template <int CS, class F>
    FLAG_DEVICE void for_each(W *c, F f)
    {
#pragma unroll
        for (int m = 0; m < ROWS / MMA_M; m++)
#pragma unroll
            for (int n = 0; n < 2; n++)
#pragma unroll
                for (int e = 0; e < 4; e++)
                    f(at[m][n][e], c[m * MMA_M + sum_row(e) + (n * MMA_N + sum_column(e)) * CS]);
    }
};

/* c -= x l^H, where x has ROWS rows, l has PANEL, and both have `depth` columns. */
template <class Shape, int X_CS, int L_CS, int ROWS = PANEL, class W>
FLAG_DEVICE void update_block(W *c, const W *x, const W *l, int depth)
{
    if (depth == 0)
        return;
    BlockSums<Shape, ROWS> sums;
#pragma unroll 1
    for (int k = 0; k < depth; k += PANEL)
        sums.template add<X_CS, L_CS>(x + k * X_CS, l + k * L_CS);
    sums.template for_each<X_CS>(c, [](W sum, W &target) { target = target - sum; });
    __syncwarp();
}

/* x := x inv(l)^H by substitution, a row to a lane. Reads l below its diagonal, and in place of the
   diagonal the reciprocals of its conjugates, which may have had a range_shift. An inverted l would
   be faster, and fails on matrices that are close to singular. */
template <int X_CS, int L_CS, int ROWS = PANEL, class W, class D>
FLAG_DEVICE void solve_block(W *x, const W *l, const D *reciprocals, const double *shifts = nullptr)
{
    if (lane() < ROWS) {
        W row[PANEL];
#pragma unroll
        for (int j = 0; j < PANEL; j++)
            row[j] = x[lane() + j * X_CS];
#pragma unroll
        for (int j = 0; j < PANEL; j++) {
            row[j] = (shifts ? row[j] * shifts[j] : row[j]) * reciprocals[j];
#pragma unroll
            for (int k = j + 1; k < PANEL; k++)
                row[k] = less_product(row[k], row[j], l[k + j * L_CS]);
        }
#pragma unroll
        for (int j = 0; j < PANEL; j++)
            x[lane() + j * X_CS] = row[j];
    }
    __syncwarp();
}

/* reciprocal_root with a shorter chain. The result is not finite if x is subnormal or infinite. */
FLAG_DEVICE double quick_reciprocal_root(double x)
{
    const double y = estimated_reciprocal_root(x), error = fma(-x * y, y, 1.0);
    return fma(fma(0.375, error, 0.5), error * y, y);
}

/* The shared memory through which the lanes that factor a block pass its columns, which is quicker
   than shuffles. */
template <class W>
struct Elimination {
    alignas(16) W columns[PANEL][PANEL]; /* before they are scaled */
    double next_columns[PANEL][PANEL];   /* the one after each, at that time */
    double pivots[PANEL];
};

/* Gives this lane's row of the factor. Every lane works out the next pivot for itself, so only
   arithmetic lies between two roots, and the next column makes its way meanwhile. */
template <int CS, bool QUICK, class W>
FLAG_DEVICE void factor_row(const W *a, W (&row)[PANEL], double *reciprocals, Elimination<W> &work)
{
    const int i = lane() % PANEL;
#pragma unroll
    for (int j = 0; j < PANEL; j++)
        row[j] = a[i + j * CS];
    double pivot = real(a[0]);
#pragma unroll
    for (int j = 0; j < PANEL; j++) {
        const int next = min(j + 1, PANEL - 1);
        if (lane() < PANEL) {
            work.columns[j][i] = row[j];
            work.next_columns[j][i] = real(row[next]);
        }
        __syncwarp();
        W column[PANEL];
#pragma unroll
        for (int k = next; k < PANEL; k++)
            column[k] = work.columns[j][k];
        const W diagonal = make<W>(work.next_columns[j][next]);
        const double scale = QUICK ? quick_reciprocal_root(pivot) : reciprocal_root(pivot);
        if (lane() == 0) {
            work.pivots[j] = pivot;
            reciprocals[j] = scale;
        }
        pivot = real(less_product(diagonal, column[next] * scale, column[next] * scale));
        row[j] = row[j] * scale;
#pragma unroll
        for (int k = j + 1; k < PANEL; k++)
            row[k] = QUICK ? less_product(row[k], row[j] * scale, column[k])
                           : less_product(row[k], row[j], column[k] * scale);
    }
    __syncwarp();
}

/* Factors the first `order` rows of a diagonal block, a row to a lane. Leaves L below the diagonal
   and the reciprocals of its diagonal, which is all that solve_block needs, and returns this lane's
   pivot: the square of its diagonal element. The quick way fails at the ends of the range, and that
   spoils all later pivots. */
template <int CS, class W>
FLAG_DEVICE double factor_block(W *a, double *reciprocals, int order, Elimination<W> &work)
{
    W row[PANEL];
    factor_row<CS, true>(a, row, reciprocals, work);
    if (!isfinite(reciprocals[order - 1]))
        factor_row<CS, false>(a, row, reciprocals, work);
    if (lane() < PANEL) {
#pragma unroll
        for (int j = 0; j < PANEL - 1; j++)
            a[lane() + j * CS] = row[j];
    }
    __syncwarp();
    return work.pivots[lane() % PANEL];
}

/* A lane's elements of a block that goes to or from global memory. They start at (i, j), and lie
   DOWN rows and RIGHT columns apart. */
template <bool BY_ROWS>
struct BlockShare {
    static constexpr int APART = WARP / PANEL, COUNT = PANEL / APART;
    static constexpr int DOWN = BY_ROWS ? APART : 0, RIGHT = APART - DOWN;
    const int i = BY_ROWS ? lane() / PANEL : lane() % PANEL;
    const int j = BY_ROWS ? lane() % PANEL : lane() / PANEL;
};

/* Copies the warp's block to (top, left) of a tile in global memory, as far as its rows exist and,
   if the block is a DIAGONAL one, no further than its diagonal. */
template <int CS, bool BY_ROWS, bool DIAGONAL = false, class T>
FLAG_DEVICE void store_block(const Window<T> &tile, int top, int left, const Wide<T> *block)
{
    using Share = BlockShare<BY_ROWS>;
    const Share share;
    Wide<T> held[Share::COUNT];
#pragma unroll
    for (int e = 0; e < Share::COUNT; e++)
        held[e] = block[share.i + e * Share::DOWN + (share.j + e * Share::RIGHT) * CS];
    Window<T> mine = tile.from(top + share.i, left + share.j);
#pragma unroll
    for (int e = 0; e < Share::COUNT; e++, mine = mine.from(Share::DOWN, Share::RIGHT))
        if (mine.m > 0 && (!DIAGONAL || share.i - share.j >= e * (Share::RIGHT - Share::DOWN)))
            mine(0, 0) = narrow<T>(held[e]);
}

} // namespace flag
