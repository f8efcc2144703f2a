/* The implicit QR iteration on a tridiagonal or bidiagonal matrix, by one thread. A sweep chases a
   bulge down the lowest block that has not split, and leaves its rotations for others to apply.

   An element is negligible if it is within rounding errors of the largest, which is near 1. That
   keeps squares in range, and makes either direction as good as the other. The time of a sweep is
   its chain of dependent operations, so each step loads the elements of the next. */
#pragma once

#include "small_givens.cuh"

namespace flag
{

constexpr int MOST_ITERATED_ORDER = 64; /* an element has a bit in a mask */
constexpr int MOST_SWEEPS_PER_VALUE = 30;

/* Rotation i takes the columns (x, y) at i and i + 1 to (c x + s y, c y - s x). */
template <class R>
struct alignas(2 * sizeof(R)) Givens {
    R c, s;
};

/* The columns from `first` to `last`, inclusive, which are the same if nothing is left to do. */
struct Span {
    int first, last;
};

/* d and e have room for n elements, and a spare one lies between them. */
template <class R>
class Iteration
{
    using Mask = unsigned long long;

    R *d, *e;
    R tolerance = 0;
    Mask coupled = 0, vanished = 0; /* the e that count, and the d that do not */
    int sweeps_left;

    FLAG_DEVICE static Mask bit_if(bool holds, int i)
    {
        return Mask(holds) << i;
    }

    FLAG_DEVICE static Mask bits_of(Span span)
    {
        return (Mask(2) << span.last) - (Mask(1) << span.first);
    }

    /* The e before a block no longer counts, so the first step of a sweep may spoil it. */
    FLAG_DEVICE void set_e_before(int i, R x)
    {
        e[i - 1] = x;
        coupled &= ~(bit_if(fabs(x) <= tolerance, i) >> 1);
    }

    FLAG_DEVICE void set_d(int i, R x)
    {
        d[i] = x;
        vanished |= bit_if(fabs(x) <= tolerance, i);
    }

    /* Wilkinson's shift for [a + gap, b; b, a] is a less this. */
    FLAG_DEVICE static R wilkinson(R gap, R b)
    {
        const R ratio = R(0.5) * gap * reciprocal(b), h = fma(ratio, ratio, R(1));
        return b * reciprocal(fma(copysign(h, ratio), reciprocal_root_of_normal(h), ratio));
    }

    /* The rotation that takes (f, g) to (r, 0). Of a negligible pair it drops g. */
    FLAG_DEVICE static Givens<R> rotation(R f, R g, R &r)
    {
        const R h = fma(f, f, g * g), y = reciprocal_root_of_normal(h);
        const bool counts = h >= LEAST_SQUARES<R>;
        r = counts ? h * y : f;
        return {counts ? f * y : 1, counts ? g * y : 0};
    }

    FLAG_DEVICE void shifted_sweep(Span span, Givens<R> *left, Givens<R> *right)
    {
        const int k = span.last;
        const R above = k - 1 > span.first ? e[k - 2] : 0, beside = e[k - 1];
        const R gap = fma(d[k - 1] - d[k], d[k - 1] + d[k], (above - beside) * (above + beside));
        const R excess = fma(-beside, beside, wilkinson(gap, d[k - 1] * beside));

        R diagonal = d[span.first], upper = e[span.first], next = d[span.first + 1], r;
        R f = fma(diagonal - d[k], diagonal + d[k], excess) * reciprocal(diagonal), g = upper;
#pragma unroll 2
        for (int i = span.first; i < k; i++) {
            const R next_upper = e[i + 1], after_next = d[i + 2];
            const Givens<R> v = right[i] = rotation(f, g, r);
            set_e_before(i, r);
            const R top = v.c * upper - v.s * diagonal, bottom = v.c * next;
            const Givens<R> u = left[i] = rotation(v.c * diagonal + v.s * upper, v.s * next, r);
            set_d(i, r);
            f = u.c * top + u.s * bottom;
            g = u.s * next_upper;
            diagonal = u.c * bottom - u.s * top;
            upper = u.c * next_upper;
            next = after_next;
        }
        set_e_before(k, f);
        set_d(k, diagonal);
    }

