/* GEMM and SYMM with few columns, on Hopper. Half of a block's warps fetch, and the others
   multiply. The tiles are too few for the GPU, so their depth is cut into slices, which a second
   launch adds in a fixed order. */
#include "cuda/tile/ring.cuh"
#include "streamed.cuh"

namespace flag
{
namespace
{

template <class T>
using Thin = Blocking<T, 128 / PARTS<T>, THIN_COLUMNS, 4, 1, 4, 1>;

/* blockIdx.x is the tile and blockIdx.y the slice. The tiles of a row run side by side. */
template <class T>
__global__ void __launch_bounds__(Thin<T>::THREADS, Thin<T>::RESIDENT)
    thin_kernel(const __grid_constant__ Work work)
{
    if constexpr (IS_HOPPER) {
        using B = Thin<T>;
        const int columns = pieces(work.c.n, B::COLUMNS), first = blockIdx.y * work.slice;
        TileProduct<B> tile(work, blockIdx.x / columns * B::ROWS,
                            blockIdx.x % columns * B::COLUMNS);
        const int turns = min(work.slice, work.steps - first);
        __shared__ Ring<B::STAGES> ring;
        ring.open(TILE_THREADS, TILE_THREADS);
        await_earlier_work();
        if (warp() < TILE_WARPS) {
            ring.use(turns, [&](int turn, int stage) { tile.multiply(first + turn, stage); });
            ring.await_end(turns);
            tile.put_sums();
        } else {
            ring.fill(turns, [&](int turn, int stage) { tile.fetch(first + turn, stage); });
        }
        tile.write(blockIdx.y);
    }
}

/* A thread to an element. */
template <class T>
__global__ void add_slices(const __grid_constant__ flag_op op, const T *sums, int count)
{
    using W = Wide<T>;
    const FLAG_Dim i = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y;
    await_earlier_work();
    if (i >= op.c.m)
        return;
    const W beta = value_of<W>(op.beta), old = is_zero(beta) ? W{} : load<T>(op.c, i, j);
    constexpr int BATCH = 16;
    W sum = {};
    const FLAG_Dim apart = op.c.m * op.c.n;
    sums += i + j * op.c.m;
#pragma unroll 1
    for (; count > 0; count -= BATCH) {
        T held[BATCH];
#pragma unroll
        for (int s = 0; s < BATCH; s++, sums += apart)
            held[s] = s < count ? *sums : T{};
#pragma unroll
        for (int s = 0; s < BATCH; s++)
            sum = sum + widen(held[s]);
    }
    store<T>(op.c, i, j, blend(value_of<W>(op.alpha), sum, beta, old, false));
}

/* The slabs in a slice, for the soonest end. If whole slices leave multiprocessors free, those take
   a shorter last slice of all tiles in turn. Times count in slabs. */
int best_slice(int tiles, int slabs, int multiprocessors, int most_slices)
{
    constexpr int PER_BLOCK = 3, PER_LAUNCH = 4, MOST_IN_WAVES = 4;
    constexpr double PER_SUM = 0.03;
    const auto waves = [=](int count) { return int(pieces(tiles * count, multiprocessors)); };
    int best = slabs;
    double soonest = waves(1) * double(slabs + PER_BLOCK);
    for (int count = 1; count <= slabs && (waves(count) == 1 || count <= MOST_IN_WAVES); count++) {
        int slice = pieces(slabs, count);
        const int spare = multiprocessors - tiles * count;
        if (spare > 0) {
            const FLAG_Dim turns = pieces(tiles, spare);
            slice =
                flag_min(slice, pieces(turns * slabs + (turns - 1) * PER_BLOCK, 1 + turns * count));
        }
        const double end = waves(count) * double(slice + PER_BLOCK) + PER_LAUNCH +
                           PER_SUM * tiles * pieces(slabs, slice);
        if (end < soonest && pieces(slabs, slice) <= most_slices) {
            soonest = end;
            best = slice;
        }
    }
    return best;
}

/* The sums of slices borrow the workspace of cuBLAS, which is idle meanwhile. */
template <class T>
FLAG_Error launch_thin(flag_device *device, const flag_op &op)
{
    using B = Thin<T>;
    constexpr int ADDING_THREADS = 256;
    const flag_gpu *gpu = flag_gpu_of(device);
    Work work = work_of(op);
    work.apart = op.c.m * op.c.n;
    const int tiles = pieces(op.c.m, B::ROWS) * pieces(op.c.n, B::COLUMNS);
    work.slice = best_slice(tiles, work.steps, gpu->has.multiprocessors,
                            CUBLAS_WORKSPACE_BYTES / (work.apart * sizeof(T)));
    const int count = pieces(work.steps, work.slice);
    if (count > 1) {
        work.c = flag_dense(gpu->cublas_workspace, op.c.type, op.c.m, op.c.n);
        work.alpha = flag_value(1.0);
        work.beta = flag_value(0.0);
    }
    const cudaLaunchAttribute early = early_start(device);
    const FLAG_Error error = launch_link(
        device, thin_kernel<T>, {dim3(tiles, count), B::THREADS, sizeof(Shared<B>), early}, work);
    if (count == 1 || error != FLAG_SUCCESS)
        return error;
    return launch_link(device, add_slices<T>,
                       {dim3(pieces(op.c.m, ADDING_THREADS), op.c.n), ADDING_THREADS, 0, early}, op,
                       static_cast<const T *>(work.c.data), count);
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_thin_product(flag_device *device, const flag_op *op)
{
    using namespace flag;
    return with_type(op->c.type, [&](auto t) { return launch_thin<decltype(t)>(device, *op); });
}
