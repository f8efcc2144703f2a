/* GEMM and SYRK in single precision by tile/split.cuh. A first kernel splits the factors into
   scratch memory. In the second, a block computes a few tiles of c, and blends them in from its
   registers. A tile with a sum that is not finite is done again in double precision, which covers
   large numbers, infinities and NaN alike. */
#include "product_split.h"

#include "backend/chunks.h"
#include "cuda/tile/result.cuh"
#include "cuda/tile/split.cuh"

namespace flag
{
namespace
{

/* The depth of all tiles of a block together. It then ends soon enough for a panel that waits. */
constexpr int MOST_DEPTH = 1024;

/* The parts take a share of the operands' size, within bounds. */
constexpr int SCRATCH_SHARE = 8, LEAST_SCRATCH_BYTES = 64 << 20, MOST_SCRATCH_BYTES = 128 << 20;

/* A tile of one member's result */
struct Task {
    int member;
    Place at;
};

/* The slabs of a, tile row after tile row, and from tile row `first_of_b` on those of b. Each
   member has so many `rows` of them, and so many `tiles` in its result. */
struct Operands {
    SplitSlab *data;
    int slabs, first_of_b, rows, tiles;

    FLAG_DEVICE SplitSlab *row(int member, int i) const
    {
        return data + (member * rows + i) * slabs;
    }

