/* What one warp does to a PANEL x PANEL block in shared memory. Blocks are stored by columns, with
   the strides that the templates name. Each function ends with the warp's writes visible to it. */
#pragma once

#include "mma.cuh"

namespace flag
{

/* c -= x l^H, where x and l have PANEL rows and `depth` columns. */
template <class Shape, int X_CS, int L_CS, class W>
FLAG_DEVICE void update_block(W *c, const W *x, const W *l, int depth)
{
    static_assert(PANEL == MMA_M && PANEL == 2 * MMA_N);
    W sums[2][4] = {};
#pragma unroll 1
    for (int panel = 0; panel < depth; panel += PANEL) {
#pragma unroll
        for (int k = panel; k < panel + PANEL; k += MMA_K) {
            W a[4], b[2];
            load_left<1, X_CS>(a, x + k * X_CS);
#pragma unroll
            for (int n = 0; n < 2; n++) {
                load_right<1, L_CS>(b, l + n * MMA_N + k * L_CS, true);
                mma<Shape::LARGE>(sums[n], a, b);
            }
        }
    }
#pragma unroll
    for (int n = 0; n < 2; n++) {
#pragma unroll
        for (int e = 0; e < 4; e++) {
            W &target = c[sum_row(e) + (n * MMA_N + sum_column(e)) * X_CS];
            target = target - sums[n][e];
        }
    }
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

/* Factors the first `order` rows of a diagonal block, a row to a lane. Leaves L below the diagonal
   and the reciprocals of its diagonal, which is all that solve_block needs, and returns this lane's
   pivot: the square of its diagonal element. */
template <int CS, class W>
FLAG_DEVICE double factor_block(W *a, double *reciprocals, int order)
{
    const int i = lane() % PANEL;
    W row[PANEL];
#pragma unroll
    for (int j = 0; j < PANEL; j++)
        row[j] = a[i + j * CS];
    double pivot = i < order ? real(a[i + i * CS]) : 1.0;
    double own_scale = 0.0;
    __syncwarp();

#pragma unroll
    for (int j = 0; j < PANEL; j++) {
        const double scale = reciprocal_root(from_lane(pivot, j));
        row[j] = row[j] * scale;
        if (i == j)
            own_scale = scale;
        if (i > j)
            pivot = real(less_product(make<W>(pivot), row[j], row[j]));
#pragma unroll
        for (int k = j + 1; k < PANEL - 1; k++)
            row[k] = less_product(row[k], row[j], from_lane(row[j], k));
    }

    if (lane() < PANEL) {
        reciprocals[i] = own_scale;
#pragma unroll
        for (int j = 0; j < PANEL - 1; j++)
            a[i + j * CS] = row[j];
    }
    __syncwarp();
    return pivot;
}

/* Copies the warp's block to (top, left) of a tile in global memory, as far as that exists and, if
   the tile is a diagonal one, no further than its diagonal. */
template <int CS, class T>
FLAG_DEVICE void store_block(const Window<T> &tile, int top, int left, const Wide<T> *block,
                             bool lower_only)
{
    const bool by_rows = tile.runs_along_rows();
#pragma unroll
    for (int e = 0; e < PANEL * PANEL; e += WARP) {
        const int along = lane() % PANEL, across = (e + lane()) / PANEL;
        const int i = by_rows ? across : along, j = by_rows ? along : across;
        if (tile.holds(top + i, left + j) && (!lower_only || top + i >= left + j))
            tile(top + i, left + j) = narrow<T>(block[i + j * CS]);
    }
}

} // namespace flag
