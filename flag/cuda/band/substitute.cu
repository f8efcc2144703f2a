/* A sweep over one narrow band. A block takes a stretch of columns into shared memory, with the
   rows that they reach of a few right-hand sides, and has a warp for each of those. Many right-hand
   sides are dealt among the blocks. With few, the blocks share the band as in seams.cuh. */
#include "cuda/common/launch.cuh"
#include "kernels.h"
#include "seams.cuh"
#include "substitution.cuh"

namespace flag
{
namespace
{

constexpr int WARPS = 16, MOST_REACH = 4, MOST_STEPS = 2048;
constexpr int LEAST_MEMORY = 192,
              MEMORY_PER_DIAGONAL = 16; /* the steps in which a seam may be forgotten */

/* The Work of seams.cuh. The stretch stays, and `rows` of the right-hand sides are loaded anew. */
template <class T, int REACH>
struct Sweeping {
    const Stretch<T> &a;
    const flag_op &op;
    const flag_view sides; /* this block's, from the first row of the stretch on */
    T *rows;

    FLAG_DEVICE void load() const
    {
        for_each(a.rows,
                 [&](T &own, const T &stored) { copy_async<sizeof(T)>(&own, &stored, true); });
        commit_copies();
        await_copies<0>();
    }

    FLAG_DEVICE void store(bool with_rest) const
    {
        for_each(with_rest ? a.rows : a.steps, [&](T own, T &stored) { stored = own; });
        __syncthreads();
    }

    FLAG_DEVICE void run() const
    {
        if (const int j = __shfl_sync(~0U, warp(), 0); j < sides.n) {
            const flag_view x = flag_dense(seam(0, 0, j), sides.type, a.rows, 1);
            Substitution<T, REACH> side(x, x, op.a.conj);
            if (op.kind == OP_ELIMINATE)
                side.eliminate(a, op.b);
            else
                side.substitute(a, op.unit_diagonal);
        }
        __syncthreads();
    }

    FLAG_DEVICE int width() const
    {
        return sides.n;
    }

    FLAG_DEVICE T *seam(int top, int i, int j) const
    {
        return rows + top + i + j * a.rows;
    }

    FLAG_DEVICE Real<T> allowance(int i, int j) const
    {
        return rounding_bound(a, op.kind == OP_ELIMINATE ? &op.b : nullptr, *seam(a.steps, i, j),
                              a.steps + i, a.steps - a.below, a.below,
                              [&](int t) { return *seam(0, t, j); });
    }

private:
    template <class F>
    FLAG_DEVICE void for_each(int count, F f) const
    {
        for (int j = 0; j < sides.n; j++)
            for (int i = threadIdx.x; i < count; i += WARPS * WARP)
                f(*seam(0, i, j), element<T>(sides, i, j));
    }
};

template <class T, int REACH>
__global__ void __launch_bounds__(WARPS *WARP, 1)
    substitute_kernel(const __grid_constant__ flag_op op, int steps, int sides, Meeting *meeting)
{
    const int blocks = meeting != nullptr ? gridDim.x : 1, rank = blockIdx.x % blocks;
    const FLAG_Dim n = op.a.n, column = FLAG_Dim(blockIdx.x - rank) * sides;
    T *const room = &shared_as<T>();
    for (FLAG_Dim first = 0; first < n; first += blocks * steps) {
        const Stretch<T> a(Extent(op), op.a, room, first + rank * steps, steps);
        const bool is_last = rank == blocks - 1 || a.left + a.steps >= n;
        const Sweeping<T, REACH> work = {
            a, op, flag_block(op.c, a.left, column, a.rows, flag_min(sides, op.c.n - column)),
            room + a.steps * a.pitch()};
        if (a.steps > 0)
            a.load(op.a);
        Seams<T, decltype(work)>{work, meeting}.settle(is_last);
        if (a.steps > 0)
            work.store(is_last);
        if (meeting != nullptr && first + blocks * steps < n)
            cooperative_groups::this_grid().sync();
    }
}

} // namespace
} // namespace flag

using namespace flag;

/* With more right-hand sides than two rounds of blocks take, products by panels are faster. */
bool flag_gpu_band_substitute_fits(const flag_device *device, const flag_op *op)
{
    const int widest = flag_gpu_runs_as_hopper(device) ? MOST_REACH * WARP : 2 * WARP;
    return (op->kind == OP_TRSM || (op->kind == OP_ELIMINATE && !op->reversed)) &&
           !flag_is_batch(op->c) && op->a.m == op->a.n && op->kl + op->ku <= widest &&
           op->c.n <= 2 * WARPS * flag_gpu_of(device)->has.multiprocessors;
}

FLAG_Error flag_gpu_band_substitute(flag_device *device, const flag_op *op)
{
    const flag_op sweep = as_lower_sweep(*op);
    const FLAG_Dim n = op->a.n, element = flag_type_size(op->c.type);
    const bool may_share = op->c.n <= WARPS;
    const int sides =
        may_share ? op->c.n
                  : flag_min(pieces(op->c.n, flag_gpu_of(device)->has.multiprocessors), WARPS);
    const FLAG_Dim most = may_share ? most_meeting(device, sweep.kl * sides * element) : 1;

    const FLAG_Dim per_step = Extent(sweep).pitch() + sides, beyond = sweep.kl * sides;
    const FLAG_Dim fitting = (most_shared_bytes(device) / element - beyond) / per_step;
    const FLAG_Dim wanted = steps_to_share(n, most, LEAST_MEMORY + MEMORY_PER_DIAGONAL * sweep.kl);
    const int steps = flag_min(pieces(wanted, WARP), flag_min(fitting, MOST_STEPS) / WARP) * WARP;
    const FLAG_Dim sharing = sharing_blocks(n, most, steps, sweep.kl);
    Meeting *const meeting =
        sharing > 1 ? static_cast<Meeting *>(flag_gpu_of(device)->workspace) : nullptr;
    const Grid grid = {sharing * pieces(op->c.n, sides), WARPS * WARP,
                       size_t((steps * per_step + beyond) * element),
                       sharing > 1 ? sizeof(Meeting::fault) : 0, true};
    return with_type(op->c.type, [&](auto t) {
        using T = decltype(t);
        const auto kernel = sweep.kl <= WARP       ? substitute_kernel<T, 1>
                            : sweep.kl <= 2 * WARP ? substitute_kernel<T, 2>
                                                   : substitute_kernel<T, MOST_REACH>;
        return launch_grid(device, kernel, grid, sweep, steps, sides, meeting);
    });
}
