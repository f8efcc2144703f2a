/* Plane rotations, and their tables as kind.h describes them. */
#pragma once

#include "cuda/batch/scalars.cuh"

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

    /* The same change of two rows, if they take each other's roles. */
    FLAG_DEVICE Rotation from_below() const
    {
        return {conj_if(true, c), negated(conj_if(true, s))};
    }
};

/* The same with c = whole + rest. Near 1 or -1 the rest follows from s with far more digits than c
   has, and an element that changes little is rounded once. */
template <class W>
struct alignas(16) SplitRotation {
    Rotation<W> rest;
    Real<W> whole;

    FLAG_DEVICE void apply(W &x, W &y) const
    {
        const W first = x * whole + rest.first(x, y);
        y = y * whole + rest.second(x, y);
        x = first;
    }
};

template <class W>
FLAG_DEVICE SplitRotation<W> split(Rotation<W> g)
{
    if (imag(g.c) != 0 || !(square(g.s) < Real<W>(0.25)))
        return {g, 0};
    const Real<W> whole = copysign(Real<W>(1), real(g.c));
    return {{make<W>(-square(g.s) * reciprocal(whole + real(g.c))), g.s}, whole};
}

template <class W>
FLAG_DEVICE Real<W> magnitude(W x)
{
    return is_complex<W> ? hypot(real(x), imag(x)) : fabs(real(x));
}

/* A pivot's growth is summed apart from it, so that its error does not depend on how many elements
   it takes in. */
template <class W>
struct Pivot {
    W value;
    Real<W> start, growth;

    Pivot() = default;

    FLAG_DEVICE explicit Pivot(W value) : value(value), start(magnitude(value)), growth(0)
    {
    }

    FLAG_DEVICE void take_in(Rotation<W> g, W cleared)
    {
        growth += real(conj_if(true, g.s) * cleared) / (1 + magnitude(g.c));
        value = make<W>(start + growth);
    }
};

/* (x, y) over its norm, given the square of that, far from the ends of the range. The estimate is
   refined on c and s themselves, so they are exact if x or y is zero and the other real. */
template <class W>
FLAG_DEVICE Rotation<W> normalized(W x, W y, Real<W> squares)
{
    using R = Real<W>;
    R estimate;
    if constexpr (is_single<W>)
        estimate = rsqrtf(squares);
    else
        estimate = estimated_reciprocal_root(squares);
    const W c = x * estimate, s = y * estimate;
    const R error = real(less_product(less_product(make<W>(1), c, c), s, s));
    const R gain = fma(R(0.375), error, R(0.5)) * error;
    return {c + c * gain, s + s * gain};
}

/* The rotation that takes (x, y) to its norm and zero, as LAPACK's lartgp. */
template <class W>
FLAG_DEVICE Rotation<W> rotation_of(W x, W y)
{
    const Real<W> squares = square(x) + square(y);
    const Rotation<W> usual = normalized(x, y, squares);
    if (!Rescaling<W>::is_needed(squares))
        return usual;
    if (is_zero(x) && is_zero(y))
        return Rotation<W>::identity();
    const Real<W> factor = Rescaling<W>(squares).factor;
    return normalized(x * factor, y * factor, square(x * factor) + square(y * factor));
}

template <class T>
FLAG_DEVICE Rotation<T> load_rotation(const flag_view &table, FLAG_Dim i, FLAG_Dim l)
{
    return {conj_if(table.conj, element<T>(table, i, 2 * l)),
            conj_if(table.conj, element<T>(table, i, 2 * l + 1))};
}

template <class T, class W>
FLAG_DEVICE void store_rotation(const flag_view &table, FLAG_Dim i, FLAG_Dim l, Rotation<W> g)
{
    element<T>(table, i, 2 * l) = make<T>(real(g.c), imag(g.c));
    element<T>(table, i, 2 * l + 1) = make<T>(real(g.s), imag(g.s));
}

/* lanes.cu: any of the three kinds, and whether that suits an operation with a table of n rows */
FLAG_Error rotate_by_lanes(flag_device *device, const flag_op &op);
bool rotates_by_lanes(const flag_device *device, const flag_op &op, FLAG_Dim n);

} // namespace flag
