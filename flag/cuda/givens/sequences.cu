/* OP_ROTATIONS as a wavefront, which passes over the matrix once for many sequences.

   A sequence is a filter on a stream of rows. It holds one row, rotates it with the next, passes on
   the upper result and holds the lower. So each delays the stream by a row, and with identities
   before and after its rotations it needs no start and no end.

   A block takes a strip of 32 real columns, one to a lane; the parts of a complex column count as
   two. Each warp holds the rows of some sequences in registers. Tiles of the strip pass from warp
   to warp through a ring in shared memory, one warp further at each step, with a barrier before and
   after the warps' work. Tiles and rotations are fetched a step ahead. */
#include "cuda/common/launch.cuh"
#include "sequences.h"

namespace flag
{
namespace
{

constexpr int WARPS = 8;
constexpr int HELD = 4;             /* the sequences of a warp */
constexpr int SHARE = WARP / WARPS; /* the elements of a tile that a thread moves */

/* The rows whose loads from shared memory go out together. */
constexpr int GROUP = 8;

template <class R>
struct alignas(2 * sizeof(R)) Pair {
    R c, s;
};

/* What one warp works on. */
template <class R>
struct Stage {
    Pair<R> rotations[HELD][WARP];
    R tile[WARP][WARP + 1];
};

/* The views are of real parts, with their rows in the order of the rotations. */
struct Pass {
    flag_view g, c;
    int parts;  /* of an element of c */
    int stages; /* the warps that have sequences */
    bool reversed;
};

/* The elements of each tile that this thread moves. Neighbouring lanes take neighbours in memory.
 */
template <class R>
class Mover
{
    R *at[SHARE];
    int rows[SHARE], columns[SHARE];
    bool exists[SHARE];
    FLAG_Dim length, stride;

public:
    FLAG_DEVICE Mover(const flag_view &c, int parts, FLAG_Dim left) : length(c.m), stride(c.rs)
    {
        const int run = runs_along_rows(c) && c.n > 1 ? WARP : parts;
#pragma unroll
        for (int k = 0; k < SHARE; k++) {
            const int e = threadIdx.x + k * WARPS * WARP;
            rows[k] = e / run % WARP;
            columns[k] = e / (run * WARP) * run + e % run;
            const FLAG_Dim j = left + columns[k];
            exists[k] = j < c.n * parts;
            at[k] = &element<R>(c, rows[k], j >> (parts - 1)) + (j & (parts - 1));
        }
    }

    FLAG_DEVICE void fetch(FLAG_Dim top, R (&x)[SHARE]) const
    {
#pragma unroll
        for (int k = 0; k < SHARE; k++)
            x[k] = exists[k] && top + rows[k] < length ? at[k][top * stride] : R(0);
    }

