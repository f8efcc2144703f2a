/* The scalars of a Householder reflector, for a column with the head alpha and the tail x.

   Kernels sum the squares of x and its products with other columns in one pass, with the column
   scaled by a power of two. Where the sum shows that the guess was bad, they try again. */
#pragma once

#include "kernel.cuh"

namespace flag
{

template <class W>
FLAG_DEVICE double square(W x)
{
    return real(less_product(W{}, negated(x), x));
}

/* x 2^exponent, in two steps, since that power itself may be out of range. */
template <class W>
FLAG_DEVICE W raised(W x, int exponent)
{
    const auto power = [](int e) { return __hiloint2double((1023 + e) << 20, 0); };
    return x * power(exponent >> 1) * power(exponent - (exponent >> 1));
}

/* The exponent to scale by, given that this one led to a squared norm of `total`. It stays as it is
   if the norm is near enough to 1, or cannot get there. Near enough is `strictly` so if the column
   meets numbers at the ends of the range. Widened floats never do. */
template <class T>
FLAG_DEVICE int better_exponent(int exponent, double total, bool strictly)
{
    constexpr int MOST = 1080, OUT_OF_RANGE = 1024;
    const bool is_far = strictly ? total < 0.25 || total > 4.0 : total < 0x1p-100 || total > 0x1p100;
    if (!std::is_same_v<T, Wide<T>> || !is_far)
        return exponent;
    const int found = total == 0.0 ? -OUT_OF_RANGE : isinf(total) ? OUT_OF_RANGE : ilogb(total);
    return max(-MOST, min(exponent - found / 2, MOST));
}

/* Whether the head of a column, and the product of its tail with x, are far from those ends. */
template <class W>
FLAG_DEVICE bool is_ordinary(W first, W product)
{
    const double size = fabs(real(product)) + fabs(imag(product));
    return size > 0x1p-900 && size + fabs(real(first)) + fabs(imag(first)) < 0x1p900;
}

/* All but tau refer to the scaled column. */
template <class W>
struct Reflector {
    W tau = {};
    W head = {};  /* of the vector, before it is scaled to 1 */
    W scale = {}; /* what does that */
    double beta;  /* what alpha becomes */

    Reflector() = default;

    FLAG_DEVICE Reflector(W alpha, double squares) : beta(real(alpha))
    {
        if (squares == 0.0 && imag(alpha) == 0.0)
            return;
        beta = -copysign(sqrt(square(alpha) + squares), real(alpha));
        head = alpha - make<W>(beta);
        if constexpr (is_complex<W>) {
            tau = head * (-1.0 / beta);
            scale = conj_if(true, head) * (1.0 / square(head));
        } else {
            tau = -head / beta;
            scale = 1.0 / head;
        }
    }

    /* conj(tau) v^H c, from the head of a column c and the product of x with its tail */
    FLAG_DEVICE W share_of(W first, W product) const
    {
        return conj_if(true, tau) * (first + conj_if(true, scale) * product);
    }
};

/* sum + conj(x) y */
template <class W>
FLAG_DEVICE W plus_dot(W sum, W x, W y)
{
    return less_product(sum, negated(y), x);
}

/* y - x f */
template <class W>
FLAG_DEVICE W less_multiple(W y, W x, W f)
{
    return less_product(y, x, conj_if(true, f));
}

} // namespace flag
