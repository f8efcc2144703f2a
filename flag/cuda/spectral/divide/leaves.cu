/* The lowest levels of the tree. A warp solves a leaf in shared memory, by merging its columns in
   pairs, then in fours and so on. Each lane has one column of one merge, and a barrier of the warp
   follows each step. */
#include "tree.cuh"

namespace flag::divide
{
namespace
{

constexpr int PITCH = LEAF + 1;

/* q := q times the mixer, for the block q of a merge. The halves of its rows take turns, and wait
   in registers while other lanes read them. A lane that is not in a merge has one of size 0. */
template <bool SQUARED>
FLAG_DEVICE void mix(const Merge &merge, int c, Side side, double *q)
{
    const Mixer<SQUARED> mixer(Lanes{1}, merge, c, side);
#pragma unroll 1
    for (int h = 0; h < 2; h++) {
        const Half half = merge.half(h);
        double sums[LEAF / 2] = {};
        const auto add = [&](int slot, double factor) {
            const double *column = q + half.first + merge.source_in(half, slot) * PITCH;
#pragma unroll
            for (int r = 0; r < LEAF / 2; r++)
                if (r < half.size)
                    sums[r] = fma(column[r], factor, sums[r]);
        };
        if (c < merge.live)
            mixer.for_each(Lanes{1}, half, add);
        else if (merge.dead_slot(half, c) < half.size)
            add(merge.dead_slot(half, c), 1.0);
        __syncwarp();
#pragma unroll
        for (int r = 0; r < LEAF / 2; r++)
            if (r < half.size)
                q[half.first + r + merge.place[c] * PITCH] = sums[r];
    }
    __syncwarp();
}

template <bool SQUARED>
__global__ void __launch_bounds__(WARP, 16) leaf_kernel(const __grid_constant__ Level level)
{
    constexpr int SIDES = SQUARED ? 2 : 1;
    __shared__ double vectors[SIDES][LEAF * PITCH];
    alignas(16) __shared__ char memory[LEAF * Columns::BYTES];
    const Columns columns = Columns::within(memory, LEAF);

    const Part leaf = level.part(blockIdx.x);
    const int own = leaf.first + lane();
    const double scale = level.scales[leaf.member];
    const double d = Level::scaled(level.d, leaf.member, own, scale);
    const double e = Level::scaled(level.e, leaf.member, own, scale);
    const double e_before = Level::scaled(level.e, leaf.member, own - 1, scale);
    const bool is_last = own == level.n - 1;
    columns.values[lane()] = !SQUARED ? d - fabs(e) - fabs(e_before) : is_last ? fabs(d) : 0.0;
    for (int side = 0; side < SIDES; side++) {
        const double one = side == LEFT_VECTORS && is_last && d < 0 ? -1.0 : 1.0;
        for (int j = 0; j < LEAF; j++)
            vectors[side][lane() + j * PITCH] = j == lane() ? one : 0.0;
    }
    __syncwarp();

    for (int left = 1; left < leaf.size; left *= 2) {
        const int first = lane() & -2 * left, c = lane() - first, tear = first + left - 1;
        const bool merges = lane() < leaf.size && first + left < leaf.size;
        Merge merge = {columns.from(first),
                       {},
                       merges ? min(2 * left, leaf.size - first) : 0,
                       merges ? left : 0};
        const double tear_d = from_lane(d, tear), tear_e = from_lane(e, tear);
        double z = 0.0;
        if (merges)
            z = merge.z_of<SQUARED>(merge.couple<SQUARED>(tear_d, tear_e, level.epsilon()), c,
                                    vectors[RIGHT_VECTORS][tear + (c >= left) + lane() * PITCH]);

        const unsigned alive = __ballot_sync(~0U, z != 0) >> first;
        const auto live_among = [=](int count) { return __popc(alive & ((1ULL << count) - 1)); };
        merge.live = live_among(merge.size);
        merge.live_left = live_among(merge.left);
        merge.live_before[c] = live_among(c);
        __syncwarp();
        if (merges)
            merge.number(c, z);
        __syncwarp();
        merge.solve<SQUARED>(Lanes{1}, c);
        __syncwarp();
        if (merges)
            merge.sort<SQUARED>(Lanes{1}, c);
        merge.correct<SQUARED>(Lanes{1}, c);
        __syncwarp();
#pragma unroll 1
        for (int side = 0; side < SIDES; side++)
            mix<SQUARED>(merge, c, Side(side), vectors[side] + first * (PITCH + 1));
    }

    if (lane() >= leaf.size)
        return;
    level.columns.values[leaf.member * level.n + own] = columns.values[lane()];
    for (int side = 0; side < SIDES; side++)
        for (int j = 0; j < leaf.size; j++)
            store_real(level.vectors[side], leaf.member, own, level.column_at(leaf, j),
                       vectors[side][lane() + j * PITCH]);
}

} // namespace

FLAG_Error solve_leaves(flag_device *device, const Level &level)
{
    return with_poles(level, [&](auto squared) {
        return launch_kernel(device, leaf_kernel<squared.value>, level.parts(), WARP, level);
    });
}

} // namespace flag::divide
