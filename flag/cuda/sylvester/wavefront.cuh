/* How the blocks that work on one equation share out its tiles and wait for each other.

   Square groups of tiles are handed out along anti-diagonals, so each tile depends on earlier ones
   alone. Those of a group read the same strips at about the same time, and share them in the L2
   cache. A pass ends when every tile is solved or stuck, which means that it has overflowed or
   depends on one that has. Neither that outcome nor a tile's bits depend on the timing. A block
   that has an equation to itself needs none of this: it stops at the first overflow, and resumes
   there. */
#pragma once

#include "backend/sylvester.h"
#include "cuda/tile/flow.cuh"

namespace flag::sylvester
{

/* The side of a group, in tiles */
constexpr int GROUP = 2;

/* What the blocks share. It starts as zeros, and an int for each tile follows it. */
struct Meeting {
    static constexpr int PASSES = MOST_SHRINKINGS + 1;

    unsigned long long maxima[2 + PASSES];
    int tickets[PASSES];
    int arrivals;
};

/* The same in all threads of a block, which make each call together. */
class Wavefront
{
    static constexpr int SOLVED = INT_MAX; /* a stuck tile has the number of the pass, from 1 */

    Meeting *const meeting;
    const bool is_half;
    int pass = 1, meetings = 0, reductions = 0;
    int diagonal = 0, earlier = 0; /* the latest anti-diagonal, and the groups before it */
    int ticket = 0;
    bool is_stuck = false;

    FLAG_DEVICE int *state(int i, int j) const
    {
        return reinterpret_cast<int *>(meeting + 1) + i + j * m;
    }

    FLAG_DEVICE bool find_group(int number, int &i, int &j)
    {
        const int rows = (m + GROUP - 1) / GROUP, columns = (n + GROUP - 1) / GROUP;
        for (; diagonal < rows + columns - 1; diagonal++) {
            const int first = max(0, diagonal - rows + 1);
            const int last = min(is_half ? diagonal / 2 : diagonal, columns - 1);
            j = first + number - earlier;
            i = diagonal - j;
            if (j <= last)
                return true;
            earlier += last - first + 1;
        }
        return false;
    }

public:
    const int m, n; /* in tiles, of which the lower half counts if `is_half` */
    const int blocks, rank = blockIdx.x % blocks;

    FLAG_DEVICE Wavefront(Meeting *meeting, int m, int n, bool is_half, int blocks)
        : meeting(meeting), is_half(is_half), m(m), n(n), blocks(blocks)
    {
    }

    FLAG_DEVICE void meet()
    {
        __syncthreads();
        if (blocks == 1)
            return;
        meetings++;
        if (threadIdx.x == 0) {
            __threadfence();
            atomicAdd(&meeting->arrivals, 1);
            while (acquire(&meeting->arrivals) < meetings * blocks) {
            }
        }
        __syncthreads();
    }

    /* The largest x of all threads in all blocks. None may be negative or NaN. */
    template <int WARPS>
    FLAG_DEVICE double largest(double x)
    {
        __shared__ double of_warp[WARPS];
#pragma unroll
        for (int distance = WARP / 2; distance > 0; distance /= 2)
            x = fmax(x, from_lane(x, lane() ^ distance));
        if (lane() == 0)
            of_warp[warp()] = x;
        __syncthreads();
        for (const double other : of_warp)
            x = fmax(x, other);
        if (blocks > 1 && threadIdx.x == 0)
            atomicMax(&meeting->maxima[reductions], __double_as_longlong(x));
        meet();
        return blocks > 1 ? __longlong_as_double(__ldcg(&meeting->maxima[reductions++])) : x;
    }

    /* Gives this block's next tile in the pass, if there is one. */
    FLAG_DEVICE bool take(int &i, int &j)
    {
        if (blocks == 1 && is_stuck)
            return false;
        for (;; ticket++) {
            if (blocks > 1)
                ticket = next_ticket(&meeting->tickets[pass - 1]);
            if (!find_group(ticket / (GROUP * GROUP), i, j))
                return false;
            i = i * GROUP + ticket % GROUP;
            j = j * GROUP + ticket / GROUP % GROUP;
            if (i < m && j < n && (!is_half || i >= j) &&
                (blocks == 1 || pass == 1 ||
                 from_first_thread([&] { return acquire(state(i, j)); }) != SOLVED))
                return true;
        }
    }

    /* Waits for a tile, and returns whether it is solved. Then all above it and left of it are. */
    FLAG_DEVICE bool await(int i, int j) const
    {
        if (blocks == 1)
            return true;
        const int *watched = is_half && i < j ? state(j, i) : state(i, j);
        int now = threadIdx.x == 0 ? 0 : SOLVED;
        while (now < pass)
            now = acquire(watched);
        return __syncthreads_and(now == SOLVED);
    }

    FLAG_DEVICE void finish(int i, int j, bool is_solved)
    {
        __syncthreads();
        ticket += is_solved;
        is_stuck |= !is_solved;
        if (blocks > 1 && threadIdx.x == 0)
            asm volatile("st.release.gpu.global.b32 [%0], %1;" ::"l"(state(i, j)),
                         "r"(is_solved ? SOLVED : pass)
                         : "memory");
    }

    /* Waits for the other blocks, and returns whether all tiles are solved. */
    template <int WARPS>
    FLAG_DEVICE bool end_pass()
    {
        const bool is_done = largest<WARPS>(is_stuck ? 1.0 : 0.0) == 0.0;
        pass++;
        is_stuck = false;
        diagonal = earlier = 0;
        return is_done;
    }
};

} // namespace flag::sylvester
