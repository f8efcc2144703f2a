/* Thread groups as the rows of a block, for jobs of any size. A row is a power of two long: a part
   of a warp, whose reductions are shuffles among its lanes, or else the whole block. Then each warp
   leaves its result in shared memory, one barrier publishes those, and a second keeps the next
   reduction from overwriting them. */
#pragma once

#include <cstring>

#include "kernel.cuh"

namespace flag
{

constexpr int ROW_BLOCK = 256, LONGEST_ROW = 512;

/* The block for jobs with so many shares of work. */
inline dim3 rows_for(FLAG_Dim shares)
{
    unsigned length = 1;
    while (length < LONGEST_ROW && length < shares)
        length *= 2;
    return {length, length > WARP ? 1 : ROW_BLOCK / length};
}

FLAG_DEVICE FLAG_Dim row_in_grid()
{
    return FLAG_Dim(blockIdx.x) * blockDim.y + threadIdx.y;
}

/* Of this thread's part of a warp that is cut into parts of that width. */
FLAG_DEVICE unsigned mask_of(int width)
{
    const int first = (threadIdx.y * blockDim.x + threadIdx.x) % WARP & -width;
    return ~0U >> (WARP - width) << first;
}

FLAG_DEVICE void meet_in_row()
{
    if (blockDim.x > WARP)
        __syncthreads();
    else if (blockDim.x > 1)
        __syncwarp(mask_of(blockDim.x));
}

/* Over such a part. Every lane gets the result, if `merge` is commutative. */
template <class Value, class Merge>
FLAG_DEVICE Value fold_lanes(Value value, Merge merge, int width)
{
    for (int distance = width / 2; distance > 0; distance /= 2) {
        int words[sizeof(Value) / sizeof(int)];
        memcpy(words, &value, sizeof value);
#pragma unroll
        for (int &word : words)
            word = __shfl_xor_sync(mask_of(width), word, distance);
        Value other;
        memcpy(&other, words, sizeof other);
        value = merge(value, other);
    }
    return value;
}

/* The same over the row, as a barrier. */
template <class Value, class Merge>
FLAG_DEVICE Value fold_row(Value value, Merge merge)
{
    value = fold_lanes(value, merge, min(int(blockDim.x), WARP));
    if (blockDim.x > WARP) {
        __shared__ Value of_warps[LONGEST_ROW / WARP];
        if (lane() == 0)
            of_warps[warp()] = value;
        __syncthreads();
        value = of_warps[0];
        for (int k = 1; k < blockDim.x / WARP; k++)
            value = merge(value, of_warps[k]);
    }
    meet_in_row();
    return value;
}

} // namespace flag
