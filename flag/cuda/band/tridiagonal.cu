/* Long tridiagonal systems, with a thread for each piece of pieces.cuh. The pairs of a block merge
   in a tree in shared memory, with a barrier after each level, and the unknowns come back down it.

   A system too long for one block takes two passes. In the first, each block leaves its pair in
   global memory. Those pairs are a shorter system for the same kernel, which replaces each by its
   two z. In the second pass the blocks repeat their work, and go on from those. */
#include "pieces.cuh"

namespace flag
{
namespace
{

template <class T>
constexpr int MOST_THREADS = std::is_same_v<T, Z> ? 256 : 512;

constexpr int USUAL_THREADS = 128, MOST_DEPTH = 9;

/* A launch. Without `own` it starts from the equations, and without `above` a block has whole
   systems. Both hold PAIR elements for each piece of each system. */
template <class T>
struct Level {
    T *own, *above;
    FLAG_Dim all_pieces; /* of a system */
    int pieces;          /* of a member of a tile */
    bool only_reduces;
    Divisor by_pieces, by_merges[MOST_DEPTH];
};

__host__ __device__ int merges_at(int depth, int pieces)
{
    return (pieces - 1 + (1 << depth)) >> (depth + 1);
}

template <class T>
struct Tree {
    const Level<T> &level;
    int members;

    FLAG_DEVICE T *area(int g, int piece) const
    {
        return &shared_as<T>() + (g * level.pieces + piece) * AREA;
    }

    FLAG_DEVICE T *pair(int g, int piece) const
    {
        return area(g, piece) + PAIR_AT;
    }

    /* That before a piece. The last z of a member follows its first. */
    FLAG_DEVICE const T *z(int g, int piece) const
    {
        return piece < level.pieces ? pair(g, piece) : pair(g, 0) + 2;
    }

    /* Nonzero if an unknown of the member is not finite. */
    FLAG_DEVICE int &fault(int g) const
    {
        return *reinterpret_cast<int *>(pair(g, 0) + PAIR);
    }

    /* The pieces at which a merge's pairs start and end. The merges of all members are numbered in
       a row, so that few warps work. */
    struct Node {
        int g, left, right, end;
    };

    FLAG_DEVICE Node node(int depth, int number) const
    {
        const int g = level.by_merges[depth].into(number), step = 1 << depth;
        const int left = (number - g * merges_at(depth, level.pieces)) * 2 * step;
        return {g, left, left + step, left + 2 * step};
    }

    /* With several lanes to a merge, each has one column. They read before any of them writes. */
    template <int LANES>
    FLAG_DEVICE void merge_at(int depth) const
    {
        const Node n = node(depth, threadIdx.x / LANES);
        const int first = threadIdx.x % LANES;
        const bool has_work = n.g < members && first < PAIR_ROW;
        Merge<T, LANES == 1 ? PAIR_ROW : 1> merge;
        if (has_work)
            merge.read(pair(n.g, n.left), pair(n.g, n.right), first);
        __syncwarp();
        if (has_work)
            merge.finish(pair(n.g, n.left), pair(n.g, n.right), first);
    }

    /* Gives the depth. */
    FLAG_DEVICE int climb() const
    {
        constexpr int LANES = 8;
        int depth = 0;
        for (__syncthreads(); 1 << depth < level.pieces; depth++, __syncthreads()) {
            if (members * merges_at(depth, level.pieces) * LANES <= blockDim.x)
                merge_at<LANES>(depth);
            else
                merge_at<1>(depth);
        }
        return depth;
    }

