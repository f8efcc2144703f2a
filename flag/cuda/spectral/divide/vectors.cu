/* The vectors of all merges of a level. The old ones are two diagonal blocks, so each half of the
   rows, on each side, is a job of its own: its block times its rows of the mixer. One launch packs
   both factors for as many jobs as the room holds, and a second multiplies them by tiles. Only the
   device knows how many columns live, so each tile finds out for itself what is left to do. */
#include "cuda/tile/order.cuh"
#include "cuda/tile/product.cuh"
#include "tree.cuh"

namespace flag::divide
{
namespace
{

/* Jobs share launches as far as they fit in this. */
constexpr size_t ROOM_BYTES = 160 << 20;

/* The depth of a product is padded with zeros to a multiple of this. */
constexpr int SLAB = 16;

/* The jobs of one launch. Each has a block and a mixer of twice that width, with `ld` rows. */
struct Jobs {
    FLAG_Dim first, count;
    int ld;
    void *room;

    __host__ __device__ FLAG_Dim elements() const
    {
        return FLAG_Dim(3) * ld * ld;
    }
};

/* The first launch's, without their room. */
Jobs jobs_of(const Level &level)
{
    Jobs jobs = {0, 0, int(pieces(level.largest_part(), 2 * SLAB) * SLAB), nullptr};
    const FLAG_Dim all = level.parts() * level.sides * 2;
    const FLAG_Dim fitting = ROOM_BYTES / (jobs.elements() * flag_type_size(level.d.type));
    jobs.count = pieces(all, pieces(all, flag_max(fitting, 1)));
    return jobs;
}

template <class T>
struct Job {
    Side side;
    Part part;
    Merge merge;
    Half half;
    int depth;
    T *block, *mixer;
    Window<T> rows; /* the half's, with all columns of the member */

    FLAG_DEVICE Job(const Level &level, const Jobs &jobs, unsigned k)
    {
        const FLAG_Dim number = jobs.first + k, merge_number = number >> level.sides;
        side = Side(number >> 1 & (level.sides - 1));
        part = level.part(merge_number);
        merge = level.merge(merge_number);
        half = merge.half(number & 1);
        depth = (half.live + SLAB - 1) & -SLAB;
        block = static_cast<T *>(jobs.room) + k * jobs.elements();
        mixer = block + FLAG_Dim(jobs.ld) * jobs.ld;
        const flag_view &v = level.vectors[side];
        rows = {static_cast<T *>(v.data) + part.member * v.ms + (part.first + half.first) * v.rs,
                v.rs, v.cs, half.size, level.n};
    }
};

/* Some lanes write a column of the mixer, and copy the block's column for the slot of that number.
 */
template <class T, bool SQUARED>
__global__ void __launch_bounds__(COLUMN_THREADS, COLUMN_BLOCKS)
    pack_kernel(const __grid_constant__ Level level, const Jobs jobs, const Deal deal)
{
    const Job<T> job(level, jobs, deal.item());
    const Lanes lanes = deal.lanes;
    const int c = deal.column();

    if (c < max(job.half.size, job.depth)) {
        const bool exists = c < job.half.size;
        const int j = job.part.first + job.merge.source_in(job.half, exists ? c : 0);
        T *to = job.block + FLAG_Dim(c) * jobs.ld;
        lanes.share<8>(
            job.half.size, [&](int i) { return job.rows(i, j); },
            [&](int i, T x) { to[i] = exists ? x : T(0); });
    }

    const Mixer<SQUARED> mixer(lanes, job.merge, c, job.side);
    if (c < job.merge.live) {
        T *to = job.mixer + FLAG_Dim(c) * jobs.ld;
        mixer.for_each(lanes, job.half, [&](int slot, double x) { to[slot] = T(x); });
        for (int slot = job.half.live + lanes.rank(); slot < job.depth; slot += lanes.count)
            to[slot] = 0;
    }
}

/* The tile product in single precision, for cards whose double precision is slow. Each thread has
   4 x 4 sums, and slabs pass through shared memory between two barriers. */
struct SingleProduct {
    using T = float;
    static constexpr int SIZE = 64, APART = 16, EACH = SIZE / APART;
    static constexpr bool LARGE = false;
    static_assert(APART * APART == TILE_THREADS && APART == SLAB);

    float left[SLAB][SIZE], right[SLAB][SIZE + 1];

    template <class F>
    FLAG_DEVICE void multiply(const Window<T> &a, const Window<T> &b, F store)
    {
        const int x = threadIdx.x % APART, y = threadIdx.x / APART;
        float sums[EACH][EACH] = {};
        for (int first = 0; first < a.n; first += SLAB) {
#pragma unroll
            for (int i = 0; i < SIZE; i += APART) {
                left[y][x + i] = a(x + i, first + y);
                right[x][y + i] = b(y + i, first + x);
            }
            __syncthreads();
#pragma unroll
            for (int k = 0; k < SLAB; k++)
#pragma unroll
                for (int e = 0; e < EACH * EACH; e++)
                    sums[e % EACH][e / EACH] +=
                        left[k][x + e % EACH * APART] * right[k][y + e / EACH * APART];
            __syncthreads();
        }
#pragma unroll
        for (int e = 0; e < EACH * EACH; e++)
            store(x + e % EACH * APART, y + e / EACH * APART, sums[e % EACH][e / EACH]);
    }
};

/* The same on the tensor cores: store(i, j, x) gets each element of a b^T. */
template <class Shape>
struct TensorProduct : Shape {
    using T = typename Shape::T;
    static_assert(Shape::SLAB == divide::SLAB);

