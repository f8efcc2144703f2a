/* Making the blocks of sweep_blocks.cuh. A warp makes one, with four lanes to a reflector. Column j
   of Y is tau v, after the reflectors that act later than number j. */
#include "sweep_blocks.cuh"

#include "cuda/tile/held.cuh"

namespace flag::sweeps
{
namespace
{

constexpr int THREADS = 256, HELD = 2 * BLOCK_TILES;

/* The steps of a pass lie along the grid's x, the passes along y, and the members along z. */
template <class T>
__global__ void __launch_bounds__(THREADS)
    make_kernel(const flag_view all, const Plan plan, Block<PARTS<T>> *blocks)
{
    using W = Wide<T>;
    const int pass = blockIdx.y, own = blockIdx.x * (THREADS / WARP) + warp();
    const int step = own / GROUPS, turn = own % GROUPS, j = lane() / 4, quarter = lane() % 4;
    if (step >= plan.steps(pass))
        return;
    const flag_view h = flag_member(all, blockIdx.z);
    const int origin = plan.origin(pass, step) + plan.direction() * (GROUPS - 1 - turn) * SIDE;
    const int sweep = pass * PASS + (plan.is_adjoint ? turn : GROUPS - 1 - turn) * SIDE + j;
    const int top = (plan.is_adjoint ? origin + 1 - BLOCK_TILES * SIDE : origin) + j + 1;
    const int end = sweep < h.n ? min(top + BANDWIDTH, plan.rows) : top;

    const W tau = top < end ? conj_if(plan.is_adjoint, load<T>(h, top, sweep)) : W{};
    W v[HELD], y[HELD];
#pragma unroll
    for (int e = 0; e < HELD; e++) {
        const int i = origin + plan.direction() * (4 * e + quarter);
        v[e] = i > top && i < end ? load<T>(h, i, sweep) : make<W>(i == top);
        y[e] = tau * negated(v[e]);
    }

#pragma unroll 1
    for (int s = 1; s < SIDE; s++) {
        const int later = plan.is_adjoint ? s : SIDE - 1 - s;
        W u[HELD], share = {};
#pragma unroll
        for (int e = 0; e < HELD; e++) {
            u[e] = from_lane(v[e], 4 * later + quarter);
            share = plus_dot(share, u[e], y[e]);
        }
        share = share + from_lane(share, lane() ^ 1);
        share = (share + from_lane(share, lane() ^ 2)) * from_lane(tau, 4 * later);
        if ((j - later) * plan.direction() > 0)
#pragma unroll
            for (int e = 0; e < HELD; e++)
                y[e] = less_multiple(y[e], u[e], share);
    }

    const FLAG_Dim before = blockIdx.z * plan.steps_before(plan.passes) + plan.steps_before(pass);
    Block<PARTS<T>> &block = blocks[before * GROUPS + own];
#pragma unroll
    for (int t = 0; t < BLOCK_TILES; t++)
#pragma unroll
        for (int part = 0; part < PARTS<T>; part++) {
            block.v[t][part][lane()] = {part_of(conj_if(true, v[2 * t]), part),
                                        part_of(conj_if(true, v[2 * t + 1]), part)};
            double *const tile = &block.y[t][part][0].x;
            tile[2 * quarter * SIDE + j] = part_of(y[2 * t], part);
            tile[(2 * quarter + 1) * SIDE + j] = part_of(y[2 * t + 1], part);
        }
}

} // namespace

FLAG_Error make_blocks(flag_device *device, flag_view h, Plan plan, void *blocks)
{
    const dim3 grid(pieces(plan.steps(0) * GROUPS, THREADS / WARP), plan.passes,
                    flag_member_count(h));
    return with_type(h.type, [&](auto t) {
        using T = decltype(t);
        return launch_kernel(device, make_kernel<T>, grid, THREADS, h, plan,
                             static_cast<Block<PARTS<T>> *>(blocks));
    });
}

} // namespace flag::sweeps
