/* TRSM, as X L^T = alpha B with a lower L. Blocks take the tiles of X column by column and solve
   each as tile/solve.cuh describes. A counter per tile row holds its finished columns. */
#include "tile/solve.cuh"

namespace flag
{
namespace
{

template <class Shape, bool X_BY_ROWS, bool L_BY_ROWS>
__global__ void __launch_bounds__(TILE_THREADS, 1)
    trsm_kernel(const flag_view x, const Triangle l, const flag_scalar scale, int *counters)
{
    if constexpr (is_compiled<Shape>) {
        using W = typename Shape::W;
        const int rows = pieces(x.m, Shape::SIZE), columns = pieces(x.n, Shape::SIZE);

        for (int t = next_ticket(counters); t < rows * columns; t = next_ticket(counters)) {
            const int i = t % rows, j = t / rows;
            const W alpha = value_of<W>(scale);
            int *progress = counters + 1 + i;
            gather_tile<Shape, X_BY_ROWS, L_BY_ROWS>(x, l, i, j, alpha, false,
                                                     [=] { return acquire(progress); });
            solve_tile<Shape>(x, l, i, j, progress, [] { return Shape::PANELS; });
        }
    }
}

template <class Shape, bool X_BY_ROWS, bool L_BY_ROWS>
FLAG_Error launch(flag_device *device, flag_view x, const Triangle &l, const flag_scalar &alpha)
{
    constexpr FLAG_Dim MOST_ROWS = (MOST_COUNTERS - 1) * Shape::SIZE;
    const flag_gpu *gpu = flag_gpu_of(device);
    FLAG_Error error = FLAG_SUCCESS;
    for (FLAG_Dim top = 0; top < x.m && error == FLAG_SUCCESS; top += MOST_ROWS) {
        const flag_view part = flag_block(x, top, 0, flag_min(MOST_ROWS, x.m - top), x.n);
        const FLAG_Dim rows = pieces(part.m, Shape::SIZE);
        const FLAG_Dim blocks = flag_min(rows * pieces(x.n, Shape::SIZE), gpu->multiprocessors);
        error = clear_counters(device, 1 + rows);
        if (error == FLAG_SUCCESS)
            error = launch_tiles(device, trsm_kernel<Shape, X_BY_ROWS, L_BY_ROWS>, blocks,
                                 sizeof(SolveMemory<Shape, X_BY_ROWS, L_BY_ROWS>), true, part, l,
                                 alpha, static_cast<int *>(gpu->workspace));
    }
    return error;
}

flag_view with_columns_reversed(flag_view v)
{
    v.data = flag_address(v, 0, v.n - 1);
    v.cs = -v.cs;
    return v;
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_tiled_trsm(flag_device *device, const flag_op *op)
{
    using namespace flag;
    flag_view x = flag_transposed(op->c);
    Triangle l = {op->a, op->a.conj, op->unit_diagonal};
    if (op->region == REGION_UPPER) { /* read backwards, an upper triangle is a lower one */
        x = with_columns_reversed(x);
        l.view =
            flag_transposed(with_columns_reversed(flag_transposed(with_columns_reversed(l.view))));
    }
    return with_tile(device, x.type, [&](auto shape) {
        using Shape = decltype(shape);
        const decltype(&launch<Shape, false, false>) by_layout[2][2] = {
            {launch<Shape, false, false>, launch<Shape, false, true>},
            {launch<Shape, true, false>, launch<Shape, true, true>}};
        return by_layout[runs_along_rows(x)][runs_along_rows(l.view)](device, x, l, op->alpha);
    });
}
