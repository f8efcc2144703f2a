/* SYRK and HERK. A block computes one tile of the lower triangle by the tile product, and blends it
   into C straight from its registers. */
#include "tile/product.cuh"

namespace flag
{
namespace
{

/* Tiles are numbered down the columns of bands of this many tile rows. The blocks that run at one
   time then cover a near square, and find most of their operands in the L2 cache. */
constexpr FLAG_Dim BAND = 12;

/* Asks for the tile's cache lines, so that they are in L2 when the product is done. */
template <class T>
FLAG_DEVICE void prefetch(Window<T> tile)
{
    constexpr int LINE = 128 / sizeof(T), PER_COLUMN = 8;
    if (tile.runs_along_rows())
        tile = {tile.data, tile.cs, tile.rs, tile.n, tile.m};
    const int i = threadIdx.x % PER_COLUMN * LINE;
    for (int j = threadIdx.x / PER_COLUMN; tile.holds(i, j); j += TILE_THREADS / PER_COLUMN)
        asm volatile("prefetch.global.L2 [%0];" ::"l"(&tile(i, j)));
}

template <class Shape, bool BY_ROWS>
__global__ void __launch_bounds__(TILE_THREADS, 1) syrk_kernel(const flag_op op)
{
    if constexpr (is_compiled<Shape>) {
        using T = typename Shape::T;
        using W = typename Shape::W;
        constexpr int SIZE = Shape::SIZE;
        const FLAG_Dim tiles = pieces(op.c.m, SIZE);

        /* Each band is a rectangle followed by a triangle. */
        FLAG_Dim top = 0, place = blockIdx.x;
        FLAG_Dim height = flag_min(BAND, tiles);
        while (place >= top * height + height * (height + 1) / 2) {
            place -= top * height + height * (height + 1) / 2;
            top += height;
            height = flag_min(BAND, tiles - top);
        }
        FLAG_Dim j = flag_min(int(place) / int(height), top);
        for (place -= j * height; place >= height; j++, top++)
            place -= height--;
        const FLAG_Dim i = top + place;

        prefetch(tile_of<Shape>(op.c, i, j));
        Sums<Shape> sums = {};
        shared_as<Pipeline<Shape, BY_ROWS>>().multiply(sums, strip_of<Shape>(op.a, i, 0, op.a.n),
                                                       strip_of<Shape>(op.a, j, 0, op.a.n),
                                                       op.hermitian);

        const W alpha = value_of<W>(op.alpha), beta = value_of<W>(op.beta);
        const Window<T> c = tile_of<Shape>(op.c, i, j).from(sums.top(), sums.left());
        const int below = i > j ? SIZE : sums.top() - sums.left(); /* the diagonal */
        const auto is_written = [&](int r, int s) { return c.holds(r, s) && below + r >= s; };
#pragma unroll
        for (int n = 0; n < sums.COUNT; n++) {
            sums.for_each(
                [&](W &sum, int r, int s) {
                    const W old = is_written(r, s) ? widen(c(r, s)) : W{};
                    sum = blend(alpha, conj_if(op.a.conj, sum), beta, old,
                                op.hermitian && below + r == s);
                },
                n, n + 1);
            sums.for_each(
                [&](W &sum, int r, int s) {
                    if (is_written(r, s))
                        c(r, s) = narrow<T>(sum);
                },
                n, n + 1);
        }
    }
}

template <class Shape, bool BY_ROWS>
FLAG_Error launch(flag_device *device, const flag_op &op)
{
    const FLAG_Dim tiles = pieces(op.c.m, Shape::SIZE);
    const Grid grid = {tiles * (tiles + 1) / 2, TILE_THREADS, sizeof(Pipeline<Shape, BY_ROWS>), 0};
    return launch_grid(device, syrk_kernel<Shape, BY_ROWS>, grid, op);
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_tiled_syrk(flag_device *device, const flag_op *op)
{
    using namespace flag;
    return with_tile(device, op->c.type, [&](auto shape) {
        using Shape = decltype(shape);
        return runs_along_rows(op->a) ? launch<Shape, true>(device, *op)
                                      : launch<Shape, false>(device, *op);
    });
}