    /* Demmel and Kahan's, which carries a zero on the diagonal to the end, and splits it off. */
    FLAG_DEVICE void unshifted_sweep(Span span, Givens<R> *left, Givens<R> *right)
    {
        const auto flushed = [&](int i) { return fabs(d[i]) <= tolerance ? 0 : d[i]; };
        Givens<R> u = {1, 0};
        R diagonal = flushed(span.first), r;
        for (int i = span.first; i < span.last; i++) {
            const R next = flushed(i + 1);
            const Givens<R> v = right[i] = rotation(diagonal, e[i], r);
            set_e_before(i, u.s * r);
            u = left[i] = rotation(u.c * r, v.s * next, r);
            set_d(i, r);
            diagonal = v.c * next;
        }
        set_e_before(span.last, u.s * diagonal);
        set_d(span.last, u.c * diagonal);
    }

public:
    FLAG_DEVICE Iteration(R *d, R *e, int n, R roundings)
        : d(d), e(e), sweeps_left(MOST_SWEEPS_PER_VALUE * n)
    {
#pragma unroll 2
        for (int i = 0; i < n; i++)
            tolerance = fmax(tolerance, fmax(fabs(d[i]), i + 1 < n ? fabs(e[i]) : 0));
        tolerance *= roundings * EPSILON<R>;
#pragma unroll 2
        for (int i = 0; i < n; i++) {
            coupled |= bit_if(i + 1 < n && fabs(e[i]) > tolerance, i);
            vanished |= bit_if(fabs(d[i]) <= tolerance, i);
        }
    }

    FLAG_DEVICE bool has_converged() const
    {
        return coupled == 0;
    }

    /* That of the next sweep */
    FLAG_DEVICE Span take_span()
    {
        if (coupled == 0 || sweeps_left == 0)
            return {0, 0};
        sweeps_left--;
        const int last = MOST_ITERATED_ORDER - __clzll(coupled);
        return {MOST_ITERATED_ORDER - __clzll(~coupled & ((Mask(1) << last) - 1)), last};
    }

    /* No pair is negligible here: either the bulge is not, or what it meets is still near an e. */
    FLAG_DEVICE void sweep_tridiagonal(Span span, Givens<R> *rotations)
    {
        const int k = span.last;
        R diagonal = d[span.first], next = d[span.first + 1];
        R g = diagonal - d[k] + wilkinson(d[k - 1] - d[k], e[k - 1]);
        R bulge = e[span.first], beside = bulge;
#pragma unroll 2
        for (int i = span.first; i < k; i++) {
            const R next_beside = e[i + 1], after_next = d[i + 2];
            const R h = fma(g, g, bulge * bulge), y = reciprocal_root_of_normal(h);
            const R t = fma(next - diagonal, bulge, 2 * beside * g) * y;
            const Givens<R> q = rotations[i] = {g * y, bulge * y};
            set_e_before(i, h * y);
            d[i] = fma(q.s, t, diagonal);
            diagonal = fma(-q.s, t, next);
            g = fma(q.c, t, -beside);
            bulge = q.s * next_beside;
            beside = q.c * next_beside;
            next = after_next;
        }
        set_e_before(k, g);
        d[k] = diagonal;
    }

    FLAG_DEVICE void sweep_bidiagonal(Span span, Givens<R> *left, Givens<R> *right)
    {
        const bool is_singular = (vanished & bits_of(span)) != 0;
        vanished &= ~bits_of(span);
        if (is_singular)
            unshifted_sweep(span, left, right);
        else
            shifted_sweep(span, left, right);
    }
};

} // namespace flag
