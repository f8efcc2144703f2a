/* The QR panel that also gives V and U, in one cooperative launch on Hopper. The blocks take chunks
   of rows in turn. They add up their Gram matrices between two barriers of the grid, find the
   factors of gram.cuh, and multiply their chunks by those. If the guard refuses, nothing has been
   written, and the first blocks take Householder's steps. */
#include "cuda/panel/gram.cuh"
#include "cuda/panel/householder.cuh"
#include "cuda/tile/chain.cuh"
#include "cuda/tile/stream.cuh"

namespace flag
{
namespace
{

constexpr int CHUNK_ROWS = 64;
static_assert(SIDE == SLAB_DEPTH && TILE_THREADS == EXPANDED_ROWS_PER_BLOCK);

/* A warp adds up this many elements of the Gram matrices. So many blocks have a warp for each. */
constexpr int SUMMED = 4, FEWEST_BLOCKS = SIDE * SIDE / SUMMED / TILE_WARPS;

template <class T>
struct Expansion {
    Squares<T> squares;
    AnySlab<T, CHUNK_ROWS> chunk;
};

/* One thread's part in the products with a tall matrix. */
template <class T>
class Chunks
{
    using W = Wide<T>;

    const flag_op &op;
    const Lines &source;
    Products<W> *const products;
    Squares<T> &squares = shared_as<Expansion<T>>().squares;
    AnySlab<T, CHUNK_ROWS> &chunk = shared_as<Expansion<T>>().chunk;
    const int stride = gridDim.x * CHUNK_ROWS;
    int top = blockIdx.x * CHUNK_ROWS; /* of the chunk in shared memory, if the block has any */

    FLAG_DEVICE void fetch()
    {
        __syncthreads();
        chunk.fetch(source, top, 0);
        commit_copies();
        await_copies<0>();
    }

    /* The sums are the transpose of the Gram matrix. Two chains of them hide the latency. */
    FLAG_DEVICE void sum_own_gram()
    {
        W sums[2][4] = {};
        for (;; top += stride) {
            fetch();
            const auto left = chunk.transposed_reader(source.are_rows, step_top());
            const auto right = chunk.transposed_reader(source.are_rows, step_left());
#pragma unroll
            for (int k = 0; k < CHUNK_ROWS; k += MMA_K) {
                const W x[4] = {left(0, k), left(8, k), left(0, k + 4), left(8, k + 4)};
                const W y[2] = {conj_if(true, right(0, k)), conj_if(true, right(0, k + 4))};
                mma<IS_HOPPER>(sums[k / MMA_K % 2], x, y);
            }
            if (top + stride >= op.c.m)
                break;
        }
#pragma unroll
        for (int e = 0; e < 4; e++)
            products[1 + blockIdx.x][(step_left() + sum_column(e)) * SIDE + step_top() +
                                     sum_row(e)] = sums[0][e] + sums[1][e];
    }

    FLAG_DEVICE void add_grams() const
    {
        constexpr int GROUPS = WARP / SUMMED, BATCH = PANEL_MOST_BLOCKS / GROUPS;
        const int count = min(int(gridDim.x), int(pieces(op.c.m, CHUNK_ROWS))) - lane() / SUMMED;
#pragma unroll 1
        for (int task = blockIdx.x * TILE_WARPS + warp(); task < SIDE * SIDE / SUMMED;
             task += gridDim.x * TILE_WARPS) {
            const int e = task * SUMMED + lane() % SUMMED;
            W held[BATCH];
#pragma unroll
            for (int k = 0; k < BATCH; k++)
                held[k] = k * GROUPS < count ? products[1 + lane() / SUMMED + k * GROUPS][e] : W{};
            W sum = {};
#pragma unroll
            for (int k = 0; k < BATCH; k += 4)
                sum = sum + ((held[k] + held[k + 1]) + (held[k + 2] + held[k + 3]));
#pragma unroll
            for (int distance = SUMMED; distance < WARP; distance *= 2)
                sum = sum + from_lane(sum, lane() ^ distance);
            if (lane() < SUMMED)
                products[0][e] = sum;
        }
    }

    /* Stores a warp's rows from number `row` of the panel on, in the columns of `to` from `left`
       on. The upper triangle is left out unless `with_r`. */
    FLAG_DEVICE void store_rows(const W (&sums)[SIDE / MMA_N][4], int row, const flag_view &to,
                                int left, bool with_r) const
    {
        const int i = row + sum_row(0), rows = int(op.c.m) - i, width = int(op.c.n) - sum_column(0);
        T *at = &element<T>(to, i, left + sum_column(0));
        const FLAG_Dim down = 8 * to.rs;
        int columns[2]; /* that this thread's two rows have */
#pragma unroll
        for (int r = 0; r < 2; r++)
            columns[r] = 8 * r >= rows ? 0 : with_r ? width : min(width, i + 8 * r - sum_column(0));
#pragma unroll
        for (int n = 0; n < SIDE / MMA_N; n++, at += MMA_N * to.cs)
#pragma unroll
            for (int e = 0; e < 4; e++)
                if (n * MMA_N + e % 2 < columns[e / 2])
                    at[e / 2 * down + e % 2 * to.cs] = narrow<T>(sums[n][e]);
    }

