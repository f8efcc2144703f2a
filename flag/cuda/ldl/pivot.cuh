/* What the kernels of L D L' share: the stored triangle, and division by a block of D. */
#pragma once

#include "backend/ldl.h"
#include "cuda/common/kernel.cuh"
#include "kernels.h"

namespace flag::ldl
{

constexpr int MOST_COLUMNS = FLAG_LDL_WIDEST + 1;

/* A view of member k, from an element on. */
template <class T>
struct Matrix {
    T *data;
    FLAG_Dim rs, cs;

    FLAG_DEVICE Matrix(const flag_view &v, FLAG_Dim k, FLAG_Dim i = 0, FLAG_Dim j = 0)
        : data(static_cast<T *>(v.data) + k * v.ms + i * v.rs + j * v.cs), rs(v.rs), cs(v.cs)
    {
    }

    FLAG_DEVICE T &operator()(int i, int j = 0) const
    {
        return data[i * rs + j * cs];
    }

    /* The element or its mirror image, whichever is in the lower triangle */
    FLAG_DEVICE T &stored(int i, int j) const
    {
        return (*this)(max(i, j), min(i, j));
    }
};

/* Whether a block of D reaches from column j - 1 of member k into column j. */
template <class T>
FLAG_DEVICE bool continues_block(const flag_op &op, FLAG_Dim k, int j)
{
    return j > 0 && !is_zero(Matrix<T>(op.b, k)(j - 1));
}

template <class T>
FLAG_DEVICE double size_of(T x)
{
    return is_complex<T> ? flag_ldl_size(real(x), imag(x)) : fmin(fabs(double(real(x))), HUGE_VAL);
}

template <class T>
FLAG_DEVICE T real_if(bool is_real, T x)
{
    return is_real ? make<T>(real(x)) : x;
}

/* How a column of L = W inv(D) follows from the same column of W and from its partner, which is
   the other one of a block of order 2. */
template <class T>
struct Inverse {
    using W = Wide<T>;

    W weight, factor;
    double shift; /* a power of two, which takes the divisor close to 1 */
    int partner;  /* as an offset, so 0 for a block of order 1 */

    FLAG_DEVICE T of(T own, T partners) const
    {
        const W x = partner == 0 ? widen(own) : weight * widen(own) - widen(partners);
        return narrow<T>(x * shift * factor);
    }

    /* A zero pivot has only zeros below it. */
    FLAG_DEVICE static Inverse single(T d)
    {
        const double shift = shift_for(widen(d));
        return {{}, is_zero(d) ? W{} : inverted(widen(d) * shift), shift, 0};
    }

    /* The block is divided by its subdiagonal, which keeps the determinant near -1. */
    FLAG_DEVICE static void pair(bool hermitian, T first, T below, T second, Inverse *columns)
    {
        const double shift = shift_for(widen(below));
        const W by_below = inverted(widen(below) * shift), by_above = conj_if(hermitian, by_below);
        const W upper = widen(first) * shift * by_above, lower = widen(second) * shift * by_below;
        const W factor = inverted(upper * lower - make<W>(1.0));
        columns[0] = {lower, factor * by_above, shift, 1};
        columns[1] = {upper, factor * by_below, shift, -1};
    }

private:
    FLAG_DEVICE static double shift_for(W x)
    {
        constexpr int EXPONENT = 0x7ff00000, LEAST = 0x00100000;
        const int bits =
            max(__double2hiint(real(x)) & EXPONENT, __double2hiint(imag(x)) & EXPONENT);
        return __hiloint2double(max(EXPONENT - LEAST - bits, LEAST), 0);
    }

    FLAG_DEVICE static W inverted(W x)
    {
        if constexpr (is_complex<W>)
            return conj_if(true, x) * reciprocal(square(x));
        else
            return reciprocal(x);
    }
};

} // namespace flag::ldl
