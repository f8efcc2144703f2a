/* What the plane rotations of the small decompositions share. */
#pragma once

#include "cuda/batch/scalars.cuh"

namespace flag
{

template <class T>
constexpr Real<T> EPSILON = is_single<T> ? 0x1p-23 : 0x1p-52;

/* In a scaled matrix, a pair with a smaller sum of squares is not worth a rotation. */
template <class T>
constexpr Real<T> LEAST_SQUARES = is_single<T> ? 0x1p-100 : 0x1p-900;

/* About 20 bits, of normal numbers */
FLAG_DEVICE float estimated_reciprocal_root(float x)
{
    asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

/* Without the cases of reciprocal_root, which lengthen a chain of rotations */
FLAG_DEVICE double reciprocal_root_of_normal(double x)
{
    const double y = estimated_reciprocal_root(x), error = fma(-x * y, y, 1.0);
    return fma(fma(0.375, error, 0.5), error * y, y);
}

FLAG_DEVICE float reciprocal_root_of_normal(float x)
{
    const float y = estimated_reciprocal_root(x);
    return fma(fma(-x * y, y, 1.0F), 0.5F * y, y);
}

} // namespace flag