    /* Half of the warps give V, and the others U, for 16 rows each. */
    FLAG_DEVICE void multiply(bool gives_u, bool unfinished) const
    {
        const int row = warp() % (TILE_WARPS / 2) * MMA_M;
        const auto left = chunk.reader(source.are_rows, row, 0);
        W sums[SIDE / MMA_N][4] = {};
#pragma unroll
        for (int k = 0; k < SIDE; k += MMA_K) {
            W x[4] = {left(0, k), left(8, k), left(0, k + 4), left(8, k + 4)};
            if (unfinished && top + row < k + MMA_K) {
#pragma unroll
                for (int e = 0; e < 4; e++) {
                    const int i = row + sum_row(e % 2 * 2), j = k + e / 2 * 4 + lane() % 4;
                    x[e] = i <= j && j < op.c.n ? x[e] - squares.r(i, j) : x[e];
                }
            }
#pragma unroll
            for (int n = k; n < SIDE; n += MMA_N) {
                W y[2];
                load_right<SQUARE_PITCH, 1>(y, &squares.factors[gives_u][n][k], false);
                mma<IS_HOPPER>(sums[n / MMA_N], x, y);
            }
        }
        store_rows(sums, top + row, op.b, gives_u ? op.c.n : 0, gives_u);
        if (!gives_u)
            store_rows(sums, top + row, op.c, 0, false);
    }

public:
    FLAG_DEVICE Chunks(const flag_op &op, const Lines &source, Products<W> *products)
        : op(op), source(source), products(products)
    {
    }

    /* The Gram matrix, by rows. */
    FLAG_DEVICE const W *gram()
    {
        if (top < op.c.m)
            sum_own_gram();
        GridExchange::sync();
        add_grams();
        await_own_copies();
        GridExchange::sync();
        return products[0];
    }

    /* U := the source times the second factor. If the panel is `unfinished`, the source is first
       less [R; 0], the first factor gives V, and both go to A. The last chunk is still at hand. */
    FLAG_DEVICE void write(bool unfinished)
    {
        const bool gives_u = warp() >= TILE_WARPS / 2;
        __syncthreads();
        for (; top < op.c.m; fetch()) {
            if (unfinished || gives_u)
                multiply(gives_u, unfinished);
            if ((top -= stride) < 0)
                break;
        }
    }
};

/* R, tau and the top of V. */
template <class T>
FLAG_DEVICE void write_triangle(const flag_op &op)
{
    const Squares<T> &squares = shared_as<Squares<T>>();
    for (int i = lane(), j = warp(); j < op.c.n; j += TILE_WARPS) {
        if (i <= j) {
            store<T>(op.c, i, j, squares.r(i, j));
            element<T>(op.b, i, j) = make<T>(i == j);
        }
        if (i == j)
            store<T>(op.a, j, 0, squares.taus[j]);
    }
}

/* Returns whether the guard has let it write. */
template <class T>
FLAG_DEVICE bool factor_by_gram(const flag_op &op, const Lines &a, Products<Wide<T>> *products)
{
    const int width = op.c.n;
#pragma unroll
    for (int n = 0; n < SIDE; n += TILE_WARPS)
        copy_async<sizeof(T)>(&shared_as<Squares<T>>().top[n + warp()][lane()],
                              &element<T>(op.c, lane(), n + warp()),
                              max(lane(), n + warp()) < width);
    commit_copies();

    Chunks<T> chunks(op, a, products);
    if (!Elimination<T>(width).run(chunks.gram()))
        return false;
    assemble_factors<T>(width);
    chunks.write(true);
    if (blockIdx.x == 0)
        write_triangle<T>(op);
    return true;
}

template <class T>
FLAG_PHASE void factor_by_steps(const flag_op &op, const Lines &v, char *workspace)
{
    const auto products = products_in<T>(workspace);
    const int first = blockIdx.x * TILE_THREADS + threadIdx.x;
    for (int e = first; e < PRODUCTS_START / sizeof(Message); e += gridDim.x * TILE_THREADS)
        reinterpret_cast<Message *>(workspace)[e] = {};
    GridExchange::sync();
    Factorer<T, GridExchange, TILE_THREADS>(op, workspace).run(products);

    for (int i = blockIdx.x * CHUNK_ROWS + threadIdx.x % CHUNK_ROWS; i < op.c.m;
         i += gridDim.x * CHUNK_ROWS)
#pragma unroll 4
        for (int j = threadIdx.x / CHUNK_ROWS; j < op.c.n; j += TILE_THREADS / CHUNK_ROWS)
            element<T>(op.b, i, j) = i > j ? element<T>(op.c, i, j) : make<T>(i == j);
    Chunks<T> chunks(op, v, products);
    form_triangle<T>(chunks.gram(), op.a);
    chunks.write(false);
}

/* a and v are the lines of A and of V. */
template <class T>
__global__ void __launch_bounds__(TILE_THREADS, 1)
    expanded_panel_kernel(const __grid_constant__ flag_op op, const __grid_constant__ Lines a,
                          const __grid_constant__ Lines v, char *workspace)
{
    if constexpr (IS_HOPPER) {
        if (!factor_by_gram<T>(op, a, products_in<T>(workspace)))
            factor_by_steps<T>(op, v, workspace);
    }
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_expanded_panel(flag_device *device, const flag_op *op)
{
    using namespace flag;
    const flag_gpu *gpu = flag_gpu_of(device);
    const FLAG_Dim wanted = flag_max(pieces(op->c.m, CHUNK_ROWS), FEWEST_BLOCKS);
    const dim3 blocks(flag_min(wanted, flag_min(gpu->has.multiprocessors, PANEL_MOST_BLOCKS)));
    return with_type(op->c.type, [&](auto t) {
        using T = decltype(t);
        constexpr size_t BYTES =
            std::max(sizeof(Expansion<T>), sizeof(Shared<Wide<T>, GridExchange>));
        return launch_link(device, expanded_panel_kernel<T>,
                           {blocks, TILE_THREADS, BYTES, all_at_once()}, *op, Lines(op->c),
                           Lines(flag_block(op->b, 0, 0, op->c.m, op->c.n)),
                           static_cast<char *>(gpu->workspace));
    });
}
