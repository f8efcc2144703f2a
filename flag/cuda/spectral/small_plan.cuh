/* How small.cu shares out the threads and the shared memory of a block among members. */
#pragma once

#include "cuda/batch/group.cuh"
#include "small_member.cuh"
#include "sturm.cuh"

namespace flag
{

constexpr int FEWEST_WORKERS = SMALL_WORKERS / WARP; /* each member needs a lane to iterate */

/* Groups grow until a block needs no more than this, and until there are so many blocks. */
constexpr int GOOD_BLOCK_BYTES = 44 << 10, GOOD_BLOCKS_PER_MULTIPROCESSOR = 2;

/* About so many sweeps take the time of forming the factors. */
constexpr int MOST_BUFFERED_SWEEPS = 12;

template <class T>
struct SmallProgress {
    Scaling<T> scaling;
    bool has_converged;
};

inline bool wants_vectors(const flag_op &op)
{
    return op.a.n > 0 || op.b.n > 0;
}

/* A member's shared memory, in bytes. The reflectors lie in the second buffer until the factors are
   formed, and the rows for multisection start in the first. */
struct SmallPlan {
    int group_shift, sweeps; /* in a buffer */
    int cs, buffers[2], diagonals, matrix, bytes;

    SmallPlan(const flag_op &op, int workers, int buffered)
        : group_shift(__builtin_ctz(workers)), sweeps(buffered)
    {
        const flag_view &a = op.alpha.stored;
        const int m = int(a.m), n = int(a.n), sides = op.kind == OP_SVD ? 2 : 1;
        const int size = int(flag_type_size(a.type)), part = int(flag_type_size(op.c.type));
        const int rotations = sweeps * sides * n * 2 * part, reflectors = sides * n * 2 * size;
        const int row = op.kind == OP_SVD ? sizeof(SturmRow<true>) : sizeof(SturmRow<false>);
        const int rows = wants_vectors(op) ? 0 : padded_sturm_rows(sides * n) * row;
        cs = (m + int(op.b.m)) | 1;
        buffers[0] = rounded_up(sizeof(SmallProgress<Z>), VECTOR_BYTES);
        buffers[1] = rounded_up(buffers[0] + rotations, VECTOR_BYTES);
        diagonals = max(buffers[1] + max(rotations, reflectors), buffers[0] + rows);
        matrix = rounded_up(diagonals + (2 * n + 1) * part, VECTOR_BYTES);
        const int end = matrix + cs * (op.kind == OP_SVD ? n : n + 1) * size;

        /* The groups of a warp, and the lanes that iterate, start in different banks. */
        bytes = rounded_up(end, BANK_BYTES) + max(workers * size % BANK_BYTES, VECTOR_BYTES);
    }

    __host__ __device__ int members() const
    {
        return SMALL_WORKERS >> group_shift;
    }
};

/* Longer buffers take the room that a multiprocessor's blocks leave. */
inline SmallPlan plan_for(const flag_device *device, const flag_op &op)
{
    const int multiprocessors = flag_gpu_of(device)->has.multiprocessors;
    const auto load = [&](const SmallPlan &plan) {
        return pieces(flag_member_count(op.c), plan.members() * multiprocessors);
    };
    int workers = FEWEST_WORKERS;
    const auto is_good = [&](const SmallPlan &plan) {
        return plan.members() * plan.bytes <= GOOD_BLOCK_BYTES &&
               load(plan) > GOOD_BLOCKS_PER_MULTIPROCESSOR;
    };
    while (workers < SMALL_WORKERS && !is_good(SmallPlan(op, workers, 1)))
        workers *= 2;
    const auto fits = [&](const SmallPlan &plan) {
        constexpr int RESERVED_BYTES = 1 << 10;
        return load(plan) * (plan.members() * plan.bytes + RESERVED_BYTES) <=
               FLAG_Dim(most_shared_bytes(device));
    };
    int sweeps = min(MOST_BUFFERED_SWEEPS, int(op.c.m + 1) / 2);
    while (sweeps > 1 && !fits(SmallPlan(op, workers, sweeps)))
        sweeps /= 2;
    return {op, workers, sweeps};
}

} // namespace flag
