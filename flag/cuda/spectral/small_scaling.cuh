/* Takes the largest element of a small matrix to between 1 and 4. If that is subnormal, the factor
   is beyond the range, and so comes in two parts. */
#pragma once

#include "cuda/common/exponent.cuh"

namespace flag
{

template <class T>
struct Scaling {
    using R = Real<T>;

    Exponent<T> largest, lifted; /* the second is after the first part for a subnormal matrix */

    FLAG_DEVICE void include(T x)
    {
        largest.with(x);
        lifted.with(x * Exponent<T>().scale());
    }

    FLAG_DEVICE bool is_finite() const
    {
        return largest.is_finite();
    }

    FLAG_DEVICE T applied(T x) const
    {
        return x * largest.scale() * second_part();
    }

    FLAG_DEVICE R undone(R x) const
    {
        return x / second_part() / largest.scale();
    }

private:
    FLAG_DEVICE R second_part() const
    {
        return largest.bits == 0 ? lifted.scale() : R(1);
    }
};

} // namespace flag
