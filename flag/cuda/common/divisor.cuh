/* Division of small indices by a number that the host knows. */
#pragma once

#include "number.cuh"

namespace flag
{

/* Both numbers lie below 2^15. */
struct Divisor {
    unsigned reciprocal;

    Divisor() = default;
    explicit Divisor(unsigned d) : reciprocal(((1U << 31) + d - 1) / d)
    {
    }

    FLAG_DEVICE int into(int x) const
    {
        return __umulhi(2 * x, reciprocal);
    }
};

} // namespace flag
