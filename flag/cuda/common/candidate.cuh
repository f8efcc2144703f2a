/* Choosing a pivot within a warp. */
#pragma once

#include "kernel.cuh"

namespace flag
{

constexpr int NOWHERE = INT_MAX;

/* The larger |re| + |im| wins, and then the earlier position. Sizes compare by their bits, with all
   NaN alike and above infinity, and a row that does not stand below zero. */
struct Candidate {
    unsigned high = 0, low = 0;
    int position = NOWHERE;

    Candidate() = default;

    template <class W>
    FLAG_DEVICE Candidate(W x, int position) : position(position)
    {
        constexpr unsigned NOT_A_NUMBER = 0x7ff00001;
        const double size = is_complex<W> ? fabs(real(x)) + fabs(imag(x)) : real(x);
        const unsigned bits = min(unsigned(__double2hiint(size) & INT_MAX), NOT_A_NUMBER);
        high = position == NOWHERE ? 0 : bits + 1;
        low = bits == NOT_A_NUMBER ? 0 : __double2loint(size);
    }

    FLAG_DEVICE uint64_t size() const
    {
        return uint64_t(high) << 32 | low;
    }

    /* It has no branch, on which the lanes would part. */
    FLAG_DEVICE bool beats(const Candidate &other) const
    {
        return (size() > other.size()) | ((size() == other.size()) & (position < other.position));
    }

    /* The lane that holds the warp's best. The high words nearly always decide. */
    FLAG_DEVICE int best_lane() const
    {
        const unsigned best = __reduce_max_sync(~0U, high);
        unsigned leaders = __ballot_sync(~0U, high == best);
        if ((leaders & (leaders - 1)) != 0 && best != 0) {
            const bool leads =
                (__reduce_max_sync(~0U, high == best ? low : 0) == low) && high == best;
            leaders =
                __ballot_sync(~0U, __reduce_min_sync(~0U, leads ? position : NOWHERE) == position);
        }
        return WARP - 1 - __clz(leaders);
    }
};

} // namespace flag
