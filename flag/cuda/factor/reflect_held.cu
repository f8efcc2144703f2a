/* OP_REFLECT on columns that stay in registers, as held.cuh says. A first kernel packs each block V
   of 8 reflectors, with its triangular factor T. In the second, the warps of a group take the tiles
   of their columns in turn, and form X^T = C^T conj(V) and C^T := C^T - X^T T^T V^T.

   The blocks pass through a ring in shared memory. One barrier for each orders both that and the
   group's parts of X. */
#include "reflect_held.h"

#include "backend/chunks.h"
#include "backend/compact_wy.h"
#include "backend/reflect.h"
#include "cuda/common/async_copy.cuh"
#include "cuda/tile/held.cuh"

namespace flag
{
namespace
{

constexpr int SIDE = MMA_N, HELD_PAIRS = 8, STAGES = 4;
constexpr int MOST_REAL_ROWS = 768, LEAST_REFLECTORS = 16, LEAST_COLUMNS = 8;

/* Place p of reflector j, where place 2 q + h is row q + 4 h. In this order, lanes meet no bank
   conflict whether they go along p or along j. */
FLAG_DEVICE int index_of(int p, int j)
{
    return (SIDE * j + p) ^ (j / 2 * 4);
}

template <int PARTS>
struct alignas(16) Packed {
    double part[PARTS][SIDE * SIDE];

    /* This lane's elements of a right operand whose depth is along the rows, or the reflectors */
    FLAG_DEVICE double2 &by_rows(int k)
    {
        return reinterpret_cast<double2 &>(part[k][index_of(sum_column(0), lane() / 4)]);
    }
    FLAG_DEVICE double2 by_reflectors(int k) const
    {
        return {part[k][index_of(lane() / 4, sum_column(0))],
                part[k][index_of(lane() / 4, sum_column(1))]};
    }
    FLAG_DEVICE void fetch(const Packed &from)
    {
        for (int k = 0; k < PARTS; k++)
            copy_async<sizeof(double2)>(&part[k][2 * lane()], &from.part[k][2 * lane()], true);
    }
    template <class W>
    FLAG_DEVICE void set(const W (&x)[2])
    {
        for (int k = 0; k < PARTS; k++)
            by_rows(k) = {part_of(x[0], k), part_of(x[1], k)};
    }
};

/* A warp skips its tiles in pairs. So a block has those from a multiple of 2 group on, and then T.
 */
struct Layout {
    int log, pairs, blocks;