    FLAG_DEVICE void descend(int depth) const
    {
        for (__syncthreads(); depth-- > 0; __syncthreads())
            if (const Node n = node(depth, threadIdx.x); n.g < members)
                unmerge(pair(n.g, n.right), z(n.g, n.left), z(n.g, n.end));
    }
};

template <class T>
FLAG_DEVICE void copy(const T *from, T *to, int count)
{
#pragma unroll
    for (int k = 0; k < count; k++)
        to[k] = from[k];
}

template <class T>
__global__ void __launch_bounds__(MOST_THREADS<T>, sizeof(T) == sizeof(float) ? 2 : 1)
    partitioned_kernel(const __grid_constant__ Tiles<1> tiles,
                       const __grid_constant__ Level<T> level)
{
    const Tile<1> tile(tiles);
    const Tree<T> tree = {level, tile.members};
    const int t = threadIdx.x, g = level.by_pieces.into(t), piece = t - g * level.pieces;
    const auto place = [&](int g, unsigned i) {
        return tree.area(g, i / PIECE_ROWS) + i % PIECE_ROWS * TERMS;
    };
    const auto stored = [&](T *pairs, int g, FLAG_Dim count, FLAG_Dim number) {
        return pairs + ((tile.column * tiles.count + tile.member + g) * count + number) * PAIR;
    };
    const FLAG_Dim number = tile.chunk * level.pieces + piece;
    const bool has_piece = g < tile.members, is_root = t < tile.members;

    if (level.own == nullptr) {
        tile.load<T>([&](int g, int i) { return place(g, i) + EQUATIONS_AT; });
        if (has_piece)
            reduce_piece(tile, tree.area(g, piece));
    } else if (has_piece && number < level.all_pieces) {
        copy(stored(level.own, g, level.all_pieces, number), tree.pair(g, piece), PAIR);
    } else if (has_piece) { /* rows of the identity */
        for (int k = 0; k < PAIR; k++)
            tree.pair(g, piece)[k] = make<T>(k == 1 || k == PAIR_ROW + 2);
    }
    const int depth = tree.climb();

    if (is_root && level.above == nullptr)
        solve_ends(tree.pair(t, 0));
    else if (is_root && level.only_reduces)
        copy(tree.pair(t, 0), stored(level.above, t, tiles.chunks, tile.chunk), PAIR);
    else if (is_root)
        copy(stored(level.above, t, tiles.chunks, tile.chunk), tree.pair(t, 0), 4);
    if (level.only_reduces)
        return;
    if (is_root)
        tree.fault(t) = 0;
    tree.descend(depth);

    if (level.own != nullptr) {
        for (int side = 0; side < 2 && has_piece && number < level.all_pieces; side++)
            copy(tree.z(g, piece + side), stored(level.own, g, level.all_pieces, number) + 2 * side,
                 2);
        return;
    }
    if (has_piece && !solve_piece(tree.area(g, piece), tree.z(g, piece), tree.z(g, piece + 1)))
        atomicOr(&tree.fault(g), 1);
    __syncthreads();
    if (is_root)
        tile.report(t, tree.fault(t) != 0, 0);
    tile.store<T>(place);
}

struct Shape {
    int members, pieces;
};

/* What one block takes: whole systems if they fit, and of interleaved ones a sector's worth. */
template <class T>
Shape shape_for(const flag_device *device, flag_view x, FLAG_Dim all_pieces)
{
    constexpr size_t SECTOR_BYTES = 32, AREA_BYTES = AREA * sizeof(T);
    const size_t room = flag_gpu_runs_as_hopper(device) ? size_t(HOPPER_SHARED_BYTES)
                                                        : size_t(PORTABLE_SHARED_BYTES);
    const int usual = flag_min(USUAL_THREADS, USUAL_TILE_BYTES / AREA_BYTES / WARP * WARP);
    const int abreast = is_interleaved(x) ? SECTOR_BYTES / sizeof(T) : 1;
    if (all_pieces * abreast > flag_min(MOST_THREADS<T>, room / AREA_BYTES))
        return {abreast, int(pieces(all_pieces, pieces(all_pieces, usual / abreast)))};
    const FLAG_Dim share = pieces(x.count, flag_gpu_of(device)->has.multiprocessors);
    return {int(flag_max(flag_min(usual / all_pieces, share), abreast)), int(all_pieces)};
}

/* Solves the systems of `all_pieces` pieces each: the pairs in `own`, or else the equations. */
template <class T>
FLAG_Error solve(flag_device *device, flag_op op, T *own, FLAG_Dim all_pieces)
{
    const Shape shape = shape_for<T>(device, op.c, all_pieces);
    Level<T> level = {};
    level.own = own;
    level.all_pieces = all_pieces;
    level.pieces = shape.pieces;
    level.by_pieces = Divisor(level.pieces);
    for (int depth = 0; 1 << depth < level.pieces; depth++)
        level.by_merges[depth] = Divisor(merges_at(depth, level.pieces));

    op.restarts &= own == nullptr;
    Tiles<1> tiles(device, op, shape.members, shape.pieces * PIECE_ROWS,
                   pieces(all_pieces, shape.pieces));
    FLAG_Error error = tiles.restart(device);

    /* A block that has a multiprocessor to itself takes more threads, to move its tile sooner. */
    const int areas = tiles.members * shape.pieces;
    const bool is_alone = tiles.blocks() <= flag_gpu_of(device)->has.multiprocessors;
    const int threads = is_alone ? flag_min(areas * PIECE_ROWS, MOST_THREADS<T>) : areas;
    const Grid grid = {tiles.blocks(), int(pieces(threads, WARP)) * WARP, areas * AREA * sizeof(T),
                       0, true};
    const auto launch = [&](bool only_reduces) {
        level.only_reduces = only_reduces;
        return error != FLAG_SUCCESS
                   ? error
                   : launch_grid(device, partitioned_kernel<T>, grid, tiles, level);
    };
    if (tiles.chunks == 1)
        return launch(false);

    const size_t bytes = op.c.n * tiles.count * tiles.chunks * PAIR * sizeof(T);
    level.above = static_cast<T *>(flag_gpu_allocate(device, MEMORY_SCRATCH, bytes));
    if (level.above == nullptr)
        return FLAG_ERROR_MEMORY;
    error = launch(true);
    if (error == FLAG_SUCCESS)
        error = solve(device, op, level.above, tiles.chunks);
    error = launch(false);
    flag_gpu_release(device, MEMORY_SCRATCH, level.above);
    return error;
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_partitioned_tridiagonal(flag_device *device, const flag_op *op)
{
    using namespace flag;
    return with_type(op->c.type, [&](auto t) {
        return solve<decltype(t)>(device, *op, nullptr, pieces(op->c.m, PIECE_ROWS));
    });
}