    /* The tile goes to the rows from `top` on, and x takes its place. */
    FLAG_DEVICE void replace(R (&tile)[WARP][WARP + 1], FLAG_Dim top, const R (&x)[SHARE]) const
    {
#pragma unroll
        for (int k = 0; k < SHARE; k++) {
            R &slot = tile[rows[k]][columns[k]];
            if (exists[k] && top + rows[k] >= 0 && top + rows[k] < length)
                at[k][top * stride] = slot;
            slot = x[k];
        }
    }
};

/* The rotations that the warp's sequences apply as row `top` + lane enters the first warp. */
template <class R>
FLAG_DEVICE void fetch_rotations(const flag_view &g, FLAG_Dim top, Pair<R> (&pairs)[HELD])
{
#pragma unroll
    for (int k = 0; k < HELD; k++) {
        const int l = warp() * HELD + k;
        const FLAG_Dim i = top + lane() - l - 1;
        pairs[k] = {1, 0};
        if (l < g.n && i >= 0 && i < g.m)
            pairs[k] = {element<R>(g, i, l), (&element<R>(g, i, l))[1]};
    }
}

template <class R>
FLAG_DEVICE void filter(const Pair<R> (&rotations)[HELD][WARP], R (&tile)[WARP][WARP + 1],
                        R (&held)[HELD])
{
#pragma unroll 2
    for (int top = 0; top < WARP; top += GROUP) {
        R x[GROUP];
#pragma unroll
        for (int i = 0; i < GROUP; i++)
            x[i] = tile[top + i][lane()];
#pragma unroll
        for (int i = 0; i < GROUP; i++)
#pragma unroll
            for (int k = 0; k < HELD; k++) {
                const Pair<R> g = rotations[k][top + i];
                const R upper = fma(g.s, x[i], g.c * held[k]);
                held[k] = fma(-g.s, held[k], g.c * x[i]);
                x[i] = upper;
            }
#pragma unroll
        for (int i = 0; i < GROUP; i++)
            tile[top + i][lane()] = x[i];
    }
}

template <class R>
__global__ void __launch_bounds__(WARPS *WARP) sequences_kernel(const Pass pass)
{
    Stage<R> *const ring = &shared_as<Stage<R>>();
    const FLAG_Dim strips = pieces(pass.c.n * pass.parts, WARP), member = blockIdx.x / strips;
    const flag_view g = flag_member(pass.g, member);
    const Mover<R> mover(flag_member(pass.c, member), pass.parts, blockIdx.x % strips * WARP);
    const int stages = pass.stages, delay = stages * HELD;
    const FLAG_Dim tiles = pieces(pass.c.m + delay, WARP);

    R x[SHARE], held[HELD] = {};
    Pair<R> pairs[HELD];
    mover.fetch(0, x);
    fetch_rotations(g, -warp() * WARP, pairs);
    int newest = 0; /* the place in the ring of the tile that enters */
    for (FLAG_Dim step = 0; step < tiles + stages; step++) {
        const FLAG_Dim own = step - warp();
        const bool works = warp() < stages && own >= 0 && own < tiles;
        mover.replace(ring[newest].tile, (step - stages) * WARP - delay, x);
#pragma unroll
        for (int k = 0; k < HELD && works; k++)
            ring[warp()].rotations[k][lane()] = {pairs[k].c, negated(pairs[k].s, pass.reversed)};
        mover.fetch((step + 1) * WARP, x);
        fetch_rotations(g, (own + 1) * WARP, pairs);
        __syncthreads();
        if (works)
            filter(ring[warp()].rotations,
                   ring[newest - warp() + (newest < warp() ? stages : 0)].tile, held);
        __syncthreads();
        newest = newest + 1 < stages ? newest + 1 : 0;
    }
}

/* Rows that are taken in reverse order change roles, which negates s. */
template <class R>
FLAG_Error rotate(flag_device *device, const flag_op &op)
{
    const flag_view g = flag_real_parts(op.reversed ? with_rows_reversed(op.a) : op.a);
    const flag_view c = flag_real_parts(op.reversed ? with_rows_reversed(op.c) : op.c);
    const int parts = flag_type_is_complex(op.c.type) ? 2 : 1;
    const FLAG_Dim blocks = pieces(c.n * parts, WARP) * flag_member_count(c);
    FLAG_Error error = FLAG_SUCCESS;
    for (FLAG_Dim l = 0; l < g.n && error == FLAG_SUCCESS; l += WARPS * HELD) {
        const FLAG_Dim count = flag_min(WARPS * HELD, g.n - l);
        const int stages = pieces(count, HELD);
        const Grid grid = {blocks, WARPS * WARP, stages * sizeof(Stage<R>), 0, true};
        error = launch_grid(device, sequences_kernel<R>, grid,
                            Pass{flag_block(g, 0, l, g.m, count), c, parts, stages, op.reversed});
    }
    return error;
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_rotations(flag_device *device, const flag_op *op)
{
    using namespace flag;
    return op->a.type == FLAG_COMPLEX ? rotate<float>(device, *op) : rotate<double>(device, *op);
}
