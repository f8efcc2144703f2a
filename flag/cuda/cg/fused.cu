/* Many steps of conjugate gradients in one cooperative launch.

   A step has three phases, with a barrier of the grid after each: the partial products, the updates
   of x and r, and the new p. The first two also give inner products. Each block posts its share of
   those in the workspace before the barrier, and adds up all shares after it. So every thread holds
   the same scalars, and they all leave the loop together. */
#include <cooperative_groups.h>

#include "cuda/common/launch.cuh"
#include "hermitian.cuh"

namespace flag
{
namespace
{

constexpr int WARPS = 8, THREADS = WARPS * WARP, MOST_BLOCKS = 256;

/* Two places take turns, so that a block may post while another still reads. */
struct Board {
    Z shares[2][MOST_BLOCKS];
};

template <class T>
class Iteration
{
    using W = Wide<T>;

    const flag_cg_op &op;
    const HermitianProduct<T> product;
    Board &board;
    int turn = 0;

    FLAG_DEVICE static T *of(const flag_view &v)
    {
        return static_cast<T *>(v.data);
    }

    template <class F>
    FLAG_DEVICE void for_each_row(F visit) const
    {
        for (FLAG_Dim i = blockIdx.x * THREADS + threadIdx.x; i < op.r.m; i += gridDim.x * THREADS)
            visit(i);
    }

    /* A barrier that gives two sums over the grid. */
    FLAG_DEVICE Z meet(Z share)
    {
        __shared__ Z of_warps[WARPS];
        share = warp_sum(share);
        if (lane() == 0)
            of_warps[warp()] = share;
        __syncthreads();
        Z *shares = board.shares[turn ^= 1];
        if (warp() == 0) {
            share = warp_sum(lane() < WARPS ? of_warps[lane()] : Z{});
            if (lane() == 0)
                shares[blockIdx.x] = share;
        }
        cooperative_groups::this_grid().sync();
        Z sum = {};
#pragma unroll
        for (int k = lane(), round = 0; round < MOST_BLOCKS / WARP; round++, k += WARP)
            sum = sum + (k < gridDim.x ? shares[k] : Z{});
        return warp_sum(sum);
    }

    /* Calls visit(i, element i of the product). Several warps share the rows that have many terms,
       and the first of them adds up their sums after a barrier. */
    template <class F>
    FLAG_DEVICE void for_each_product(F visit) const
    {
        __shared__ W sums[WARPS][WARP];
        if (op.A.data == nullptr)
            return for_each_row([&](FLAG_Dim i) { visit(i, widen(of(op.Q)[i])); });
        int sharers = 1;
        while (sharers < WARPS && 2 * sharers < op.width / CG_TILE &&
               op.r.m * sharers < gridDim.x * THREADS)
            sharers *= 2;
        const int rows = THREADS / sharers, sharer = warp() % sharers;
        for (FLAG_Dim top = blockIdx.x * rows; top < op.r.m; top += gridDim.x * rows) {
            const FLAG_Dim i = top + warp() / sharers * WARP + lane();
            W sum = i < op.r.m ? product.gather(i, sharer, sharers) : W{};
            if (sharers > 1) {
                __syncthreads();
                sums[warp()][lane()] = sum;
                __syncthreads();
                for (int k = 1; k < sharers && sharer == 0; k++)
                    sum = sum + sums[warp() + k][lane()];
            }
            if (sharer == 0 && i < op.r.m)
                visit(i, sum);
        }
    }

    FLAG_DEVICE double weight(FLAG_Dim i) const
    {
        return op.D.data != nullptr ? real(widen(of(op.D)[i])) : 1.0;
    }

    /* The terms of r^H r and r^H D r. */
    FLAG_DEVICE Z squares_of(FLAG_Dim i, T r) const
    {
        return Z{1.0, weight(i)} * square(widen(r));
    }

    /* Judges the new residual from its squares, and turns p towards it. */
    FLAG_DEVICE void turn_direction(flag_cg_state &state, Z share)
    {
        const Z squares = meet(share);
        const double beta = squares.im / state.rho;
        state.rho = squares.im;
        state.verdict = flag_cg_judge(&op, squares.re, squares.im);
        if (state.verdict != CG_GOES_ON)
            return;
        for_each_row([&](FLAG_Dim i) {
            const W kept = op.task == CG_START ? W{} : widen(of(op.p)[i]) * beta;
            of(op.p)[i] = narrow<T>(widen(of(op.r)[i]) * weight(i) + kept);
        });
    }

    FLAG_DEVICE double multiply(const T *v) const
    {
        if (op.A.data != nullptr)
            return product.multiply(v);
        W sum = {};
        for_each_row([&](FLAG_Dim i) { sum = plus_dot(sum, widen(v[i]), widen(of(op.Q)[i])); });
        return real(sum);
    }

public:
    FLAG_DEVICE Iteration(const flag_cg_op &op, Board &board) : op(op), product(op), board(board)
    {
    }

    FLAG_DEVICE void start(flag_cg_state &state)
    {
        Z share = {};
        for_each_row([&](FLAG_Dim i) { share = share + squares_of(i, of(op.r)[i]); });
        turn_direction(state, share);
    }

    /* The residual is a step of length 1 along x that changes r alone. */
    FLAG_DEVICE void step(flag_cg_state &state)
    {
        const bool moves = op.task == CG_STEPS;
        const double curvature = meet({multiply(of(moves ? op.p : op.x)), 0.0}).re;
        if (moves && !flag_cg_is_sound(curvature)) {
            state.verdict = CG_BROKE_DOWN;
            return;
        }
        const double alpha = moves ? state.rho / curvature : 1.0;
        Z share = {};
        for_each_product([&](FLAG_Dim i, W q) {
            const T r = narrow<T>(widen(of(op.r)[i]) - q * alpha);
            if (moves)
                of(op.x)[i] =
                    narrow<T>(widen(of(op.x)[i]) + widen(of(op.p)[i]) * (alpha * op.unit));
            share = share + squares_of(i, r);
            of(op.r)[i] = r;
        });
        if (moves) {
            state.steps++;
            turn_direction(state, share);
        }
    }
};

/* A block writes the state only after a barrier, before which all have read it. */
template <class T>
__global__ void __launch_bounds__(THREADS, 1)
    cg_kernel(const __grid_constant__ flag_cg_op op, Board *board)
{
    flag_cg_state state = op.task == CG_STEPS ? *op.state : flag_cg_state{};
    if (state.verdict != CG_GOES_ON)
        return;
    Iteration<T> iteration(op, *board);
    if (op.task == CG_START)
        iteration.start(state);
    const int steps = op.task == CG_STEPS ? op.steps : op.task == CG_RESIDUAL;
    for (int k = 0; k < steps && state.verdict == CG_GOES_ON; k++) {
        if (k > 0)
            cooperative_groups::this_grid().sync();
        iteration.step(state);
    }
    if (op.task != CG_RESIDUAL && blockIdx.x == 0 && threadIdx.x == 0)
        *op.state = state;
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_cg(flag_device *device, const flag_cg_op *op)
{
    using namespace flag;
    const flag_gpu *gpu = flag_gpu_of(device);
    const FLAG_Dim wanted = op->A.data != nullptr ? Tiling(*op).count() : pieces(op->r.m, THREADS);
    const Grid grid = {flag_min(wanted, flag_min(gpu->has.multiprocessors, MOST_BLOCKS)), THREADS,
                       0, sizeof(Board)};
    return with_type(op->r.type, [&](auto t) {
        return launch_grid(device, cg_kernel<decltype(t)>, grid, *op,
                           static_cast<Board *>(gpu->workspace));
    });
}
