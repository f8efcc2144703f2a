/* Scaling by powers of two in the precision of the elements, by integer arithmetic on their bits.
 */
#pragma once

#include "number.cuh"

namespace flag
{

/* The largest binary exponent among some numbers and their parts. */
template <class T>
struct Exponent {
    using R = Real<T>;
    static constexpr bool IS_SINGLE = sizeof(R) == sizeof(float);
    static constexpr int ONE = IS_SINGLE ? 1 << 23 : 1 << 20, FIELD = INT_MAX & -ONE;

    int bits = 0;

    FLAG_DEVICE Exponent &with(T x)
    {
        const R parts[] = {real(x), imag(x)};
#pragma unroll
        for (int k = 0; k < PARTS<T>; k++) {
            if constexpr (IS_SINGLE)
                bits = max(bits, __float_as_int(parts[k]) & FIELD);
            else
                bits = max(bits, __double2hiint(parts[k]) & FIELD);
        }
        return *this;
    }

    FLAG_DEVICE bool is_finite() const
    {
        return bits != FIELD;
    }

    /* It takes the largest of them to between 1 and 4, and a subnormal one to at least epsilon. */
    FLAG_DEVICE R scale() const
    {
        const int inverse = FIELD - ONE - min(bits, FIELD - 2 * ONE);
        if constexpr (IS_SINGLE)
            return __int_as_float(inverse);
        else
            return __hiloint2double(inverse, 0);
    }
};

/* x / d, over the whole range. */
template <class T>
FLAG_DEVICE T divided(T x, T d)
{
    if constexpr (std::is_same_v<T, Complex<float>>) {
        const float scale = Exponent<T>().with(d).scale() * 0.25F;
        d = d * scale;
        const T y = x * scale * conj_if(true, d);
        return {y.re / square(d), y.im / square(d)};
    } else {
        return x / d;
    }
}

} // namespace flag
