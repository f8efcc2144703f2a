/* A block of the band that one warp holds in shared memory. A reflector from the right acts on each
   row alone. Rows go back as columns, so the next one from the right is one from the left. */
#pragma once

#include "chase.cuh"

namespace flag
{

/* A block of k x k lies at the end of a tile, from row and column `top` on. Reflectors are zero
   before it, so what lies there has no effect. */
constexpr int SIDE = WARP, LAST = SIDE - 1;

/* The padding keeps loads of 16 bytes from all rows free of bank conflicts. */
template <class T>
struct alignas(16) BandTile {
    T rows[SIDE][SIDE + 16 / sizeof(T)];
};

/* A lane's row of a tile, in registers. */
template <class T>
struct BandRow {
    T x[SIDE];
    T first; /* of the block */

    FLAG_DEVICE BandRow(const BandTile<T> &tile, int top)
    {
        __syncwarp();
#pragma unroll
        for (int c = 0; c < SIDE; c++)
            x[c] = tile.rows[lane()][c];
        first = tile.rows[lane()][top];
    }

    FLAG_DEVICE void end_with(T last, int top)
    {
        x[LAST] = last;
        first = top == LAST ? last : first;
    }

    FLAG_DEVICE T times(const T *v) const
    {
        T sums[4];
#pragma unroll
        for (int c = 0; c < SIDE; c++)
            sums[c % 4] = c < 4 ? x[c] * v[c] : plus_multiple(sums[c % 4], x[c], v[c]);
        return (sums[0] + sums[1]) + (sums[2] + sums[3]);
    }

    /* x := x - y v^H, but for `first` */
    FLAG_DEVICE void subtract(T y, const T *v)
    {
        __syncwarp();
#pragma unroll
        for (int c = 1; c < SIDE; c++)
            x[c] = less_product(x[c], y, v[c]);
    }

    /* Its conjugate becomes a column, and moves up by one. The last row of the tile stays. */
    FLAG_DEVICE void store_as_column(BandTile<T> &tile, int column) const
    {
#pragma unroll
        for (int c = 1; c < SIDE; c++)
            tile.rows[c - 1][column] = conjugate(x[c]);
    }
};

} // namespace flag
