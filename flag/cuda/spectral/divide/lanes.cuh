/* Loops that some lanes of a warp share. */
#pragma once

#include <cstring>

#include "cuda/common/kernel.cuh"

namespace flag::divide
{

/* put(i, get(i)) for each i of a range, with AHEAD gets under way at a time. The compiler would not
   move them past a put or a test, so whole rounds have none. */
template <int AHEAD, class Get, class Put>
FLAG_DEVICE void for_each_ahead(int first, int end, int step, Get get, Put put)
{
    const auto round = [&](bool is_whole) {
        decltype(get(0)) got[AHEAD];
#pragma unroll
        for (int k = 0; k < AHEAD; k++)
            got[k] = get(is_whole ? first + k * step : min(first + k * step, end - 1));
#pragma unroll
        for (int k = 0; k < AHEAD; k++)
            if (is_whole || first + k * step < end)
                put(first + k * step, got[k]);
    };
#pragma unroll 1
    for (; first + (AHEAD - 1) * step < end; first += AHEAD * step)
        round(true);
    if (first < end)
        round(false);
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

    /* Merges the lanes' values by +, with the same bits in each. */
    template <class X>
    FLAG_DEVICE X sum(X x) const
    {
#pragma unroll 1
        for (int distance = 1; distance < count; distance *= 2) {
            int words[sizeof(X) / sizeof(int)];
            memcpy(words, &x, sizeof x);
#pragma unroll
            for (int &word : words)
                word = __shfl_xor_sync(~0U, word, distance);
            X other;
            memcpy(&other, words, sizeof x);
            x = x + other;
        }
        return x;
    }

    /* The same for term(i), with i from 0 to end - 1. */
    template <class F>
    FLAG_DEVICE auto sum(int end, F term) const
    {
        decltype(term(0)) total = {};
        share(end, term, [&](int, const auto &x) { total = total + x; });
        return sum(total);
    }

    FLAG_DEVICE bool must_go_along(bool has_work) const
    {
        return count == 1 ? has_work : __any_sync(~0U, has_work);
    }
};

} // namespace flag::divide
