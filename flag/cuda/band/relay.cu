/* LU of a band that is too wide for one block's window, in one launch, left-looking.

   The blocks take groups of 32 columns in turn, and keep them in shared memory. A block applies
   the earlier panels that reach its group, as they appear, and then factors the group as in
   elimination.cuh. It copies what each panel posts to a ring in the workspace, and counts it
   there. A group is factored only after all before it, so no panel is
   overwritten while a block needs it, and failures are recorded in order. */
#include <cuda/atomic>

#include "cuda/common/launch.cuh"
#include "elimination.cuh"
#include "kernels.h"

namespace flag
{
namespace
{

constexpr int WARPS = 8, GROUP = 32;

struct alignas(16) Progress {
    FLAG_Dim columns; /* whose panels have been in the ring, which follows this */
};

__host__ __device__ int ring_size(const Extent &extent)
{
    return pieces(extent.beside + 2 * GROUP, BAND_PANEL);
}

template <class T, int ROWS>
struct Relay {
    const Elimination<T, OP_LU, ROWS> steps;
    Progress *progress;

    /* Applies the panels before column `end` to the group. */
    FLAG_DEVICE void catch_up(const Stretch<T> &a, FLAG_Dim end) const
    {
        FLAG_Dim known = 0;
        for (FLAG_Dim j = flag_max(a.left - a.beside, 0) / BAND_PANEL * BAND_PANEL; j < end;
             j += BAND_PANEL) {
            while (threadIdx.x == 0 && known <= j)
                known = counter().load(cuda::memory_order_acquire);
            __syncthreads();
            const Stretch<T> from_panel = a.after(j - a.left);
            fetch(in_ring(from_panel));
            steps.update(from_panel, a.left - j);
        }
    }

    FLAG_DEVICE void factor(const Stretch<T> &group, flag_failure *failure,
                            FLAG_Dim first_column) const
    {
        for (Stretch<T> a = group; a.steps > 0; a = a.after(BAND_PANEL)) {
            if (const int bad = steps.factor_panel(a); bad != 0 && threadIdx.x == 0)
                record(failure, FLAG_ERROR_SINGULAR, first_column + a.left + bad);
            pass_on(in_ring(a));
            steps.update(a, BAND_PANEL);
            if (threadIdx.x == (WARPS - 1) * WARP)
                counter().store(a.left + BAND_PANEL, cuda::memory_order_release);
        }
    }

private:
    FLAG_DEVICE auto counter() const
    {
        return cuda::atomic_ref<FLAG_Dim, cuda::thread_scope_device>(progress->columns);
    }

    FLAG_DEVICE Posted<T, ROWS> &in_ring(const Stretch<T> &a) const
    {
        return reinterpret_cast<Posted<T, ROWS> *>(progress +
                                                   1)[unsigned(a.left / BAND_PANEL) % ring_size(a)];
    }

    FLAG_DEVICE void fetch(const Posted<T, ROWS> &from) const
    {
        for (int e = threadIdx.x; e < sizeof from / sizeof(int4); e += WARPS * WARP)
            copy_async<sizeof(int4)>(reinterpret_cast<int4 *>(&steps.posted) + e,
                                     reinterpret_cast<const int4 *>(&from) + e, true);
        commit_copies();
        await_copies<0>();
    }

    FLAG_DEVICE void pass_on(Posted<T, ROWS> &to) const
    {
        for (int e = threadIdx.x; e < sizeof to / sizeof(int4); e += WARPS * WARP)
            reinterpret_cast<int4 *>(&to)[e] = reinterpret_cast<const int4 *>(&steps.posted)[e];
    }
};

template <class T, int ROWS>
__global__ void __launch_bounds__(WARPS *WARP, 1)
    relay_kernel(const __grid_constant__ flag_op op, Progress *progress, flag_failure *failure)
{
    auto &posted = shared_as<Posted<T, ROWS>>();
    T *const room = reinterpret_cast<T *>(&shared_as<char>() + elimination_bytes<T, ROWS>(GROUP));
    const Relay<T, ROWS> relay = {{posted, op.a}, progress};
    for (FLAG_Dim left = blockIdx.x * GROUP; left < op.c.n; left += gridDim.x * GROUP) {
        Stretch<T> a(Extent(op), op.c, room, left, GROUP);
        a.columns = min(a.columns, GROUP);
        a.first_row = -flag_min(left, a.above);
        a.load(op.c, op.ku);
        relay.catch_up(a, flag_min(left, op.c.m));
        relay.factor(a, failure, op.first_column);
        a.store(op.c, true);
    }
}

/* Calls f(kernel, the bytes of its Elimination), or gives `otherwise`. With more rows to a lane, a
   loop over dense panels is faster. */
template <class R, class F>
R with_kernel(const flag_op &op, R otherwise, F f)
{
    const int rows = pieces(op.kl + BAND_PANEL, WARP);
    return with_type(op.c.type, [&](auto t) -> R {
        using T = decltype(t);
        if (rows <= 3)
            return f(relay_kernel<T, 3>, elimination_bytes<T, 3>(GROUP));
        if (rows <= 5)
            return f(relay_kernel<T, 5>, elimination_bytes<T, 5>(GROUP));
        return otherwise;
    });
}

size_t group_bytes(const flag_op &op)
{
    return GROUP * Extent(op).pitch() * flag_type_size(op.c.type);
}

} // namespace
} // namespace flag

using namespace flag;

bool flag_gpu_relay_fits(const flag_device *device, const flag_op *op)
{
    return op->kl + op->ku < HOPPER_SHARED_BYTES && Extent(*op).beside > 0 &&
           with_kernel(*op, false, [&](auto, size_t reserved) {
               return reserved + group_bytes(*op) <= most_shared_bytes(device) &&
                      sizeof(Progress) + ring_size(Extent(*op)) * reserved <= GPU_WORKSPACE_BYTES;
           });
}

/* There is a block for each group that a panel reaches, and some to load and store meanwhile. */
FLAG_Error flag_gpu_relay(flag_device *device, const flag_op *op)
{
    constexpr int SPARE_BLOCKS = 4;
    const flag_gpu *gpu = flag_gpu_of(device);
    const FLAG_Dim useful =
        flag_min(pieces(Extent(*op).beside, GROUP) + SPARE_BLOCKS, pieces(op->c.n, GROUP));
    return with_kernel(*op, FLAG_ERROR_BACKEND, [&](auto kernel, size_t reserved) {
        const Grid grid = {flag_min(useful, gpu->has.multiprocessors), WARPS * WARP,
                           reserved + group_bytes(*op), sizeof(Progress), true};
        return launch_grid(device, kernel, grid, *op, static_cast<Progress *>(gpu->workspace),
                           gpu->failure);
    });
}
