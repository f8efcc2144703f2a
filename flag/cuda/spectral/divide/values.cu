/* The values: their scaling, their merges and their delivery. All merges of a level take three
   launches: deflation, the roots, and what follows from all roots. The columns' data lie in global
   memory. */
#include <initializer_list>

#include "cuda/batch/report.cuh"
#include "tree.cuh"

namespace flag::divide
{
namespace
{

constexpr int MOST_THREADS = 1024;

/* How many threads before this one hold a true `flag`. `total` grows by those of the block. */
FLAG_DEVICE int count_before(bool flag, int &total)
{
    __shared__ int of_warp[MOST_THREADS / WARP];
    const unsigned flags = __ballot_sync(~0U, flag);
    if (lane() == 0)
        of_warp[warp()] = __popc(flags);
    __syncthreads();
    const int before = Lanes{WARP}.sum(lane() < warp() ? of_warp[lane()] : 0);
    total += __syncthreads_count(flag);
    return before + __popc(flags & ((1U << lane()) - 1));
}

/* A block to a member. */
__global__ void scale_kernel(const __grid_constant__ Level level)
{
    __shared__ int bits;
    if (threadIdx.x == 0)
        bits = 0;
    __syncthreads();
    Exponent<double> largest;
    for (int i = threadIdx.x; i < level.n; i += blockDim.x)
        largest.with(Level::scaled(level.d, blockIdx.x, i, 1.0))
            .with(Level::scaled(level.e, blockIdx.x, i, 1.0));
    atomicMax(&bits, largest.bits);
    __syncthreads();
    largest.bits = bits;
    if (threadIdx.x == 0)
        level.scales[blockIdx.x] = largest.is_finite() ? largest.scale() : 0.0;
}

/* A block counts the live columns of a merge, and after a barrier numbers all of them. */
template <bool SQUARED>
__global__ void __launch_bounds__(MOST_THREADS) deflate_kernel(const __grid_constant__ Level level)
{
    const Part part = level.part(blockIdx.x);
    Merge merge = level.merge(part, {});
    const int tear = part.first + part.left - 1;
    const double scale = level.scales[part.member];
    const Coupling coupling =
        merge.couple<SQUARED>(Level::scaled(level.d, part.member, tear, scale),
                              Level::scaled(level.e, part.member, tear, scale), level.epsilon());
    const auto z_of = [&](int i) {
        const double edge = load_real(level.vectors[RIGHT_VECTORS], part.member,
                                      tear + (i >= part.left), part.first + i);
        return merge.z_of<SQUARED>(coupling, i, edge);
    };

    for (int first = 0; first < part.size; first += blockDim.x) {
        const int i = first + threadIdx.x, earlier = merge.live;
        const int before = count_before(i < part.size && z_of(i) != 0, merge.live);
        if (i < part.size)
            merge.live_before[i] = earlier + before;
    }
    __syncthreads();
    merge.live_left = merge.live_before[part.left];
    for (int i = threadIdx.x; i < part.size; i += blockDim.x)
        merge.number(i, z_of(i));
    if (threadIdx.x == 0)
        level.tallies[blockIdx.x] = merge;
}

template <bool SQUARED>
__global__ void __launch_bounds__(COLUMN_THREADS, COLUMN_BLOCKS)
    roots_kernel(const __grid_constant__ Level level, const Deal deal)
{
    level.merge(deal.item()).solve<SQUARED>(deal.lanes, deal.column());
}

template <bool SQUARED>
__global__ void __launch_bounds__(COLUMN_THREADS, COLUMN_BLOCKS)
    correct_kernel(const __grid_constant__ Level level, const Deal deal)
{
    const Merge merge = level.merge(deal.item());
    merge.sort<SQUARED>(deal.lanes, deal.column());
    merge.correct<SQUARED>(deal.lanes, deal.column());
}

/* A block to a member. Dividing by a scale of 0 gives NaN. */
__global__ void deliver_kernel(const __grid_constant__ Level level, const Report report)
{
    const Part all = level.part(blockIdx.x);
    const double scale = level.scales[all.member];
    const double largest = level.d.type == FLAG_FLOAT ? FLT_MAX : DBL_MAX;
    bool has_failed = false;
    for (int i = threadIdx.x; i < level.n; i += blockDim.x) {
        const double value = level.columns.values[all.member * level.n + i] / scale;
        store_real(level.d, all.member, level.column_at(all, i), 0, value);
        has_failed |= !(fabs(value) <= largest);
    }
    has_failed = __syncthreads_count(has_failed) > 0;
    if (threadIdx.x == 0)
        report.member(all.member, has_failed ? FLAG_ERROR_SINGULAR : FLAG_SUCCESS, 0);
}

int threads_for_a_part(const Level &level)
{
    return flag_min(pieces(level.largest_part(), WARP) * WARP, MOST_THREADS);
}

} // namespace

FLAG_Error find_scales(flag_device *device, const Level &root)
{
    return launch_kernel(device, scale_kernel, root.parts(), threads_for_a_part(root), root);
}

FLAG_Error merge_values(flag_device *device, const Level &level)
{
    const Deal deal(level.lanes(4), level.largest_part());
    return with_poles(level, [&](auto squared) {
        FLAG_Error error = launch_kernel(device, deflate_kernel<squared.value>, level.parts(),
                                         threads_for_a_part(level), level);
        for (const auto kernel : {roots_kernel<squared.value>, correct_kernel<squared.value>})
            if (error == FLAG_SUCCESS)
                error = launch_kernel(device, kernel, level.parts() * deal.blocks, COLUMN_THREADS,
                                      level, deal);
        return error;
    });
}

FLAG_Error deliver_values(flag_device *device, const Level &root, const flag_op &op)
{
    return launch_kernel(device, deliver_kernel, root.parts(), threads_for_a_part(root), root,
                         report_of(device, op));
}

} // namespace flag::divide
