/* GEMM, SYRK and SYR2K. A block computes one tile of C by the tile product, and blends it in
   straight from its registers. Blocks run in waves, and the last wave may have too few tiles for
   the GPU, as a small Gram matrix has. Their depth is then cut into slices, whose sums go to
   scratch memory, and a second launch adds those in a fixed order. */
#include "cuda/tile/result.cuh"

namespace flag
{
namespace
{

/* The tiles from number `first` on have `count` slices each. Their sums are whole tiles by columns,
   slice after slice. */
template <class T>
struct Slices {
    int first, tiles, count, depth;
    T *sums;
};

template <class Shape, bool A_BY_ROWS, bool B_BY_ROWS>
__global__ void __launch_bounds__(TILE_THREADS, 1)
    product_kernel(const __grid_constant__ flag_op op, const Slices<typename Shape::T> slices)
{
    if constexpr (is_compiled<Shape>) {
        using T = typename Shape::T;
        using W = typename Shape::W;
        constexpr int SIZE = Shape::SIZE;
        const int sliced = blockIdx.x - slices.first;
        const Place at =
            place_of<Shape>(op, sliced < 0 ? blockIdx.x : slices.first + sliced % slices.tiles);
        const int first = sliced < 0 ? 0 : sliced / slices.tiles * slices.depth;
        const int last = sliced < 0 ? op.a.n : flag_min(first + slices.depth, op.a.n);

        Sums<Shape> sums = {};
#pragma unroll 1
        for (int swapped = A_BY_ROWS == B_BY_ROWS && op.kind == OP_SYR2K; swapped >= 0; swapped--)
            shared_as<Pipeline<Shape, A_BY_ROWS, B_BY_ROWS>>().multiply(
                sums, strip_of<Shape>(swapped ? op.b : op.a, at.i, first, last),
                strip_of<Shape>(swapped ? op.a : op.b, at.j, first, last), op.a.conj != op.b.conj,
                [&] {
                    if (!swapped && sliced < 0 && !flag_scalar_is(op.beta, 0.0))
                        prefetch(tile_of<Shape>(op.c, at.i, at.j));
                });
        sums.for_each([&](W &sum, int, int) { sum = conj_if(op.a.conj, sum); });

        if (sliced < 0) {
            blend_tile(sums, op, at);
        } else {
            T *mine = slices.sums + (sliced * SIZE + sums.left()) * SIZE + sums.top();
            sums.for_each([&](W &sum, int r, int s) { mine[r + s * SIZE] = narrow<T>(sum); });
        }
    }
}

/* A thread to an element, and blockIdx.y to a tile. */
template <class Shape>
__global__ void add_slices(const __grid_constant__ flag_op op,
                           const Slices<typename Shape::T> slices)
{
    using T = typename Shape::T;
    using W = typename Shape::W;
    constexpr int SIZE = Shape::SIZE;
    const Place at = place_of<Shape>(op, slices.first + blockIdx.y);
    const int within = blockIdx.x * TILE_THREADS + threadIdx.x;
    const FLAG_Dim i = FLAG_Dim(at.i) * SIZE + within % SIZE,
                   j = FLAG_Dim(at.j) * SIZE + within / SIZE;
    if (i >= op.c.m || j >= op.c.n || !flag_region_holds(op.region, i, j))
        return;
    W sum = {};
#pragma unroll 16
    for (int k = 0; k < slices.count; k++)
        sum = sum + widen(slices.sums[(k * slices.tiles + blockIdx.y) * SIZE * SIZE + within]);
    store<T>(op.c, i, j,
             blend(value_of<W>(op.alpha), sum, value_of<W>(op.beta), load<T>(op.c, i, j),
                   op.hermitian && i == j));
}

/* The number of slices with which the tiles of the last wave end soonest. Times count in steps of
   depth. */
int best_count(int tiles, int depth, int multiprocessors)
{
    constexpr double PER_BLOCK = 80, PER_LAUNCH = 80, PER_SUM = 0.75;
    constexpr int MOST_WAVES = 3; /* which bounds the scratch memory */
    const auto time_of = [=](int count) {
        return pieces(tiles * count, multiprocessors) * (double(depth) / count + PER_BLOCK) +
               (count > 1 ? PER_LAUNCH + PER_SUM * tiles * count : 0.0);
    };
    int best = 1;
    for (int count = 2; tiles > 0 && tiles * count <= MOST_WAVES * multiprocessors; count++)
        best = time_of(count) < time_of(best) ? count : best;
    return best;
}

template <class Shape, bool A_BY_ROWS, bool B_BY_ROWS>
FLAG_Error launch(flag_device *device, const flag_op &op)
{
    using T = typename Shape::T;
    constexpr int AREA = Shape::SIZE * Shape::SIZE;
    const int multiprocessors = flag_gpu_of(device)->has.multiprocessors, depth = op.a.n;
    const int tiles = tiles_of<Shape>(op);

    Slices<T> slices = {};
    slices.depth =
        pieces(depth, best_count(tiles % multiprocessors, depth, multiprocessors) * Shape::SLAB) *
        Shape::SLAB;
    slices.count = pieces(depth, slices.depth);
    slices.tiles = slices.count > 1 ? tiles % multiprocessors : 0;
    slices.first = tiles - slices.tiles;
    const Grid grid = {slices.first + slices.tiles * slices.count, TILE_THREADS,
                       sizeof(Pipeline<Shape, A_BY_ROWS, B_BY_ROWS>), 0};
    const auto kernel = product_kernel<Shape, A_BY_ROWS, B_BY_ROWS>;
    if (slices.tiles == 0)
        return launch_grid(device, kernel, grid, op, slices);

    slices.sums = static_cast<T *>(
        flag_gpu_allocate(device, MEMORY_SCRATCH, sizeof(T) * AREA * slices.tiles * slices.count));
    if (slices.sums == nullptr)
        return FLAG_ERROR_MEMORY;
    FLAG_Error error = launch_grid(device, kernel, grid, op, slices);
    if (error == FLAG_SUCCESS)
        error = launch_kernel(device, add_slices<Shape>, dim3(AREA / TILE_THREADS, slices.tiles),
                              TILE_THREADS, op, slices);
    flag_gpu_release(device, MEMORY_SCRATCH, slices.sums);
    return error;
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_tiled_product(flag_device *device, const flag_op *given)
{
    using namespace flag;
    const flag_op op = as_tiled(*given);
    return with_tile(device, op.c.type, [&](auto shape) {
        using Shape = decltype(shape);
        if (runs_along_rows(op.a))
            return launch<Shape, true, true>(device, op);
        return runs_along_rows(op.b) ? launch<Shape, false, true>(device, op)
                                     : launch<Shape, false, false>(device, op);
    });
}
