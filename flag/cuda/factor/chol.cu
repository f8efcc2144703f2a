/* The fused Cholesky leaf, LAPACK's potrf: a left-looking factorization by tiles, in one launch.

   Blocks take the tiles of the lower triangle column by column. Each gathers its tile as
   tile/solve.cuh describes, and then solves it or, on the diagonal, factors it. A block that is
   ahead sums what is ready and waits for the rest, which is look-ahead without a schedule. So the
   leaf pays up to an order of many thousands, beyond which its tiles share too little in the L2
   cache.

   Each tile row has two counters: its finished columns left of the diagonal, and a bit for each
   finished block row of its diagonal tile. So a solve starts while the factorization that it needs
   is still under way, and the next diagonal tile starts on the solve's first columns. That chain
   sets the pace up to an order of about 5000, so a diagonal tile takes its last tile column in a
   way of its own.

   The last tiles are the deepest, and too few for the GPU. So several blocks gather one, each a
   slice of its depth, and add their sums in a fixed order.

   A band is the same with the tiles that it reaches alone, which is pbtrf. A tall panel of
   whole tile columns is the same, ended early. */
#include "cuda/tile/solve.cuh"

namespace flag
{
namespace
{

/* The named barriers of factor_tile. Number 0 is __syncthreads. */
enum Barrier { FACTORED = 1, SOLVED = 2 };

/* Of the depth of a tile */
constexpr int MOST_SLICES = 4;

/* A warp brings its rows of PANEL columns to shared memory. */
template <int CS, bool BY_ROWS, class T>
FLAG_DEVICE void load_panel(const Window<T> &source, Wide<T> *panel)
{
    using Share = BlockShare<BY_ROWS>;
    const Share share;
    const int row = warp() * PANEL + share.i;
    const Window<T> mine = source.from(row, share.j);
    T held[Share::COUNT];
#pragma unroll
    for (int e = 0; e < Share::COUNT; e++)
        held[e] = e * Share::DOWN < mine.m ? mine(e * Share::DOWN, e * Share::RIGHT) : T{};
#pragma unroll
    for (int e = 0; e < Share::COUNT; e++)
        panel[row + e * Share::DOWN + (share.j + e * Share::RIGHT) * CS] = widen(held[e]);
}

/* Takes the products of the columns from `first` on off the shared diagonal tile j, a panel at a
   time. All else waits for this. It is quicker than gather_tile, since the warps share out the
   blocks of the lower triangle alone. */
template <class Shape, bool BY_ROWS>
FLAG_PHASE void finish_gathering(const flag_view a, int j, int first, const int *progress)
{
    auto &tile = shared_as<SharedTile<Shape>>();
    using W = typename Shape::W;
    using Sums = BlockSums<Shape>;
    constexpr int CS = SharedTile<Shape>::CS;
    constexpr int BLOCKS = Shape::PANELS * (Shape::PANELS + 1) / 2;
    constexpr int HELD = pieces(BLOCKS, TILE_WARPS);
    Sums held[HELD];
    const auto for_each_block = [&](auto f) {
#pragma unroll
        for (int k = 0; k < HELD; k++) {
            const int number = warp() + k * TILE_WARPS;
            int p = 0;
#pragma unroll
            for (int row = 1; row < Shape::PANELS; row++)
                p += number >= row * (row + 1) / 2;
            if (number < BLOCKS)
                f(held[k], p, number - p * (p + 1) / 2);
        }
    };
    if (first == j * Shape::SIZE)
        return;

    for_each_block([&](Sums &sums, int p, int q) {
        sums.template for_each<CS>(tile.block(p, q), [](W &sum, W x) { sum = negated(x); });
    });
#pragma unroll 1
    for (int left = first; left < j * Shape::SIZE; left += PANEL) {
        W *panel = tile.panels[left / PANEL % 2];
        if (warp() < Shape::PANELS) {
            await_in_warp(left, [&] { return acquire(progress); });
            load_panel<CS, BY_ROWS>(strip_of<Shape>(a, j, left, left + PANEL), panel);
        }
        __syncthreads();
        for_each_block([&](Sums &sums, int p, int q) {
            sums.template add<CS, CS>(panel + p * PANEL, panel + q * PANEL);
        });
    }
    for_each_block([&](Sums &sums, int p, int q) {
        sums.template for_each<CS>(tile.block(p, q), [](W sum, W &x) { x = W{} - sum; });
    });
    __syncthreads();
}

/* Adds the sums of the earlier slices, which are in the tile's `home` once `turn` counts them, to
   the shared tile. Any slice but the last passes the result on in the same way. */
template <class Shape, bool BY_ROWS>
FLAG_PHASE void join_slices(const Window<typename Shape::T> home, bool is_diagonal, int slice,
                            int slices, int *turn)
{
    auto &tile = shared_as<SharedTile<Shape>>();
    using W = typename Shape::W;
    const auto for_each_element = [&](auto f) {
        const int along = threadIdx.x % Shape::SIZE;
#pragma unroll 16
        for (int k = 0; k < Shape::SIZE; k += TILE_THREADS / Shape::SIZE) {
            const int across = k + threadIdx.x / Shape::SIZE;
            const int r = BY_ROWS ? across : along, c = BY_ROWS ? along : across;
            f(tile.x[r + c * tile.CS], home(r, c), home.holds(r, c) && (r >= c || !is_diagonal));
        }
    };
    if (slice > 0) {
        await_more(slice - 1, [&] { return acquire(turn); });
        for_each_element([](W &x, auto &y, bool exists) { x = x + (exists ? widen(y) : W{}); });
    }
    if (slice + 1 < slices)
        for_each_element([](W x, auto &y, bool exists) {
            if (exists)
                y = narrow<typename Shape::T>(x);
        });
    announce(turn, slice + 1);
}

/* Factors the shared tile and stores it. Warp w owns block row w. For each earlier panel p it
   updates its block while warp p factors, solves it once that block row is FACTORED, and takes it
   off its own diagonal block. Warp p + 1 then says that its block row is SOLVED this far, which the
   next updates need. The warp on the critical path thus never waits for a slower one. */
template <class Shape, bool BY_ROWS>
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
        await(FACTORED, panels - p);
        solve_block<CS, CS>(block, tile.block(p, p), tile.reciprocals + p * PANEL);
        if (w == p + 1) {
            signal(SOLVED, panels - w);
        } else {
            store_block<CS, BY_ROWS>(result, w * PANEL, p * PANEL, block);
            await(SOLVED, panels - p - 1);
        }
        update_block<Shape, CS, CS>(diagonal, block, block, PANEL);
    }

