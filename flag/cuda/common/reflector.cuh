/* The scalars of a Householder reflector, as LAPACK's larfg gives them, for a column with the head
   alpha and the tail x.

   Kernels sum the squares of x and its products with other columns in one pass, with the column
   scaled by a power of two. Where the sum shows that the guess was bad, they try again. */
#pragma once

#include "kernel.cuh"

namespace flag
{

/* Widened floats have room to spare. */
template <class T>
constexpr bool is_scaled = std::is_same_v<T, Wide<T>>;

/* But what rounding leaves of dependent columns shrinks with each step that they spend in wide
   registers. A squared norm below this is zero in single precision, and no scaled column has it. */
constexpr double NEGLIGIBLE = 0x1p-600;

/* x 2^exponent, in two steps, since that power itself may be out of range. */
template <class W>
FLAG_DEVICE W raised(W x, int exponent)
{
    const auto power = [](int e) { return __hiloint2double((1023 + e) << 20, 0); };
    return x * power(exponent >> 1) * power(exponent - (exponent >> 1));
}

/* The exponent to scale by, given that this one led to a squared norm of `total`. It stays as it is
   if the norm is near enough to 1, or cannot get there. Near enough is `strictly` so if the column
   meets numbers at the ends of the range. */
template <class T>
FLAG_DEVICE int better_exponent(int exponent, double total, bool strictly)
{
    constexpr int MOST = 1080, OUT_OF_RANGE = 1024;
    const bool is_far =
        strictly ? total < 0.25 || total > 4.0 : total < 0x1p-100 || total > 0x1p100;
    if (!is_scaled<T> || !is_far)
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
    using R = Real<W>;

    W tau;
    W head;  /* of the vector, before it is scaled to 1 */
    W scale; /* what does that */
    R beta;  /* what alpha becomes */

    Reflector() = default;

    FLAG_DEVICE Reflector(W alpha, R squares)
    {
        const R total = square(alpha) + squares, inverse = reciprocal_root(total);
        const bool is_identity =
            (squares == 0 && imag(alpha) == 0) || (is_scaled<W> && total < NEGLIGIBLE);
        const R rough = total * inverse;
        const R norm = fma(fma(-rough, rough, total), R(0.5) * inverse, rough);
        beta = is_identity ? real(alpha) : -copysign(norm, real(alpha));
        head = alpha - make<W>(beta);
        tau = head * copysign(inverse, real(alpha));
        if constexpr (is_complex<W>)
            scale = conj_if(true, head) * reciprocal(square(head));
        else
            scale = reciprocal(head);
        if (is_identity)
            tau = scale = W{};
    }

    /* conj(tau) v^H c, from the head of a column c and the product of x with its tail */
    FLAG_DEVICE W share_of(W first, W product) const
    {
        return conj_if(true, tau) * (first + conj_if(true, scale) * product);
    }
};

} // namespace flag
