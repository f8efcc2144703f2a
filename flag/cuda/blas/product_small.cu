/* Products with a small result, or a batch of few, where latency decides. A block computes SIDE x
   SIDE sums on the tensor cores, from operands that it loads straight into registers. Its warps
   share the depth, and in a deep product so do the blocks of a cluster. Their sums meet in shared
   memory, and are added in a fixed order. */
#include <cooperative_groups.h>

#include "cuda/blas/map.cuh"
#include "cuda/common/divisor.cuh"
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

/* Adds to `sums` every `shares`-th slab of a b from number `share` on. An a that IS_MIRRORED is
   read from its lower triangle. */
template <class T, bool IS_MIRRORED>
FLAG_DEVICE void multiply(Wide<T> (&sums)[2][4], const flag_view &of_a, const flag_view &of_b,
                          bool hermitian, FLAG_Dim member, int top, int left, int share, int shares)
{
    using W = Wide<T>;
    constexpr int STEPS = SLAB<T> / MMA_K;
    const int i = top + lane() / 4, j = left + lane() / 4, depth = of_a.n;
    for (int first = share * SLAB<T> + lane() % 4; first - lane() % 4 < depth;
         first += shares * SLAB<T>) {
        const T *const row = &element<T>(of_a, i, first) + member * of_a.ms;
        const T *const mirror = &element<T>(of_a, first, i) + member * of_a.ms;
        const T *const column = &element<T>(of_b, first, j) + member * of_b.ms;
        T a[STEPS][4], b[STEPS][4];
#pragma unroll
        for (int s = 0; s < STEPS; s++)
#pragma unroll
            for (int e = 0; e < 4; e++) {
                const int r = e % 2 * 8, k = s * MMA_K + e / 2 * 4;
                const bool exists = first + k < depth;
                const T *const from = IS_MIRRORED && i + r < first + k
                                          ? mirror + k * of_a.rs + r * of_a.cs
                                          : row + r * of_a.rs + k * of_a.cs;
                a[s][e] = exists && i + r < of_a.m ? *from : T{};
                b[s][e] = exists && j + r < of_b.n ? column[k * of_b.rs + r * of_b.cs] : T{};
            }
#pragma unroll
        for (int s = 0; s < STEPS; s++) {
            W x[4];
#pragma unroll
            for (int e = 0; e < 4; e++) {
                const int below = i + e % 2 * 8 - (first + s * MMA_K + e / 2 * 4);
                x[e] = conj_if(of_a.conj, widen(a[s][e]));
                if (IS_MIRRORED && hermitian && below <= 0)
                    x[e] = below == 0 ? make<W>(real(x[e])) : conj_if(true, x[e]);
            }
#pragma unroll
            for (int n = 0; n < 2; n++) {
                const W y[2] = {conj_if(of_b.conj, widen(b[s][n])),
                                conj_if(of_b.conj, widen(b[s][n + 2]))};
                mma<IS_HOPPER>(sums[n], x, y);
            }
        }
    }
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

/* blockIdx.x is the tile, y the member and z the slice. In the end a thread takes one element. */
template <class T, flag_op_kind KIND>
__global__ void __launch_bounds__(AREA)
    small_product_kernel(const __grid_constant__ flag_op op, const Divisor by_down, int down)
{
    using W = Wide<T>;
    __shared__ W tiles[WARPS][AREA];
    const int across = by_down.into(blockIdx.x), member = blockIdx.y;
    const int top = (blockIdx.x - across * down) * SIDE, left = across * SIDE;
    await_earlier_work();
    if (op.region == REGION_LOWER && left > top)
        return;
    const int i = top + threadIdx.x % SIDE, j = left + threadIdx.x / SIDE;
    const bool stores =
        blockIdx.z == 0 && i < op.c.m && j < op.c.n && flag_region_holds(op.region, i, j);
    T *const result = &element<T>(op.c, i, j) + member * op.c.ms;
    const T old = stores && !flag_scalar_is(op.beta, 0.0) ? *result : T{};

    W sums[2][4] = {};
    const auto add = [&](const flag_view &a, const flag_view &b) {
        multiply<T, KIND == OP_SYMM>(sums, a, b, op.hermitian, member, top, left,
                                     blockIdx.z * WARPS + warp(), gridDim.z * WARPS);
    };
    add(op.a, op.b);
    if constexpr (KIND == OP_SYR2K)
        add(flag_conj_if(op.hermitian, flag_transposed(op.b)),
            flag_conj_if(op.hermitian, flag_transposed(op.a)));
#pragma unroll
    for (int e = 0; e < 8; e++)
        tiles[warp()][sum_row(e % 4) + (e / 4 * MMA_N + sum_column(e % 4)) * SIDE] =
            sums[e / 4][e % 4];
    const flag_op own = flag_member_op(&op, member);
    const W alpha = value_of<W>(own.alpha), beta = value_of<W>(own.beta);
    __syncthreads();

    W sum = {};
#pragma unroll
    for (int w = 0; w < WARPS; w++)
        sum = sum + tiles[w][threadIdx.x];
    if (gridDim.z > 1)
        sum = cluster_sum(sum, &tiles[0][threadIdx.x]);
    if (stores)
        *result = narrow<T>(
            blend(alpha, sum, beta, widen(old), KIND != OP_SYMM && op.hermitian && i == j));
}

template <class T>
FLAG_Error launch(flag_device *device, const flag_op &op)
{
    const flag_gpu *gpu = flag_gpu_of(device);
    const int down = pieces(op.c.m, SIDE);
    dim3 blocks(down * pieces(op.c.n, SIDE), flag_member_count(op.c), 1);
    while (gpu->has.clusters && blocks.z < MOST_SLICES && 2 * WARPS * blocks.z * SLAB<T> < op.a.n &&
           blocks.x * blocks.y * blocks.z <= unsigned(gpu->has.multiprocessors))
        blocks.z *= 2;

    cudaLaunchAttribute attributes[2] = {early_start(device)};
    attributes[1].id = cudaLaunchAttributeClusterDimension;
    attributes[1].val.clusterDim = {1, 1, blocks.z};
    const cudaLaunchConfig_t config = {blocks,      AREA,       0,
                                       gpu->stream, attributes, blocks.z > 1 ? 2U : 1U};
    const auto kernel = op.kind == OP_SYMM    ? small_product_kernel<T, OP_SYMM>
                        : op.kind == OP_SYR2K ? small_product_kernel<T, OP_SYR2K>
                                              : small_product_kernel<T, OP_GEMM>;
    return flag_gpu_check(device, cudaLaunchKernelEx(&config, kernel, op, Divisor(down), down));
}

} // namespace
} // namespace flag

/* The operations on a batch have this form already: a b over a region, and for OP_SYR2K its mirror
   image too. */
FLAG_Error flag_gpu_small_product(flag_device *device, const flag_op *given)
{
    using namespace flag;
    flag_op op = *given;
    if (!flag_is_batch(op.c)) {
        op.region = op.kind == OP_SYR2K ? REGION_LOWER : REGION_ALL;
        if (op.kind == OP_SYR2K)
            op.b = flag_conj_if(op.hermitian, flag_transposed(op.b));
        op = as_general_product(op);
    }
    return with_type(op.c.type, [&](auto t) { return launch<decltype(t)>(device, op); });
}