    const int order = min(PANEL, result.m - w * PANEL);
    const double pivot =
        factor_block<CS>(diagonal, tile.reciprocals + w * PANEL, order, tile.elimination);
    const unsigned bad = __ballot_sync(~0U, lane() < order && !(pivot > 0.0));
    if (bad != 0 && lane() == 0 && failure != nullptr)
        record(failure, FLAG_ERROR_NOT_POSITIVE_DEFINITE, first_column + w * PANEL + __ffs(bad));
    __syncwarp();
    signal(FACTORED, panels - w);

    if (lane() < PANEL)
        diagonal[lane() + lane() * CS] = make<W>(sqrt(pivot));
    __syncwarp();
    if (w > 0)
        store_block<CS, BY_ROWS>(result, w * PANEL, (w - 1) * PANEL, tile.block(w, w - 1));
    store_block<CS, BY_ROWS, true>(result, w * PANEL, w * PANEL, diagonal);
    announce_bit(finished, w);
}

/* Tiles of the last `sliced` columns have two slices or more. */
template <class Shape, bool BY_ROWS>
__global__ void __launch_bounds__(TILE_THREADS, 1)
    chol_kernel(const flag_view a, int reach, int sliced, FLAG_Dim first_column, int *counters,
                flag_failure *failure)
{
    if constexpr (is_compiled<Shape>) {
        const int tiles = pieces(a.m, Shape::SIZE), columns = pieces(a.n, Shape::SIZE);
        int *progress = counters + 1, *factored = progress + tiles, *turns = factored + tiles;
        if (tiles == 1 && threadIdx.x == 0) /* a lone block has a plain launch */
            *counters = 0;

        const auto slices_in = [=](int j) {
            return tiles - j > sliced ? 1 : min(2 * sliced / (tiles - j), MOST_SLICES);
        };
        const auto tickets_in = [=](int j) { return min(reach + 1, tiles - j) * slices_in(j); };
        int j = 0, first_ticket = 0; /* of column j */
        for (;;) {
            const int ticket = next_ticket(counters);
            for (; j < columns && ticket >= first_ticket + tickets_in(j); j++)
                first_ticket += tickets_in(j);
            if (j == columns)
                return;
            const int slices = slices_in(j), slice = (ticket - first_ticket) % slices;
            const int i = j + (ticket - first_ticket) / slices;

            const int first = max(i - reach, 0) * Shape::SIZE;
            const int depth = max(first, j * Shape::SIZE - (i == j ? Shape::SIZE : 0));
            const auto start_of = [=](int s) {
                return first + (depth - first) / Shape::SIZE * s / slices * Shape::SIZE;
            };
            gather_tile<Shape, BY_ROWS>(
                a, i, j, start_of(slice), start_of(slice + 1), slice == 0, [=] {
                    return i == j ? acquire(progress + i)
                                  : min(acquire(progress + i), acquire(progress + j));
                });
            if (slices > 1)
                join_slices<Shape, BY_ROWS>(tile_of<Shape>(a, i, j), i == j, slice, slices,
                                            turns + (tiles - 1 - j) * sliced + i - j);
            if (slice + 1 < slices)
                continue;
            if (i == j) {
                finish_gathering<Shape, BY_ROWS>(a, j, depth, progress + j);
                factor_tile<Shape, BY_ROWS>(tile_of<Shape>(a, j, j), factored + j,
                                            first_column + j * Shape::SIZE, failure);
            } else {
                solve_tile<Shape, BY_ROWS>(a, i, j, progress + i,
                                           [=] { return __ffs(~acquire(factored + j)) - 1; });
            }
        }
    }
}

