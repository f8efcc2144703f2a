/* The inner products of the columns of a tall matrix, in the wide type. A block takes a tile of the
   result and a slice of the rows, whose slabs pass through a ring in shared memory with a barrier
   for each. Its warps share the rows of a slab. Their sums meet in shared memory, and then those of
   the cluster's slices, in a fixed order. */
#include <cooperative_groups.h>

#include "cuda/panel/square.cuh"
#include "cuda/tile/chain.cuh"
#include "cuda/tile/stream.cuh"
#include "qr_gram.h"

namespace flag
{
namespace
{

constexpr int SIDE = SLAB_DEPTH, AREA = SIDE * SIDE, SLAB_ROWS = TILE_WARPS * MMA_K,
              MOST_SLICES = 8;

template <class T>
constexpr int STAGES = sizeof(T) > sizeof(double) ? 2 : 3;

template <class T>
union Shared {
    AnySlab<T, SLAB_ROWS> ring[STAGES<T>][2];
    Wide<T> sums[TILE_WARPS][AREA]; /* as the lanes hold them */
};

template <class T>
FLAG_DEVICE void multiply(const Lines &a, int top, int left)
{
    using W = Wide<T>;
    Shared<T> &shared = shared_as<Shared<T>>();
    const int slabs = pieces(a.are_rows ? a.count : a.length, SLAB_ROWS), apart = gridDim.x;
    const auto fetch = [&](int slab, int stage) {
        if (slab < slabs) {
            shared.ring[stage][0].fetch(a, slab * SLAB_ROWS, top);
            if (left != top)
                shared.ring[stage][1].fetch(a, slab * SLAB_ROWS, left);
        }
        commit_copies();
    };

    W sums[SIDE / MMA_M][SIDE / MMA_N][4] = {};
#pragma unroll 1
    for (int s = 0; s < STAGES<T> - 1; s++)
        fetch(blockIdx.x + s * apart, s);
#pragma unroll 1
    for (int slab = blockIdx.x, s = 0; slab < slabs; slab += apart, s = (s + 1) % STAGES<T>) {
        await_copies<STAGES<T> - 2>();
        fetch(slab + (STAGES<T> - 1) * apart, (s + STAGES<T> - 1) % STAGES<T>);
        const auto from_x = shared.ring[s][0].transposed_reader(a.are_rows, 0);
        const auto from_y = shared.ring[s][left != top].transposed_reader(a.are_rows, 0);
        const int k = warp() * MMA_K;
#pragma unroll
        for (int i = 0; i < SIDE; i += MMA_M) {
            const W x[4] = {from_x(i, k), from_x(i + 8, k), from_x(i, k + 4), from_x(i + 8, k + 4)};
#pragma unroll
            for (int j = 0; j < SIDE; j += MMA_N) {
                const W y[2] = {conj_if(true, from_y(j, k)), conj_if(true, from_y(j, k + 4))};
                mma<IS_HOPPER>(sums[i / MMA_M][j / MMA_N], x, y);
            }
        }
    }
    __syncthreads();
#pragma unroll
    for (int e = 0; e < AREA / WARP; e++)
        shared.sums[warp()][e * WARP + lane()] = sums[e / 16][e / 4 % 4][e % 4];
    __syncthreads();
}

/* blockIdx.x is the slice, and blockIdx.y the tile. */
template <class T>
__global__ void __launch_bounds__(TILE_THREADS, 2 / PARTS<T>)
    inner_products_kernel(const __grid_constant__ Lines a, const __grid_constant__ flag_view result)
{
#if __CUDA_ARCH__ >= 900
    using W = Wide<T>;
    int i = 0;
    while (in_triangle(i + 1, 0) <= blockIdx.y)
        i++;
    const int top = i * SIDE, left = (blockIdx.y - in_triangle(i, 0)) * SIDE;
    await_earlier_work();
    multiply<T>(a, top, left);

    auto &sums = shared_as<Shared<T>>().sums;
#pragma unroll
    for (int e = threadIdx.x; e < AREA; e += TILE_THREADS) {
        W sum = {};
#pragma unroll
        for (int w = 0; w < TILE_WARPS; w++)
            sum = sum + sums[w][e];
        sums[0][e] = sum;
    }
    const auto cluster = cooperative_groups::this_cluster();
    cluster.sync();
    for (int e = warp() * gridDim.x + blockIdx.x; e < AREA / WARP; e += TILE_WARPS * gridDim.x) {
        W held[MOST_SLICES], sum = {};
#pragma unroll
        for (int s = 0; s < MOST_SLICES; s++)
            held[s] =
                s < gridDim.x ? *cluster.map_shared_rank(&sums[0][e * WARP + lane()], s) : W{};
#pragma unroll
        for (int s = 0; s < MOST_SLICES; s++)
            sum = sum + held[s];
        const int r = top + e / 16 * MMA_M + sum_row(e % 4);
        const int c = left + e / 4 % 4 * MMA_N + sum_column(e % 4);
        if (r < result.m && c < result.n)
            element<W>(result, r, c) = sum;
    }
    cluster.sync();
#endif
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_inner_products(flag_device *device, flag_view a, flag_view result)
{
    using namespace flag;
    const unsigned tiles = in_triangle(pieces(a.n, SIDE), 0);
    unsigned slices = MOST_SLICES;
    while (slices > pieces(a.m, SLAB_ROWS))
        slices /= 2;
    cudaLaunchAttribute attributes[2] = {early_start(device)};
    attributes[1].id = cudaLaunchAttributeClusterDimension;
    attributes[1].val.clusterDim = {slices, 1, 1};
    return with_type(a.type, [&](auto t) {
        using T = decltype(t);
        const cudaLaunchConfig_t config = {dim3(slices, tiles), TILE_THREADS,
                                           sizeof(Shared<T>),   flag_gpu_of(device)->stream,
                                           attributes,          2};
        cudaError_t error = prepare(inner_products_kernel<T>, sizeof(Shared<T>), false);
        if (error == cudaSuccess)
            error = cudaLaunchKernelEx(&config, inner_products_kernel<T>, Lines(a), result);
        return flag_gpu_check(device, error);
    });
}
