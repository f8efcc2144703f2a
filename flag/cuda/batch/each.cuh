/* A kernel that gives a thread to each element of each member's result. Nothing is shared. */
#pragma once

#include "batch.h"
#include "cuda/common/kernel.cuh"

namespace flag
{

constexpr int EACH_THREADS = 256;

/* A rule gets the member's operation, with its record of failures, and the element. */
template <class Rule>
__global__ void __launch_bounds__(EACH_THREADS)
    each_kernel(const flag_op op, FLAG_Dim m, FLAG_Dim n)
{
    const bool flipped = runs_along_rows(op.c);
    const FLAG_Dim along = flipped ? n : m, size = m * n;
    for (FLAG_Dim e = FLAG_Dim(blockIdx.x) * EACH_THREADS + threadIdx.x; e < size * op.c.count;
         e += FLAG_Dim(gridDim.x) * EACH_THREADS) {
        const FLAG_Dim k = e / size, y = (e - k * size) / along, x = e - k * size - y * along;
        const FLAG_Dim i = flipped ? y : x, j = flipped ? x : y;
        flag_op member = flag_member_op(&op, k);
        member.failures = op.failures != nullptr ? op.failures + k : nullptr;
        if (flag_region_holds(op.region, i, j))
            Rule::apply(member, i, j);
    }
}

/* Takes the first m rows of c. */
template <class Rule>
FLAG_Error launch_each(flag_device *device, const flag_op &op, FLAG_Dim m)
{
    constexpr FLAG_Dim MOST_BLOCKS = 1 << 16;
    const FLAG_Dim blocks = flag_min(pieces(m * op.c.n * op.c.count, EACH_THREADS), MOST_BLOCKS);
    return launch_kernel(device, each_kernel<Rule>, blocks, EACH_THREADS, op, m, op.c.n);
}

} // namespace flag