    __host__ __device__ int group() const
    {
        return 1 << log;
    }
    __host__ __device__ int tiles() const
    {
        return 2 * pairs << log;
    }
    __host__ __device__ int first_pair(int block) const
    {
        return block >> (log + 1);
    }
    __host__ __device__ int first_tile(int block) const
    {
        return 2 * first_pair(block) << log;
    }
    __host__ __device__ int tiles_before(int block) const
    {
        return block * (tiles() + 1) -
               first_tile(block) * (2 * block - first_tile(block) - 2 * group()) / 2;
    }
};

/* A warp packs a block. Row g of T follows from V^H V by larft's recurrence, in lanes 4g to
   4g + 3. T^H has it in the opposite order. */
template <class T>
__global__ void __launch_bounds__(TILE_THREADS)
    pack_kernel(const flag_view vs, const flag_view taus, bool reversed, const Layout layout,
                Packed<PARTS<T>> *packed)
{
    using W = Wide<T>;
    const FLAG_Dim own = FLAG_Dim(blockIdx.x) * TILE_WARPS + warp(), member = own / layout.blocks;
    if (member >= flag_member_count(vs))
        return;
    const flag_view v = flag_member(vs, member);
    const int block = own % layout.blocks, g = lane() / 4, column = block * SIDE + g;
    const W tau = column < v.n ? load<T>(flag_member(taus, member), column, 0) : W{};
    packed += member * layout.tiles_before(layout.blocks) + layout.tiles_before(block);

    Terms<PARTS<T>> gram;
    constexpr int IN_FLIGHT = 8;
    for (int first = layout.first_tile(block); first < layout.tiles(); first += IN_FLIGHT) {
        W x[IN_FLIGHT][2];
#pragma unroll
        for (int k = 0; k < 2 * IN_FLIGHT; k++) {
            const int i = first * SIDE + 4 * k + lane() % 4;
            const bool is_stored = i > column && i < v.m && column < v.n;
            x[k / 2][k % 2] = is_stored ? load<T>(v, i, column) : make<W>(i == column);
        }
#pragma unroll
        for (int t = 0; t < IN_FLIGHT && first + t < layout.tiles(); t++) {
            packed++->set(x[t]);
            for (int k = 0; k < PARTS<T>; k++)
                multiply<IS_HOPPER>(gram.of[k],
                                    {real(x[t][0]), real(x[t][1]), imag(x[t][0]), imag(x[t][1])},
                                    {part_of(x[t][0], k), part_of(x[t][1], k)});
        }
    }
    gram.join(true);

    W minus_t[2] = {};
#pragma unroll
    for (int s = 0; s < SIDE; s++) {
        const int j = reversed ? s : SIDE - 1 - s;
        W sum = {};
        for (int h = 0; h < 2; h++) {
            const W dot = make<W>(gram.of[0][h], gram.of[0][h + 2]);
            sum = plus_multiple(sum, minus_t[h], from_lane(dot, 4 * j + lane() % 4));
        }
        sum = sum + from_lane(sum, lane() ^ 1);
        sum = sum + from_lane(sum, lane() ^ 2) + make<W>(g == j);
        sum = negated(sum * conj_if(!reversed, from_lane(tau, 4 * j)));
        for (int h = 0; h < 2; h++)
            minus_t[h] = sum_column(h) == j ? sum : minus_t[h];
    }
    packed->set(minus_t);
}

template <int PARTS>
struct Shared {
    double2 shares[2][TILE_WARPS][2][WARP];
    Packed<PARTS>
        ring[1]; /* a stage has the tiles of one warp of a group after the other, then T */
};

template <class T>
__global__ void __launch_bounds__(TILE_THREADS, 1)
    held_kernel(const flag_view cs, const Packed<PARTS<T>> *packed, FLAG_Dim member_tiles,
                bool reversed, const Layout layout, unsigned strips)
{
    constexpr int P = PARTS<T>;
    if constexpr (IS_HOPPER) {
        Shared<P> &shared = shared_as<Shared<P>>();
        const int group = layout.group(), rank = warp() & (group - 1), tiles = layout.tiles();
        const int own_group = warp() >> layout.log, groups = TILE_WARPS >> layout.log;
        packed += blockIdx.x / strips * member_tiles;
        const auto block_at = [&](int step) { return reversed ? layout.blocks - 1 - step : step; };
        const auto stage_of = [&](int step) { return shared.ring + step % STAGES * (tiles + 1); };
        const auto fetch = [&](int step) {
            if (step < layout.blocks) {
                const int block = block_at(step);
                const Packed<P> *const from =
                    packed + layout.tiles_before(block) - layout.first_tile(block);
#pragma unroll 1
                for (int t = 2 * layout.first_pair(block) + own_group; t < 2 * layout.pairs;
                     t += groups)
                    stage_of(step)[(rank + 1) * 2 * layout.pairs - 1 - t].fetch(
                        from[t * group + rank]);
                if (warp() == TILE_WARPS - 1)
                    stage_of(step)[tiles].fetch(from[tiles]);
            }
            commit_copies();
        };
        for (int step = 0; step < STAGES - 1; step++)
            fetch(step);

        Held held[2 * HELD_PAIRS]; /* from the last rows up, which all blocks reach */
        const auto for_each_element = [&](auto visit) {
            const flag_view c = flag_member(cs, blockIdx.x / strips);
            const FLAG_Dim strip = FLAG_Dim(blockIdx.x % strips) * groups + own_group;
            const FLAG_Dim column = strip * HELD_COLUMNS<T> + lane() / 4;
            int top = (tiles - group + rank) * SIDE + lane() % 4;
            asm volatile("" : "+r"(top)); /* or the addresses would be kept in registers */
            auto *at = reinterpret_cast<Real<T> *>(&element<T>(c, top, column));
#pragma unroll
            for (int t = 0; t < 2 * HELD_PAIRS;
                 t++, top -= group * SIDE, at -= group * SIDE * P * c.rs)
#pragma unroll
                for (int e = 0; e < 4; e++)
                    visit(held[t][e],
                          at + e % 2 * 4 * P * c.rs + e / 2 * (P == 1 ? SIDE * c.cs : 1),
                          unsigned(top + e % 2 * 4) < unsigned(c.m) &&
                              column + (P == 1 ? e / 2 * SIDE : 0) < c.n);
        };
        for_each_element([](double &x, Real<T> *at, bool exists) { x = exists ? *at : 0; });
        await_copies<STAGES - 2>();

#pragma unroll 1
        for (int step = 0; step < layout.blocks; step++) {
            Packed<P> *const stage = stage_of(step), *const own = stage + rank * 2 * layout.pairs;
            const int pairs = layout.pairs - layout.first_pair(block_at(step));
            const auto for_each_tile = [&](auto visit) {
#pragma unroll
                for (int pair = 0; pair < HELD_PAIRS && pair < pairs; pair++)
#pragma unroll
                    for (int k = 0; k < 2 * P; k++) {
                        const int t = 2 * pair + k % 2;
                        visit(held[t], own[t], k / 2);
                    }
            };
            Terms<P> x, y;
            for_each_tile(
                [&](Held &c, Packed<P> &v, int k) { multiply<true>(x.of[k], c, v.by_rows(k)); });
            x.join(true);

            auto &shares = shared.shares[step % 2];
            for (int h = 0; h < 2; h++)
                shares[warp()][h][lane()] = {x.of[0][2 * h], x.of[0][2 * h + 1]};
            await_copies<STAGES - 3>();
#pragma unroll
            for (int w = 0; w < TILE_WARPS && w < group; w++)
                for (int h = 0; h < 2; h++) {
                    const double2 share = shares[warp() - rank + w][h][lane()];
                    x.of[0][2 * h] = w > 0 ? x.of[0][2 * h] + share.x : share.x;
                    x.of[0][2 * h + 1] = w > 0 ? x.of[0][2 * h + 1] + share.y : share.y;
                }

            for (int k = 0; k < P; k++)
                multiply<true>(y.of[k], x.of[0], stage[tiles].by_rows(k));
            y.join();
            y.turn();
            for_each_tile([&](Held &c, Packed<P> &v, int k) {
                multiply<true>(c, y.of[k], v.by_reflectors(k));
            });
            fetch(step + STAGES - 1);
        }
        for_each_element([](double x, Real<T> *at, bool exists) {
            if (exists)
                *at = x;
        });
    }
}

/* A group grows beyond what the rows need while warps or multiprocessors would be idle. */
Layout layout_of(const flag_device *device, const flag_op &op)
{
    const FLAG_Dim tiles = pieces(op.c.m, SIDE);
    const FLAG_Dim groups = pieces(op.c.n, MMA_M / (flag_type_is_complex(op.c.type) ? 2 : 1));
    const FLAG_Dim room = flag_gpu_of(device)->has.multiprocessors * TILE_WARPS;
    const auto leaves_idle = [&](int group) {
        return 2 * group * groups <= TILE_WARPS ||
               2 * group * groups * flag_member_count(op.c) <= room;
    };
    int log = 0;
    for (int group = 1; group < TILE_WARPS; group *= 2, log++)
        if (tiles <= 2 * HELD_PAIRS * group && (tiles <= 2 * group || !leaves_idle(group)))
            break;
    return {log, int(pieces(tiles, 2 << log)), int(pieces(op.a.n, SIDE))};
}

template <class T>
FLAG_Error run(flag_device *device, const flag_op *op)
{
    using Tile = Packed<PARTS<T>>;
    const Layout layout = layout_of(device, *op);
    const FLAG_Dim tiles = layout.tiles_before(layout.blocks), members = flag_member_count(op->a);
    Tile *const packed = static_cast<Tile *>(
        flag_gpu_allocate(device, MEMORY_SCRATCH, tiles * members * sizeof(Tile)));
    if (packed == nullptr)
        return FLAG_ERROR_MEMORY;
    const FLAG_Dim strips = pieces(op->c.n, TILE_WARPS / layout.group() * HELD_COLUMNS<T>);
    const Grid grid = {strips * flag_member_count(op->c), TILE_THREADS,
                       sizeof(Shared<PARTS<T>>) + STAGES * (layout.tiles() + 1) * sizeof(Tile), 0,
                       true};
    FLAG_Error error =
        launch_kernel(device, pack_kernel<T>, pieces(members * layout.blocks, TILE_WARPS),
                      TILE_THREADS, op->a, op->b, op->reversed, layout, packed);
    if (error == FLAG_SUCCESS)
        error =
            launch_grid(device, held_kernel<T>, grid, op->c, packed,
                        flag_is_batch(op->a) ? tiles : 0, op->reversed, layout, unsigned(strips));
    flag_gpu_release(device, MEMORY_SCRATCH, packed);
    return error;
}

} // namespace
} // namespace flag

/* The updates within a factorization of one matrix stay products, beside the next panel. */
bool flag_gpu_holds_reflected(const flag_device *device, const flag_op *op)
{
    using namespace flag;
    const flag_view c = op->c;
    return flag_gpu_runs_as_hopper(device) && !device->advice.has_slow_double &&
           device->kernels != FLAG_KERNELS_CUBLAS && op->wy == nullptr && !flag_is_prepared(op) &&
           (flag_is_batch(c) || !op->below_r) && op->a.n >= LEAST_REFLECTORS &&
           c.n >= LEAST_COLUMNS && c.m <= MOST_REAL_ROWS / (flag_type_is_complex(c.type) ? 2 : 1);
}

FLAG_Error flag_gpu_reflect(flag_device *device, const flag_op *op)
{
    using namespace flag;
    if (!flag_gpu_holds_reflected(device, op))
        return flag_reflect(device, op);
    const Layout layout = layout_of(device, *op);
    return with_type(op->c.type, [&](auto t) {
        using T = decltype(t);
        const FLAG_Dim bytes = layout.tiles_before(layout.blocks) * sizeof(Packed<PARTS<T>>);
        return flag_in_chunks(device, op, flag_is_batch(op->a) ? bytes : 0, run<T>);
    });
}
