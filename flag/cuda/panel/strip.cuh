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

/* Clusters of more than 8 blocks are not on every Hopper. */
template <class Kernel>
int cluster_blocks(flag_gpu *gpu, Kernel kernel)
{
    if (gpu->cluster_blocks == 0) {
        const cudaLaunchConfig_t config = {dim3(ClusterExchange::MOST_BLOCKS),
                                           dim3(PANEL_ROWS_PER_BLOCK),
                                           HOPPER_SHARED_BYTES,
                                           nullptr,
                                           nullptr,
                                           0};
        int most = 1;
        if (prepare(kernel, HOPPER_SHARED_BYTES, true) != cudaSuccess ||
            cudaOccupancyMaxPotentialClusterSize(&most, kernel, &config) != cudaSuccess)
            (void)cudaGetLastError();
        gpu->cluster_blocks =
            max(1, min(min(most, ClusterExchange::MOST_BLOCKS), gpu->has.multiprocessors));
    }
    return gpu->cluster_blocks;
}

/* Launches a panel in one of its two forms, of which the second needs SHARED_BYTES.

   More blocks share the updates better. Fewer agree sooner, and leave more of the GPU to the work
   that look-ahead runs beside the panel. On Hopper a block claims all the shared memory that it
   can, so that none of that work slows its multiprocessor. */
template <size_t SHARED_BYTES, class Kernel, class... Arguments>
FLAG_Error launch_panel(flag_device *device, Kernel in_cluster, Kernel in_grid, const flag_op &op,
                        Arguments... arguments)
{
    static_assert(SHARED_BYTES <= PORTABLE_SHARED_BYTES);
    constexpr int USUAL_BLOCKS = 32, LONE_ROWS = 256;
    flag_gpu *gpu = flag_gpu_of(device);
    const bool is_hopper = flag_gpu_runs_as_hopper(device);
    const int clustered = is_hopper && gpu->has.clusters ? cluster_blocks(gpu, in_cluster) : 0;
    const FLAG_Dim rows = op.c.m;

    Grid grid = {};
    grid.is_cluster = rows <= clustered * PANEL_ROWS_PER_BLOCK;
    const int wanted = rows <= LONE_ROWS ? 1
                       : grid.is_cluster ? clustered
                                         : min(USUAL_BLOCKS, gpu->has.multiprocessors);
    grid.threads =
        flag_min(pieces(pieces(rows, wanted), FEWEST_ROWS) * FEWEST_ROWS, PANEL_ROWS_PER_BLOCK);
    grid.blocks = pieces(rows, grid.threads);
    grid.shared_bytes = is_hopper ? size_t(HOPPER_SHARED_BYTES) : SHARED_BYTES;
    grid.shared_varies = true;
    grid.meeting_bytes = grid.is_cluster ? 0 : (grid.blocks + 1) * GridExchange::BYTES_PER_SLOT;
    return launch_grid(device, grid.is_cluster ? in_cluster : in_grid, grid, op, arguments...);
}

} // namespace flag
