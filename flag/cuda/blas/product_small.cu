/* GEMM, SYRK and HERK with a small result, where latency decides. A block computes SIDE x SIDE sums
   on the tensor cores, from operands that it loads straight into registers. Its warps share the
   depth, and in a deep product so do the blocks of a cluster. Their sums meet in shared memory, and
   are added in a fixed order. */
#include <cooperative_groups.h>

#include "cuda/blas/map.cuh"
#include "cuda/tile/chain.cuh"
#include "cuda/tile/mma.cuh"

namespace flag
{
namespace
{

constexpr int SIDE = MMA_M, AREA = SIDE * SIDE, WARPS = AREA / WARP, MOST_SLICES = 8;

/* The depth of which a warp has all loads under way at once. */
template <class T>
constexpr int SLAB = 4 * MMA_K / PARTS<T>;

/* Leaves in `tile`, by columns, the sums over every `shares`-th slab from number `share` on. */
template <class T>
FLAG_DEVICE void multiply(Wide<T> *tile, const flag_op &op, int top, int left, int share,
                          int shares)
{
    using W = Wide<T>;
    constexpr int STEPS = SLAB<T> / MMA_K;
    const int i = top + lane() / 4, j = left + lane() / 4, depth = op.a.n;
    W sums[2][4] = {};
    for (int first = share * SLAB<T> + lane() % 4; first - lane() % 4 < depth;
         first += shares * SLAB<T>) {
        const T *const row = &element<T>(op.a, i, first), *const column =
                                                              &element<T>(op.b, first, j);
        T a[STEPS][4], b[STEPS][4];
#pragma unroll
        for (int s = 0; s < STEPS; s++)
#pragma unroll
            for (int e = 0; e < 4; e++) {
                const int r = e % 2 * 8, k = s * MMA_K + e / 2 * 4;
                const bool exists = first + k < depth;
                a[s][e] = exists && i + r < op.c.m ? row[r * op.a.rs + k * op.a.cs] : T{};
                b[s][e] = exists && j + r < op.c.n ? column[k * op.b.rs + r * op.b.cs] : T{};
            }
#pragma unroll
        for (int s = 0; s < STEPS; s++) {
            W x[4];
#pragma unroll
            for (int e = 0; e < 4; e++)
                x[e] = conj_if(op.a.conj, widen(a[s][e]));
#pragma unroll
            for (int n = 0; n < 2; n++) {
                const W y[2] = {conj_if(op.b.conj, widen(b[s][n])),
                                conj_if(op.b.conj, widen(b[s][n + 2]))};
                mma<IS_HOPPER>(sums[n], x, y);
            }
        }
    }
#pragma unroll
    for (int n = 0; n < 2; n++)
#pragma unroll
        for (int e = 0; e < 4; e++)
            tile[sum_row(e) + (n * MMA_N + sum_column(e)) * SIDE] = sums[n][e];
}

/* The sum of the x of this thread in all blocks of the cluster, for the first of them. */
template <class W>
FLAG_DEVICE W cluster_sum(W x, W *own)
{
#if __CUDA_ARCH__ >= 900
    const auto cluster = cooperative_groups::this_cluster();
    *own = x;
    cluster.sync();
#pragma unroll
    for (int slice = 1; slice < MOST_SLICES; slice++)
        if (blockIdx.z == 0 && slice < gridDim.z)
            x = x + *cluster.map_shared_rank(own, slice);
    cluster.sync();
#endif
    return x;
}

/* In the end a thread takes one element. */
template <class T>
__global__ void __launch_bounds__(AREA) small_product_kernel(const __grid_constant__ flag_op op)
{
    using W = Wide<T>;
    __shared__ W tiles[WARPS][AREA];
    const int top = blockIdx.x * SIDE, left = blockIdx.y * SIDE;
    await_earlier_work();
    if (op.region == REGION_LOWER && left > top)
        return;
    const int i = top + threadIdx.x % SIDE, j = left + threadIdx.x / SIDE;
    const bool stores =
        blockIdx.z == 0 && i < op.c.m && j < op.c.n && flag_region_holds(op.region, i, j);
    const T old = stores && !flag_scalar_is(op.beta, 0.0) ? element<T>(op.c, i, j) : T{};
    multiply<T>(tiles[warp()], op, top, left, blockIdx.z * WARPS + warp(), gridDim.z * WARPS);
    const W alpha = value_of<W>(op.alpha), beta = value_of<W>(op.beta);
    __syncthreads();

    W sum = {};
#pragma unroll
    for (int w = 0; w < WARPS; w++)
        sum = sum + tiles[w][threadIdx.x];
    if (gridDim.z > 1)
        sum = cluster_sum(sum, &tiles[0][threadIdx.x]);
    if (stores)
        store<T>(op.c, i, j, blend(alpha, sum, beta, widen(old), op.hermitian && i == j));
}

template <class T>
FLAG_Error launch(flag_device *device, const flag_op &op)
{
    const flag_gpu *gpu = flag_gpu_of(device);
    dim3 blocks(pieces(op.c.m, SIDE), pieces(op.c.n, SIDE), 1);
    while (gpu->has.clusters && blocks.z < MOST_SLICES && 2 * WARPS * blocks.z * SLAB<T> < op.a.n &&
           blocks.x * blocks.y * blocks.z <= unsigned(gpu->has.multiprocessors))
        blocks.z *= 2;

    cudaLaunchAttribute attributes[2] = {early_start(device)};
    attributes[1].id = cudaLaunchAttributeClusterDimension;
    attributes[1].val.clusterDim = {1, 1, blocks.z};
    const cudaLaunchConfig_t config = {blocks,      AREA,       0,
                                       gpu->stream, attributes, blocks.z > 1 ? 2U : 1U};
    return flag_gpu_check(device, cudaLaunchKernelEx(&config, small_product_kernel<T>, op));
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_small_product(flag_device *device, const flag_op *given)
{
    using namespace flag;
    flag_op op = *given;
    op.region = REGION_ALL;
    op = as_general_product(op);
    return with_type(op.c.type, [&](auto t) { return launch<decltype(t)>(device, op); });
}
