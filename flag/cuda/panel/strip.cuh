/* What the fused LU and QR panels share. A warp owns 32 rows of the panel, whose columns go in
   strips that fit in registers. A finished strip V acts on the later columns C as C - V X, where X
   solves a unit lower triangular system that every block holds in shared memory. */
#pragma once

#include "cuda/tile/mma.cuh"
#include "exchange.cuh"

namespace flag
{

constexpr int MOST_WARPS = PANEL_ROWS_PER_BLOCK / WARP;

/* The smallest block has a thread for each column. */
constexpr int FEWEST_ROWS = 128;
static_assert(FEWEST_ROWS >= PANEL_WIDTH);

/* A row of a strip fills a Box. */
template <class T>
constexpr int STRIP = WARP / PARTS<T>;

template <class W>
struct System {
    static constexpr int PITCH = STRIP<W> + 4; /* against bank conflicts */

    /* The triangle, and then the right-hand sides, as the columns stand in the panel. */
    alignas(16) W columns[PANEL_WIDTH][PITCH];
};

/* The system stands first in the block's shared memory. The whole block solves it, a column to a
   thread, with a barrier before and after. */
template <class W>
FLAG_PHASE void solve_system(int sides)
{
    auto &columns = shared_as<System<W>>().columns;
    __syncthreads();
    if (threadIdx.x < sides) {
        W x[STRIP<W>], *const own = columns[STRIP<W> + threadIdx.x];
#pragma unroll
        for (int i = 0; i < STRIP<W>; i++)
            x[i] = own[i];
#pragma unroll
        for (int k = 0; k < STRIP<W>; k++) {
            own[k] = x[k];
#pragma unroll
            for (int i = k + 1; i < STRIP<W>; i++)
                x[i] = less_multiple(x[i], x[k], columns[k][i]);
        }
    }
    __syncthreads();
}

/* The first of this warp's rows. */
FLAG_DEVICE int top_row()
{
    return blockIdx.x * blockDim.x + warp() * WARP;
}

/* C -= V X on the tensor cores, for the rows of this warp whose bits are set in `rows`. The window
   starts at the first of them and at V. Its first row has its unit diagonal in column `diagonal`,
   which is at least STRIP if V is all stored. */
template <class T>
FLAG_PHASE void update_rows(const Window<T> a, unsigned rows, int diagonal)
{
    using W = Wide<T>;
    constexpr int TILES = STRIP<T> / MMA_N;
    const auto &columns = shared_as<System<W>>().columns;

#pragma unroll 1
    for (int top = sum_row(0); rows != 0; top += MMA_M, rows >>= MMA_M) {
        const bool counts[2] = {bool(rows >> sum_row(0) & 1), bool(rows >> sum_row(2) & 1)};
        T v[TILES][4];
#pragma unroll
        for (int r = 0; r < 2; r++) {
            const int stored = (counts[r] ? diagonal + top + 8 * r : -1) - lane() % 4;
            const T *next = &a(top + 8 * r, lane() % 4);
#pragma unroll
            for (int k = 0; k < STRIP<T>; k += 4, next += 4 * a.cs) {
                T &held = v[k / MMA_K][k / 4 % 2 * 2 + r] = make<T>(k == stored ? 1.0 : 0.0);
                if (k < stored)
                    held = *next;
            }
        }

#pragma unroll 1
        for (int left = STRIP<T>; left < a.n; left += STRIP<T>) {
            W sums[TILES][4] = {};

            /* The barrier makes all loads start before the first is needed. */
            const auto for_each = [&](auto f) {
                Window<T> c = a.from(top, left + sum_column(0));
                asm volatile("" : "+l"(c.data));
#pragma unroll
                for (int n = 0; n < TILES; n++, c = c.from(0, MMA_N))
#pragma unroll
                    for (int e = 0; e < 4; e++)
                        if (counts[e / 2] && e % 2 < c.n)
                            f(sums[n][e], c(e / 2 * 8, e % 2));
                __syncwarp();
            };
            for_each([](W &sum, T &x) { sum = widen(x); });
#pragma unroll
            for (int k = 0; k < TILES; k++) {
                const W multipliers[4] = {widen(v[k][0]), widen(v[k][1]), widen(v[k][2]),
                                          widen(v[k][3])};
#pragma unroll
                for (int n = 0; n < TILES; n++) {
                    W x[2];
                    load_right<System<W>::PITCH, 1>(x, &columns[left + n * MMA_N][k * MMA_K],
                                                    false);
                    x[0] = negated(x[0]);
                    x[1] = negated(x[1]);
                    mma<IS_HOPPER>(sums[n], multipliers, x);
                }
            }
            for_each([](W &sum, T &x) { x = narrow<T>(sum); });
        }
    }
}

/* The panel from row i and column j on. */
template <class T>
FLAG_DEVICE Window<T> window_of(const flag_view &a, int i, int j)
{
    return {&element<T>(a, i, j), a.rs, a.cs, int(a.m) - i, int(a.n) - j};
}

/* More blocks share the updates better. Fewer agree sooner, and leave more of the GPU to the work
   that look-ahead runs beside the panel. On Hopper a block claims all the shared memory that it
   can, so that none of that work slows its multiprocessor. */
inline Grid panel_grid(const flag_device *device, FLAG_Dim rows, size_t shared_bytes)
{
    constexpr int MOST_ROWS_CLUSTERED = 8192, USUAL_BLOCKS = 32;
    const flag_gpu *gpu = flag_gpu_of(device);
    Grid grid = {};
    grid.is_cluster = flag_gpu_runs_as_hopper(device) && rows <= MOST_ROWS_CLUSTERED;
    const int wanted =
        grid.is_cluster ? ClusterExchange::MOST_BLOCKS : min(USUAL_BLOCKS, gpu->multiprocessors);
    grid.threads =
        flag_min(pieces(pieces(rows, wanted), FEWEST_ROWS) * FEWEST_ROWS, PANEL_ROWS_PER_BLOCK);
    grid.blocks = pieces(rows, grid.threads);
    grid.shared_bytes = gpu->has_large_tiles ? size_t(HOPPER_SHARED_BYTES) : shared_bytes;
    grid.meeting_bytes = grid.is_cluster ? 0 : (grid.blocks + 1) * GridExchange::BYTES_PER_SLOT;
    return grid;
}

} // namespace flag
