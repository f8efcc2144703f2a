/* GEMM, SYRK and SYR2K. A block computes one tile of C by the tile product, and blends it in
   straight from its registers. Blocks run in waves, and the last wave may have too few tiles for
   the GPU, as a small Gram matrix has. Their depth is then cut into slices, whose sums go to
   scratch memory, and a second launch adds those in a fixed order. */
#include <utility>

#include "cuda/tile/order.cuh"
#include "cuda/tile/product.cuh"

namespace flag
{
namespace
{

template <class Shape>
FLAG_DEVICE Place place_of(const flag_op &op, int number)
{
    const int rows = pieces(op.c.m, Shape::SIZE), columns = pieces(op.c.n, Shape::SIZE);
    return op.region == REGION_LOWER ? place_in_triangle(number, rows)
                                     : place_in_rectangle(number, rows, columns);
}

/* The tiles from number `first` on have `count` slices each. Their sums are whole tiles by columns,
   slice after slice. */
template <class T>
struct Slices {
    int first, tiles, count, depth;
    T *sums;
};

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

/* c := c + alpha sums, for a whole tile, which is the usual case. The L2 cache adds doubles by
   itself, so the block need not wait for them. It would flush subnormal floats to zero. */
template <class Shape>
FLAG_DEVICE void add_whole(Sums<Shape> &sums, Window<typename Shape::T> c, double alpha)
{
    using T = typename Shape::T;
    using W = typename Shape::W;
    if constexpr (std::is_same_v<T, double>) {
        sums.for_each([&](W &sum, int r, int s) { atomicAdd(&c(r, s), sum * alpha); });
    } else {
        constexpr int HALF = (Sums<Shape>::COUNT + 1) / 2;
#pragma unroll
        for (int n = 0; n < sums.COUNT; n += HALF) {
            sums.for_each([&](W &sum, int r, int s) { sum = sum * alpha + widen(c(r, s)); }, n,
                          n + HALF);
            sums.for_each([&](W &sum, int r, int s) { c(r, s) = narrow<T>(sum); }, n, n + HALF);
        }
    }
}

/* c := alpha sums + beta c, for any tile. This thread's first element lies `below` the diagonal. */
template <class Shape>
FLAG_DEVICE void blend_any(Sums<Shape> &sums, Window<typename Shape::T> c, typename Shape::W alpha,
                           typename Shape::W beta, int below, bool hermitian)
{
    using W = typename Shape::W;
    const auto is_written = [&](int r, int s) { return c.holds(r, s) && below + r >= s; };
#pragma unroll
    for (int n = 0; n < sums.COUNT; n++) {
        sums.for_each(
            [&](W &sum, int r, int s) {
                const W old = is_written(r, s) && !is_zero(beta) ? widen(c(r, s)) : W{};
                sum = blend(alpha, sum, beta, old, hermitian && below + r == s);
            },
            n, n + 1);
        sums.for_each(
            [&](W &sum, int r, int s) {
                if (is_written(r, s))
                    c(r, s) = narrow<typename Shape::T>(sum);
            },
            n, n + 1);
    }
}

template <class Shape>
FLAG_DEVICE void blend_tile(Sums<Shape> &sums, const flag_op &op, Place at)
{
    using W = typename Shape::W;
    const W alpha = value_of<W>(op.alpha), beta = value_of<W>(op.beta);
    const Window<typename Shape::T> c = tile_of<Shape>(op.c, at.i, at.j);
    const bool on_diagonal = op.region == REGION_LOWER && at.i == at.j;
    const bool adds = is_zero(beta - make<W>(1.0)) && imag(alpha) == 0.0 && real(alpha) != 0.0;
    if (adds && c.holds(Shape::SIZE - 1, Shape::SIZE - 1) && !on_diagonal)
        add_whole(sums, c.from(sums.top(), sums.left()), real(alpha));
    else
        blend_any(sums, c.from(sums.top(), sums.left()), alpha, beta,
                  on_diagonal ? sums.top() - sums.left() : Shape::SIZE, op.hermitian);
}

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
    const FLAG_Dim rows = pieces(op.c.m, Shape::SIZE);
    const int tiles =
        op.region == REGION_LOWER ? rows * (rows + 1) / 2 : rows * pieces(op.c.n, Shape::SIZE);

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

/* The operation as a b^T over a region, turned so that a runs along its rows only if b does. */
flag_op as_tiled(flag_op op)
{
    const bool is_update = op.kind != OP_GEMM;
    op.region = is_update ? REGION_LOWER : REGION_ALL;
    op.b = is_update ? flag_conj_if(op.hermitian, op.kind == OP_SYRK ? op.a : op.b)
                     : flag_transposed(op.b);
    if (runs_along_rows(op.a) && !runs_along_rows(op.b)) {
        std::swap(op.a, op.b);
        op.c = flag_transposed(op.c);
    }
    return op;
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
