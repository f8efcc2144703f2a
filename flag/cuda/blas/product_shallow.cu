/* GEMM, GEMMT and SYR2K of little depth, on Hopper. The tiles are small, so several blocks share a
   multiprocessor, and hide each other's waits for memory. */
#include "streamed.cuh"

namespace flag
{
namespace
{

template <class T>
using Shallow = Blocking<T, 64, 64 / PARTS<T>, 2 * PARTS<T>, 4 / PARTS<T>, 2, 4 - PARTS<T>>;

/* Two stages take turns. Both are fetched at the start, so a product that fits into them waits for
   memory once. Then a stage is filled again after the barrier that follows its use. */
template <class B>
FLAG_DEVICE void run(TileProduct<B> &tile, int steps)
{
    static_assert(B::STAGES == 2);
#pragma unroll 1
    for (int s = -2; s < steps; s++) {
        if (s == 0)
            await_copies<1>();
        else if (s > 0)
            await_copies<0>();
        if (s != 0) {
            const int ahead = s < 0 ? s + 2 : s + 1;
            if (ahead < steps)
                tile.fetch(ahead, ahead & 1);
            commit_copies();
        }
        if (s >= 0)
            tile.multiply(s, s & 1);
    }
    __syncthreads();
}

/* blockIdx.y is the column of tiles. In a triangle, the blocks that it has to spare take the column
   that lies as far from the other end. */
template <class T>
__global__ void __launch_bounds__(TILE_THREADS, Shallow<T>::RESIDENT)
    shallow_kernel(const __grid_constant__ Work work)
{
    if constexpr (IS_HOPPER) {
        using B = Shallow<T>;
        const int rows = pieces(work.c.m, B::ROWS), columns = pieces(work.c.n, B::COLUMNS);
        const auto highest = [](int j) { return j * B::COLUMNS / B::ROWS; };
        int i = blockIdx.x, j = blockIdx.y;
        if (work.is_triangle) {
            i += highest(j);
            if (i >= rows && columns - 1 - j > j) {
                j = columns - 1 - j;
                i += highest(j) - rows;
            }
        }
        await_earlier_work();
        if (i >= rows)
            return;
        TileProduct<B> tile(work, i * B::ROWS, j * B::COLUMNS);
        if (!flag_scalar_is(work.beta, 0.0))
            tile.prefetch();
        run(tile, work.steps);
        tile.put_sums();
        tile.write(0);
    }
}

template <class T>
FLAG_Error launch_shallow(flag_device *device, const flag_op &op)
{
    using B = Shallow<T>;
    const Work work = work_of(op);
    const int rows = pieces(op.c.m, B::ROWS), columns = pieces(op.c.n, B::COLUMNS);
    const dim3 blocks = work.is_triangle ? dim3(rows + 2, (columns + 1) / 2) : dim3(rows, columns);
    return launch_link(device, shallow_kernel<T>,
                       {blocks, B::THREADS, sizeof(Shared<B>), early_start(device)}, work);
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_shallow_product(flag_device *device, const flag_op *op)
{
    using namespace flag;
    return with_type(op->c.type, [&](auto t) { return launch_shallow<decltype(t)>(device, *op); });
}