    FLAG_DEVICE SplitFactors of(Task task) const
    {
        return {row(task.member, task.at.i), row(task.member, first_of_b + task.at.j)};
    }
};

/* A block to a slab, and a thread to a row of a chunk. */
template <class Shape>
__global__ void split_kernel(const flag_view a, const flag_view b, const Operands to)
{
    const bool is_of_b = to.first_of_b > 0 && int(blockIdx.y) >= to.first_of_b;
    const flag_view v = flag_member(is_of_b ? b : a, blockIdx.z);
    const int t = threadIdx.x, i = blockIdx.y - (is_of_b ? to.first_of_b : 0);
    to.row(blockIdx.z, blockIdx.y)[blockIdx.x].fill<typename Shape::T>(
        runs_along_rows(v) ? t % CHUNKS : t / LARGE_TILE,
        runs_along_rows(v) ? t / CHUNKS : t % LARGE_TILE, v, i * Shape::SIZE,
        blockIdx.x * SPLIT_DEPTH);
}

/* Calls f(n, product, r, s) for this thread's elements of a tile, which lie r rows and s columns
   from its first. */
template <class T, class F>
FLAG_DEVICE void for_each_product(const GroupSums &sums, const flag_op &op, F f)
{
#pragma unroll
    for (int n = 0; n < sums.COUNT / (PARTS<T> * PARTS<T>); n++) {
        if constexpr (is_complex<T>) {
            const float *sum = sums.at + n / 2 * 8 + n % 2;
            f(n,
              T{sum[0] - negated(sum[6], op.a.conj != op.b.conj),
                negated(sum[2], op.a.conj) + negated(sum[4], op.b.conj)},
              0, n / 2 * MMA_N + n % 2);
        } else {
            f(n, sums.at[n], n / 2 % 2 * 8, n / 4 * MMA_N + n % 2);
        }
    }
}

/* c := alpha sums + beta c. No sum of this thread is smaller than `least`. */
template <class Shape>
FLAG_DEVICE void blend_in_single(const GroupSums &sums, float least, const flag_op &op, Place at)
{
    using T = typename Shape::T;
    const int top = warp() * (Shape::SIZE / TILE_WARPS) + sum_row(0), left = sum_column(0);
    const Window<T> tile = tile_of<Shape>(op.c, at.i, at.j), c = tile.from(top, left);
    const T alpha = value_of<T>(op.alpha), beta = value_of<T>(op.beta);
    const bool on_diagonal = op.region == REGION_LOWER && at.i == at.j;
    if constexpr (!is_complex<T>) {
        /* The L2 cache adds by itself, so the block need not wait for c. It flushes subnormal
           numbers to zero, which makes no difference beside a term of this size. */
        constexpr float LEAST_ADDED = 0x1p-100F;
        if (fabs(alpha) == 1 && beta == 1 && least >= LEAST_ADDED && !on_diagonal &&
            tile.holds(Shape::SIZE - 1, Shape::SIZE - 1))
            return for_each_product<T>(sums, op, [&](int, T product, int r, int s) {
                atomicAdd(&c(r, s), alpha * product);
            });
    }

    const int below = on_diagonal ? top - left : Shape::SIZE;
    const auto is_written = [&](int r, int s) { return c.holds(r, s) && below + r >= s; };
    T old[GroupSums::COUNT] = {};
    if (!is_zero(beta))
        for_each_product<T>(sums, op, [&](int n, T, int r, int s) {
            if (is_written(r, s))
                old[n] = c(r, s);
        });
    for_each_product<T>(sums, op, [&](int n, T product, int r, int s) {
        if (is_written(r, s))
            c(r, s) = blend(alpha, product, beta, old[n], op.hermitian && below + r == s);
    });
}

template <class Shape>
FLAG_PHASE void redo_in_double(const flag_op &batch, Task task)
{
    const flag_op op = flag_member_op(&batch, task.member);
    const Place at = task.at;
    Sums<Shape> sums = {};
    shared_as<Pipeline<Shape, false>>().multiply(sums, strip_of<Shape>(op.a, at.i, 0, op.a.n),
                                                 strip_of<Shape>(op.b, at.j, 0, op.a.n),
                                                 op.a.conj != op.b.conj, [] {});
    sums.for_each([&](typename Shape::W &sum, int, int) { sum = conj_if(op.a.conj, sum); });
    blend_tile(sums, op, at);
}

/* The first `long_blocks` take `run` tiles each, and the others one, so that all end together. */
template <class Shape>
__global__ void __launch_bounds__(TILE_THREADS, 1)
    split_product_kernel(const __grid_constant__ flag_op op, const Operands from, int long_blocks,
                         int run)
{
    if constexpr (HAS_WARP_GROUPS && Shape::LARGE) {
        const int first = blockIdx.x + min(int(blockIdx.x), long_blocks) * (run - 1);
        const int count = int(blockIdx.x) < long_blocks ? run : 1;
        const auto task_of = [&](int number) {
            return Task{number / from.tiles, place_of<Shape>(op, number % from.tiles)};
        };
        Task task = task_of(first);
        SplitPipeline pipeline(from.of(task), from.slabs);
        unsigned failed = 0;
#pragma unroll 1
        for (int n = 0; n < count; n++) {
            if (!flag_scalar_is(op.beta, 0.0))
                prefetch(tile_of<Shape>(flag_member(op.c, task.member), task.at.i, task.at.j));
            const Task next = n + 1 < count ? task_of(first + n + 1) : task;
            GroupSums sums;
            pipeline.multiply(sums, from.of(task), n + 1 < count ? from.of(next) : SplitFactors{});

            float total = 0.0F, least = INFINITY; /* the scale keeps the first from overflowing */
#pragma unroll
            for (const float sum : sums.at) {
                total += sum;
                least = fmin(least, fabs(sum));
            }
            if (__syncthreads_or(!isfinite(total)))
                failed |= 1 << n;
            else
                blend_in_single<Shape>(sums, least, flag_member_op(&op, task.member), task.at);
            task = next;
        }
        for (; failed != 0; failed &= failed - 1)
            redo_in_double<Shape>(op, task_of(first + __ffs(failed) - 1));
    }
}

template <class Shape>
FLAG_Error launch(flag_device *device, const flag_op &op)
{
    using Stages = SplitPipeline::Stages;
    static_assert(sizeof(Stages) >= sizeof(Pipeline<Shape, false>));
    const int first_of_b = op.region == REGION_LOWER ? 0 : pieces(op.c.m, Shape::SIZE);
    const int rows = first_of_b + pieces(op.c.n, Shape::SIZE), slabs = pieces(op.a.n, SPLIT_DEPTH);
    const int members = flag_member_count(op.c);
    void *data =
        flag_gpu_allocate(device, MEMORY_SCRATCH, sizeof(SplitSlab) * rows * slabs * members);
    if (data == nullptr)
        return FLAG_ERROR_MEMORY;
    const Operands operands = {static_cast<SplitSlab *>(data), slabs, first_of_b, rows,
                               tiles_of<Shape>(op)};
    FLAG_Error error = launch_kernel(device, split_kernel<Shape>, dim3(slabs, rows, members),
                                     LARGE_TILE * CHUNKS, op.a, op.b, operands);

    const int tiles = operands.tiles * members, wave = flag_gpu_of(device)->has.multiprocessors;
    const int run = slabs < SplitPipeline::AHEAD ? 1 : MOST_DEPTH / SPLIT_DEPTH / slabs;
    const int long_blocks = tiles / (run * wave) * wave;
    if (error == FLAG_SUCCESS)
        error = launch_grid(device, split_product_kernel<Shape>,
                            {tiles - long_blocks * (run - 1), TILE_THREADS, sizeof(Stages), 0}, op,
                            operands, long_blocks, run);
    flag_gpu_release(device, MEMORY_SCRATCH, data);
    return error;
}

/* The size of the fewest equal pieces of at most `most`, in whole units */
FLAG_Dim even_piece(FLAG_Dim size, FLAG_Dim most, FLAG_Dim unit)
{
    return pieces(size, pieces(size, most / unit * unit) * unit) * unit;
}

FLAG_Dim scratch_for(const flag_op &op)
{
    const FLAG_Dim operands = flag_dense_bytes(op.a) + flag_dense_bytes(op.c) +
                              (op.kind == OP_GEMM ? flag_dense_bytes(op.b) : 0);
    return flag_max(LEAST_SCRATCH_BYTES, flag_min(operands / SCRATCH_SHARE, MOST_SCRATCH_BYTES));
}

/* In pieces of m x n x depth, for which the scratch memory holds enough `rows` of a and b. */
template <class Shape>
FLAG_Error run(flag_device *device, const flag_op *given)
{
    const flag_op &op = *given;
    constexpr int SIZE = Shape::SIZE;
    const bool is_lower = op.region == REGION_LOWER;
    const FLAG_Dim depth = even_piece(op.a.n, MOST_DEPTH, SPLIT_DEPTH);
    const FLAG_Dim rows = scratch_for(op) / (depth / SPLIT_DEPTH * sizeof(SplitSlab)) * SIZE;
    const FLAG_Dim spare = rows - (is_lower ? 0 : pieces(op.c.m, SIZE) * SIZE);
    const FLAG_Dim n = even_piece(op.c.n, op.c.n <= spare ? spare : rows / 2, SIZE);
    const FLAG_Dim m = is_lower ? n : even_piece(op.c.m, rows - n, SIZE);

    FLAG_Error error = FLAG_SUCCESS;
    for (FLAG_Dim k = 0; k < op.a.n; k += depth)
        for (FLAG_Dim j = 0; j < op.c.n; j += n)
            for (FLAG_Dim i = is_lower ? j : 0; i < op.c.m && error == FLAG_SUCCESS; i += m) {
                flag_op part = op;
                part.c = flag_block(op.c, i, j, flag_min(m, op.c.m - i), flag_min(n, op.c.n - j));
                part.a = flag_block(op.a, i, k, part.c.m, flag_min(depth, op.a.n - k));
                part.b = flag_block(op.b, j, k, part.c.n, part.a.n);
                part.beta = k == 0 ? op.beta : flag_value(1.0);
                part.region = i == j ? op.region : REGION_ALL;
                error = launch<Shape>(device, part);
            }
    return error;
}

/* A batch goes in chunks, whose members fit into the scratch memory together. */
template <class Shape>
FLAG_Error run_in_chunks(flag_device *device, const flag_op &op)
{
    const FLAG_Dim rows =
        pieces(op.c.m, Shape::SIZE) + (op.region == REGION_LOWER ? 0 : pieces(op.c.n, Shape::SIZE));
    const FLAG_Dim slabs = even_piece(op.a.n, MOST_DEPTH, SPLIT_DEPTH) / SPLIT_DEPTH;
    return flag_in_chunks(device, &op, rows * slabs * sizeof(SplitSlab), run<Shape>);
}

} // namespace
} // namespace flag

/* Without warp groups the kernel is empty, and has no ring. */
bool flag_gpu_has_split_product(const flag_device *device, FLAG_Datatype type)
{
    using namespace flag;
    const auto kernel = split_product_kernel<Tile<float, true>>;
    cudaFuncAttributes code = {};
    return flag_type_real(type) == FLAG_FLOAT && flag_gpu_runs_as_hopper(device) &&
           cudaFuncGetAttributes(&code, kernel) == cudaSuccess && code.sharedSizeBytes > 0;
}

/* The threads of a warp reach c best along its columns. */
FLAG_Error flag_gpu_split_product(flag_device *device, const flag_op *given)
{
    using namespace flag;
    flag_op op = as_tiled(*given);
    if (op.region == REGION_ALL && runs_along_rows(op.c))
        op = turned_over(op);
    return op.c.type == FLAG_FLOAT ? run_in_chunks<Tile<float, true>>(device, op)
                                   : run_in_chunks<Tile<Complex<float>, true>>(device, op);
}
