/* TRSM, as X L^T = alpha B with a lower L. Blocks take the tiles of X column by column and solve
   each as tile/solve.cuh describes. A counter per tile row holds its finished columns. With a small
   triangle there are no counters: a block has a tile row to itself, and waits for no other. */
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

        const bool alone = counters == nullptr;

        for (int t = alone ? blockIdx.x : next_ticket(counters); t < rows * columns;
             t = alone ? t + rows : next_ticket(counters)) {
            const int i = t % rows, j = t / rows;
            int *progress = alone ? nullptr : counters + 1 + i;
            gather_tile<Shape, X_BY_ROWS, L_BY_ROWS>(x, l, i, j, value_of<W>(scale), false, [=] {
                return alone ? INT_MAX : acquire(progress);
            });
            solve_tile<Shape>(x, l, i, j, progress, [] { return Shape::PANELS; });
        }
    }
}

template <class Shape, bool X_BY_ROWS, bool L_BY_ROWS>
FLAG_Error launch(flag_device *device, flag_view x, const Triangle &l, const flag_scalar &alpha)
{
    constexpr FLAG_Dim MOST_ROWS = (MOST_COUNTERS - 1) * Shape::SIZE, MOST_COLUMNS_ALONE = 512;
    const flag_gpu *gpu = flag_gpu_of(device);
    const bool alone = x.n <= MOST_COLUMNS_ALONE;
    int *counters = alone ? nullptr : static_cast<int *>(gpu->workspace);
    FLAG_Error error = FLAG_SUCCESS;
    for (FLAG_Dim top = 0; top < x.m && error == FLAG_SUCCESS; top += MOST_ROWS) {
        const flag_view part = flag_block(x, top, 0, flag_min(MOST_ROWS, x.m - top), x.n);
        const FLAG_Dim rows = pieces(part.m, Shape::SIZE);
        const FLAG_Dim sharing = flag_min(rows * pieces(x.n, Shape::SIZE), gpu->multiprocessors);
        const Grid grid = {alone ? rows : sharing, TILE_THREADS,
                           sizeof(SolveMemory<Shape, X_BY_ROWS, L_BY_ROWS>),
                           alone ? 0 : (1 + rows) * sizeof(int)};
        error = launch_grid(device, trsm_kernel<Shape, X_BY_ROWS, L_BY_ROWS>, grid, part, l, alpha,
                            counters);
    }
    return error;
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_tiled_trsm(flag_device *device, const flag_op *op)
{
    using namespace flag;
    const flag_op lower = as_lower_solve(*op);
    const flag_view x = flag_transposed(lower.c);
    const Triangle l = {lower.a, lower.a.conj, op->unit_diagonal};
    return with_tile(device, x.type, [&](auto shape) {
        using Shape = decltype(shape);
        const decltype(&launch<Shape, false, false>) by_layout[2][2] = {
            {launch<Shape, false, false>, launch<Shape, false, true>},
            {launch<Shape, true, false>, launch<Shape, true, true>}};
        return by_layout[runs_along_rows(x)][runs_along_rows(l.view)](device, x, l, op->alpha);
    });
}
