/* The fused Cholesky leaf, LAPACK's potrf: a left-looking factorization by tiles, in one launch.

   Blocks take the tiles of the lower triangle column by column. Each gathers its tile as
   tile/solve.cuh describes, and then solves it or, on the diagonal, factors it. A block that is
   ahead sums what is ready and waits for the rest, which is look-ahead without a schedule. So the
   leaf pays up to an order of many thousands, beyond which its tiles share too little in the L2
   cache.

   Each tile row has two counters: its finished columns left of the diagonal, and a bit for each
   finished block row of its diagonal tile. So a solve starts while the factorization that it needs
   is still under way, and the next diagonal tile starts on the solve's first columns.

   A band is the same with the tiles that it reaches alone, which is pbtrf. A tall panel of
   whole tile columns is the same, ended early. */
#include "cuda/tile/solve.cuh"

namespace flag
{
namespace
{

/* The named barriers of factor_tile. Number 0 is __syncthreads. */
enum Barrier { FACTORED = 1, SOLVED = 2 };

/* Factors the shared tile and stores it. Warp w owns block row w. For each earlier panel p it
   updates its block while warp p factors, solves it once that block row is FACTORED, and takes it
   off its own diagonal block. Warp p + 1 then says that its block row is SOLVED this far, which the
   next updates need. The warp on the critical path thus never waits for a slower one. */
template <class Shape>
FLAG_PHASE void factor_tile(const Window<typename Shape::T> result, int *finished,
                            FLAG_Dim first_column, flag_failure *failure)
{
    auto &tile = shared_as<SharedTile<Shape>>();
    using W = typename Shape::W;
    constexpr int CS = SharedTile<Shape>::CS;
    const int panels = pieces(result.m, PANEL), w = warp();
    if (w >= panels)
        return;

    W *diagonal = tile.block(w, w);
#pragma unroll 1
    for (int p = 0; p < w; p++) {
        W *block = tile.block(w, p);
        update_block<Shape, CS, CS>(block, tile.block(w, 0), tile.block(p, 0), p * PANEL);
        await<FACTORED>(panels - p);
        solve_block<CS, CS>(block, tile.block(p, p), tile.reciprocals + p * PANEL);
        if (w == p + 1)
            signal<SOLVED>(panels - w);
        else
            await<SOLVED>(panels - p - 1);
        update_block<Shape, CS, CS>(diagonal, block, block, PANEL);
    }

    const int order = min(PANEL, result.m - w * PANEL);
    const double pivot = factor_block<CS>(diagonal, tile.reciprocals + w * PANEL, order);
    const unsigned bad = __ballot_sync(~0U, lane() < order && !(pivot > 0.0));
    if (bad != 0 && lane() == 0 && failure != nullptr)
        record(failure, FLAG_ERROR_NOT_POSITIVE_DEFINITE, first_column + w * PANEL + __ffs(bad));
    __syncwarp();
    signal<FACTORED>(panels - w);

    if (lane() < PANEL)
        diagonal[lane() + lane() * CS] = make<W>(sqrt(pivot));
    __syncwarp();
#pragma unroll 1
    for (int p = 0; p <= w; p++)
        store_block<CS>(result, w * PANEL, p * PANEL, tile.block(w, p), true);
    announce_bit(finished, w);
}

template <class Shape, bool BY_ROWS>
__global__ void __launch_bounds__(TILE_THREADS, 1)
    chol_kernel(const flag_view a, int reach, FLAG_Dim first_column, int *counters,
                flag_failure *failure)
{
    if constexpr (is_compiled<Shape>) {
        const int tiles = pieces(a.m, Shape::SIZE), columns = pieces(a.n, Shape::SIZE);
        int *progress = counters + 1, *factored = progress + tiles;
        if (tiles == 1 && threadIdx.x == 0) /* a lone block has a plain launch */
            *counters = 0;

        const auto tiles_in = [=](int j) { return min(reach + 1, tiles - j); };
        int j = 0, first_ticket = 0; /* of column j */
        for (;;) {
            const int ticket = next_ticket(counters);
            for (; j < columns && ticket >= first_ticket + tiles_in(j); j++)
                first_ticket += tiles_in(j);
            if (j == columns)
                return;
            const int i = j + ticket - first_ticket;

            gather_tile<Shape, BY_ROWS>(a, i, j, max(i - reach, 0), [=] {
                return i == j ? acquire(progress + i)
                              : min(acquire(progress + i), acquire(progress + j));
            });
            if (i == j)
                factor_tile<Shape>(tile_of<Shape>(a, j, j), factored + j,
                                   first_column + j * Shape::SIZE, failure);
            else
                solve_tile<Shape>(a, i, j, progress + i,
                                  [=] { return __ffs(~acquire(factored + j)) - 1; });
        }
    }
}

/* The diagonals of tiles below the main one. */
template <class Shape>
FLAG_Dim reach_of(const flag_op &op)
{
    return pieces(op.banded ? op.kl : op.c.m, Shape::SIZE);
}

template <class Shape, bool BY_ROWS>
FLAG_Error launch(flag_device *device, const flag_op &op)
{
    const flag_gpu *gpu = flag_gpu_of(device);
    const FLAG_Dim tiles = pieces(op.c.m, Shape::SIZE);
    const Grid grid = {flag_min(tiles * (tiles + 1) / 2, gpu->has.multiprocessors), TILE_THREADS,
                       sizeof(SolveMemory<Shape, BY_ROWS>),
                       tiles > 1 ? (1 + 2 * tiles) * sizeof(int) : 0};
    return launch_grid(device, chol_kernel<Shape, BY_ROWS>, grid, op.c, int(reach_of<Shape>(op)),
                       op.first_column, static_cast<int *>(gpu->workspace),
                       op.quiet ? nullptr : gpu->failure);
}

} // namespace
} // namespace flag

/* The corners of the tiles must be zeros that are stored, and the counters fit in the workspace. */
bool flag_gpu_tiled_chol_fits(const flag_device *device, const flag_op *op)
{
    using namespace flag;
    return with_tile(device, op->c.type, [&](auto shape) {
        using Shape = decltype(shape);
        const FLAG_Dim rows = flag_min((reach_of<Shape>(*op) + 1) * Shape::SIZE, op->c.m);
        return rows - 1 <= op->kl + op->block &&
               pieces(op->c.m, Shape::SIZE) < FLAG_Dim(GPU_WORKSPACE_BYTES / (2 * sizeof(int)));
    });
}

FLAG_Error flag_gpu_tiled_chol(flag_device *device, const flag_op *op)
{
    using namespace flag;
    const auto factor = [&](auto shape) {
        using Shape = decltype(shape);
        return runs_along_rows(op->c) ? launch<Shape, true>(device, *op)
                                      : launch<Shape, false>(device, *op);
    };
    return with_tile(device, op->c.type, factor, op->c.m);
}
