/* Loops that some lanes of a warp share. */
#pragma once

#include "cuda/common/kernel.cuh"

namespace flag::divide
{

/* put(i, get(i)) for each i of a range, with AHEAD gets under way at a time. The compiler would not
   move them past a put or the loop's test. */
template <int AHEAD, class Get, class Put>
FLAG_DEVICE void for_each_ahead(int first, int end, int step, Get get, Put put)
{
#pragma unroll 1
    for (; first < end; first += AHEAD * step) {
        decltype(get(0)) got[AHEAD];
#pragma unroll
        for (int k = 0; k < AHEAD; k++)
            got[k] = get(min(first + k * step, end - 1));
#pragma unroll
        for (int k = 0; k < AHEAD; k++)
            if (first + k * step < end)
                put(first + k * step, got[k]);
    }
}

/* Neighbouring lanes that share a loop. Unless a lane is alone, its whole warp goes along. */
struct Lanes {
    int count; /* a power of two */

    FLAG_DEVICE int rank() const
    {
        return threadIdx.x & (count - 1);
    }

    template <int AHEAD = 4, class Get, class Put>
    FLAG_DEVICE void share(int end, Get get, Put put) const
    {
        for_each_ahead<AHEAD>(rank(), end, count, get, put);
    }

    /* The sum of term(i) for i from 0 to end - 1. */
    template <class F>
    FLAG_DEVICE auto sum(int end, F term) const
    {
        decltype(term(0)) total = 0;
        share(end, term, [&](int, auto x) { total += x; });
        return sum(total);
    }

    /* Merges the lanes' values, with the same bits in each. */
    template <class X, class F>
    FLAG_DEVICE X fold(X x, F merge) const
    {
#pragma unroll
        for (int distance = 1; distance < WARP; distance *= 2)
            if (distance < count)
                x = merge(x, __shfl_xor_sync(~0U, x, distance));
        return x;
    }

    template <class X>
    FLAG_DEVICE X sum(X x) const
    {
        return fold(x, [](X p, X q) { return p + q; });
    }

    FLAG_DEVICE bool must_go_along(bool has_work) const
    {
        return count == 1 ? has_work : __any_sync(~0U, has_work);
    }
};

} // namespace flag::divide
