/* Plane rotations, and their tables as kind.h describes them. */
#pragma once

#include "cuda/common/kernel.cuh"

namespace flag
{

template <class W>
struct Rotation {
    W c, s;

    FLAG_DEVICE static Rotation identity()
    {
        return {make<W>(1.0), W{}};
    }

    FLAG_DEVICE W first(W x, W y) const
    {
        return plus_dot(conj_if(true, c) * x, s, y);
    }

    FLAG_DEVICE W second(W x, W y) const
    {
        return less_multiple(c * y, s, x);
    }
};

/* The same with c = whole + rest. Near 1 or -1 the rest follows from s with far more digits than c
   has, and an element that changes little is rounded once. */
template <class W>
struct alignas(16) SplitRotation {
    Rotation<W> rest;
    double whole;

    FLAG_DEVICE W first(W x, W y) const
    {
        return x * whole + rest.first(x, y);
    }

    FLAG_DEVICE W second(W x, W y) const
    {
        return y * whole + rest.second(x, y);
    }
};

template <class W>
FLAG_DEVICE SplitRotation<W> split(Rotation<W> g)
{
    if (imag(g.c) != 0.0 || !(square(g.s) < 0.25))
        return {g, 0.0};
    const double whole = copysign(1.0, real(g.c));
    return {{make<W>(-square(g.s) * reciprocal(whole + real(g.c))), g.s}, whole};
}

/* (x, y) over its norm, given the square of that, far from the ends of the range. The estimate is
   refined on c and s themselves, so they are exact if x or y is zero and the other real. */
template <class W>
FLAG_DEVICE Rotation<W> normalized(W x, W y, double squares)
{
    const double estimate = estimated_reciprocal_root(squares);
    const W c = x * estimate, s = y * estimate;
    const double error = real(less_product(less_product(make<W>(1.0), c, c), s, s));
    const double gain = fma(0.375, error, 0.5) * error;
    return {c + c * gain, s + s * gain};
}

/* The rotation that takes (x, y) to its norm and zero, as LAPACK's lartgp. */
template <class W>
FLAG_DEVICE Rotation<W> rotation_of(W x, W y)
{
    const double squares = square(x) + square(y);
    const Rotation<W> usual = normalized(x, y, squares);
    if (squares > 0x1p-900 && squares < 0x1p900)
        return usual;
    if (is_zero(x) && is_zero(y))
        return Rotation<W>::identity();
    const double shift = squares < 1.0 ? 0x1p600 : 0x1p-600;
    return normalized(x * shift, y * shift, square(x * shift) + square(y * shift));
}

template <class T>
FLAG_DEVICE void store_rotation(const flag_view &table, FLAG_Dim i, FLAG_Dim l, Rotation<Wide<T>> g)
{
    store<T>(table, i, 2 * l, g.c);
    store<T>(table, i, 2 * l + 1, g.s);
}

} // namespace flag