/* The diagonals of tiles below the main one. */
template <class Shape>
FLAG_Dim reach_of(const flag_op &op)
{
    return pieces(op.banded ? op.kl : op.c.m, Shape::SIZE);
}

/* A lone small tile starts sooner beside other work. Several make for a shorter chain, which
   decides up to a moderate order, but they are too many blocks for the lane of look-ahead. */
bool prefers_small_tiles(const flag_device *device, const flag_op &op)
{
    constexpr FLAG_Dim MODERATE_ORDER = 2560;
    const bool is_real = !flag_type_is_complex(op.c.type);
    const bool is_alone = device->parent == nullptr && device->kernels == FLAG_KERNELS_AUTO;
    return op.c.m <= (is_real && is_alone ? MODERATE_ORDER : LARGE_TILE / (is_real ? 2 : 4));
}

/* As many columns as have a tile for each block, if that is under half of a dense triangle's. */
int sliced_columns(const flag_op &op, FLAG_Dim tiles, int blocks)
{
    const int last = int(sqrt(2.0 * blocks));
    return !op.banded && op.c.m == op.c.n && tiles > 2 * last ? last : 0;
}

template <class Shape, bool BY_ROWS>
FLAG_Error launch(flag_device *device, const flag_op &op)
{
    const flag_gpu *gpu = flag_gpu_of(device);
    const FLAG_Dim tiles = pieces(op.c.m, Shape::SIZE);
    const int sliced = sliced_columns(op, tiles, gpu->has.multiprocessors);
    const Grid grid = {flag_min(tiles * (tiles + 1) / 2, gpu->has.multiprocessors), TILE_THREADS,
                       sizeof(SolveMemory<Shape, BY_ROWS>),
                       tiles > 1 ? (1 + 2 * tiles + sliced * sliced) * sizeof(int) : 0};
    return launch_grid(device, chol_kernel<Shape, BY_ROWS>, grid, op.c, int(reach_of<Shape>(op)),
                       sliced, op.first_column, static_cast<int *>(gpu->workspace),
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
    return with_tile(device, op->c.type, factor, prefers_small_tiles(device, *op));
}