    Pipeline<Shape, false, true> pipeline;

    template <class F>
    FLAG_DEVICE void multiply(const Window<T> &a, const Window<T> &b, F store)
    {
        Sums<Shape> sums = {};
        if (a.n > 0)
            pipeline.multiply(sums, a, b, false, [] {});
        sums.for_each(
            [&](double sum, int i, int j) { store(sums.top() + i, sums.left() + j, T(sum)); });
    }
};

/* The small tile with Hopper's instruction. Two share a multiprocessor, so one multiplies while the
   other stores. */
template <class T>
struct HopperTile : Tile<T, false> {
    static constexpr bool LARGE = true;
    static constexpr int STAGES = 4;
};

/* A block computes the live columns of a tile, and copies its dead ones, each to its place. The
   factors count as whole tiles: what lies beyond them only reaches sums that are not stored. */
template <class Product>
__global__ void __launch_bounds__(TILE_THREADS, 2)
    product_kernel(const __grid_constant__ Level level, const Jobs jobs, const int tile_rows,
                   const int tile_columns)
{
    if constexpr (is_compiled<Product>) {
        using T = typename Product::T;
        constexpr int SIZE = Product::SIZE;
        const unsigned tiles = tile_rows * tile_columns;
        const Job<T> job(level, jobs, blockIdx.x / tiles);
        const Merge &merge = job.merge;
        const Place place = place_in_rectangle(blockIdx.x % tiles, tile_rows, tile_columns);
        const int top = place.i * SIZE, left = place.j * SIZE;
        if (top >= job.half.size)
            return;
        const auto result = [&](int i, int c) -> T & {
            return job.rows(i, level.column_at(job.part, __ldg(merge.place + c)));
        };

        const int i = top + threadIdx.x % SIZE;
        if (i < job.half.size)
            for_each_ahead<8>(
                max(left, merge.live) + threadIdx.x / SIZE, min(left + SIZE, merge.size),
                TILE_THREADS / SIZE,
                [&](int c) {
                    const int slot = merge.dead_slot(job.half, c);
                    return slot < job.half.size ? job.block[i + FLAG_Dim(slot) * jobs.ld] : T(0);
                },
                [&](int c, T x) { result(i, c) = x; });

        if (left < merge.live)
            shared_as<Product>().multiply(
                {job.block + top, 1, jobs.ld, SIZE, job.depth},
                {job.mixer + FLAG_Dim(left) * jobs.ld, jobs.ld, 1, SIZE, job.depth},
                [&](int i, int j, T x) {
                    if (top + i < job.half.size && left + j < merge.live)
                        result(top + i, left + j) = x;
                });
    }
}

template <class Product>
FLAG_Error multiply(flag_device *device, const Level &level, const Jobs &jobs)
{
    const int tile_rows = pieces(jobs.ld, Product::SIZE);
    const int tile_columns = pieces(level.largest_part(), Product::SIZE);
    const Grid grid = {jobs.count * tile_rows * tile_columns, TILE_THREADS, sizeof(Product), 0};
    return launch_grid(device, product_kernel<Product>, grid, level, jobs, tile_rows, tile_columns);
}

template <class T>
FLAG_Error run(flag_device *device, const Level &level, const Jobs &jobs)
{
    const Deal deal(level.lanes(8), 2 * jobs.ld);
    const FLAG_Error error = with_poles(level, [&](auto squared) {
        return launch_kernel(device, pack_kernel<T, squared.value>, jobs.count * deal.blocks,
                             COLUMN_THREADS, level, jobs, deal);
    });
    if (error != FLAG_SUCCESS)
        return error;
    if (flag_gpu_avoids_double(device, level.d.type))
        return multiply<SingleProduct>(device, level, jobs);

    if (flag_gpu_runs_as_hopper(device))
        return multiply<TensorProduct<HopperTile<T>>>(device, level, jobs);
    return multiply<TensorProduct<Tile<T, false>>>(device, level, jobs);
}

} // namespace

size_t room_for_vectors(const Level &level)
{
    const Jobs jobs = jobs_of(level);
    return (jobs.count * jobs.elements() + FLAG_Dim(LARGE_TILE) * jobs.ld) *
           flag_type_size(level.d.type);
}

FLAG_Error merge_vectors(flag_device *device, const Level &level, void *room)
{
    const FLAG_Dim all = level.parts() * level.sides * 2;
    Jobs jobs = jobs_of(level);
    jobs.room = room;
    FLAG_Error error = FLAG_SUCCESS;
    for (; jobs.first < all && error == FLAG_SUCCESS; jobs.first += jobs.count) {
        jobs.count = flag_min(jobs.count, all - jobs.first);
        error = level.d.type == FLAG_FLOAT ? run<float>(device, level, jobs)
                                           : run<double>(device, level, jobs);
    }
    return error;
}

} // namespace flag::divide
