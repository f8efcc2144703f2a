/* LAPACK's getf2 for a few columns that are too tall for the GPU's registers. Each column takes one
   pass through memory, in which a thread updates its rows and finds its best for the next pivot.
   The blocks leave their best in the workspace, and after the grid's barrier all warps pick the
   same of those. Rows do not move, and the caller applies the pivots afterwards. */
#include <cooperative_groups.h>

#include "cuda/tile/chain.cuh"
#include "lu_panels.h"
#include "lu_pivot.cuh"

namespace flag
{
namespace
{

constexpr int THREADS = 1024, WARPS = THREADS / WARP;

struct alignas(16) Nominee {
    Candidate candidate;
    int row = 0;

    FLAG_DEVICE void consider(const Nominee &other)
    {
        if (other.candidate.beats(candidate))
            *this = other;
    }

    FLAG_DEVICE bool leads_warp() const
    {
        return candidate.best_lane() == lane();
    }
};

/* `finalists` has a place for each block. */
FLAG_DEVICE Nominee elect(Nominee own, Nominee *finalists)
{
    Nominee *const of_warps = &shared_as<Nominee>(), &winner = of_warps[WARPS];
    if (own.leads_warp())
        of_warps[warp()] = own;
    __syncthreads();
    if (warp() == 0 && of_warps[lane()].leads_warp())
        finalists[blockIdx.x] = of_warps[lane()];
    cooperative_groups::this_grid().sync();
    if (warp() == 0) {
        own = {};
#pragma unroll 4
        for (int block = lane(); block < gridDim.x; block += WARP)
            own.consider(Nominee(finalists[block]));
        if (own.leads_warp())
            winner = own;
    }
    __syncthreads();
    return winner;
}

/* An exchange can displace only the first of a thread's rows. */
template <class T>
__global__ void __launch_bounds__(THREADS, 1)
    tall_kernel(const __grid_constant__ flag_op op, Nominee *finalists, flag_failure *failure)
{
    constexpr int WIDTH = TALL_PANEL_WIDTH / PARTS<T>;
    const FLAG_Dim first = blockIdx.x * THREADS + threadIdx.x, apart = gridDim.x * THREADS;
    int first_position = first;
    int spent[WIDTH] = {}, own_spent = 0; /* this thread's pivot rows */
    const auto for_each_standing = [&](auto f) {
        for (FLAG_Dim i = first; i < op.c.m; i += apart) {
            bool stands = true;
#pragma unroll 1
            for (int k = 0; k < own_spent; k++)
                stands = stands && spent[k] != i;
            if (stands)
                f(i);
        }
    };
    Nominee best;
    const auto nominate = [&](int i, T x) {
        best.consider({{widen(x), i == first ? first_position : i}, i});
    };

    for_each_standing([&](int i) { nominate(i, element<T>(op.c, i, 0)); });
    for (int column = 0; column < op.c.n; column++) {
        const Nominee pivot = elect(best, finalists + column % 2 * gridDim.x);
        const int live = op.c.n - column, vacated = pivot.candidate.position;
        const auto load_row = [&](T(&x)[WIDTH], int i) {
#pragma unroll
            for (int k = 0; k < WIDTH; k++)
                x[k] = k < live ? element<T>(op.c, i, column + k) : T{};
        };
        T u[WIDTH];
        load_row(u, pivot.row);
        if (pivot.row % unsigned(apart) == first)
            spent[own_spent++] = pivot.row;
        if (first_position == column)
            first_position = vacated;
        if (first == 0)
            element<int32_t>(op.a, column, 0) = vacated - column;
        if (first == 0 && is_bad_pivot(u[0]) && !op.quiet)
            record(failure, FLAG_ERROR_SINGULAR, op.first_column + column + 1);

        best = {};
        for_each_standing([&](int i) {
            T x[WIDTH];
            load_row(x, i);
            x[0] = multiplier(x[0], u[0]);
#pragma unroll
            for (int k = 0; k < WIDTH; k++) {
                x[k] = k == 0 ? x[0] : less_multiple(x[k], x[0], u[k]);
                if (k < live)
                    element<T>(op.c, i, column + k) = x[k];
            }
            nominate(i, x[1]);
        });
    }
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_lu_tall(flag_device *device, const flag_op *op)
{
    using namespace flag;
    const flag_gpu *gpu = flag_gpu_of(device);
    const unsigned blocks = flag_min(pieces(op->c.m, THREADS), gpu->has.multiprocessors);
    const Link link = {blocks, THREADS, (WARPS + 1) * sizeof(Nominee), all_at_once()};
    return with_type(op->c.type, [&](auto t) {
        return launch_link(device, tall_kernel<decltype(t)>, link, *op,
                           static_cast<Nominee *>(gpu->workspace), gpu->failure);
    });
}
