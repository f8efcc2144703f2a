/* The implicit QR iteration on a tridiagonal or bidiagonal matrix, by one thread. A sweep chases a
   bulge down the lowest block that has not split, and leaves its rotations for others to apply.

   An element is negligible if it is within rounding errors of the largest, which is near 1. That
   keeps squares in range, and makes either direction as good as the other. The time of a sweep is
   its chain of dependent operations, so each step loads the elements of the next. */
#pragma once

#include "small_givens.cuh"
#include "small_member.cuh"

namespace flag
{

constexpr int MOST_ITERATED_ORDER = 32; /* an element has a bit in a mask */
constexpr int MOST_SWEEPS_PER_VALUE = 30;

/* Rotation i takes the columns (x, y) at i and i + 1 to (c x + s y, c y - s x). */
template <class R>
struct alignas(2 * sizeof(R)) Givens {
    R c, s;
};

/* The columns from `first` to `last`, inclusive, which are the same if nothing is left to do. */
struct alignas(8) Span {
    int first, last;
};

/* Applies the rotations of a sweep to one row. */
template <class T>
FLAG_DEVICE void rotate_row(Span span, const Givens<Real<T>> *rotations, Submatrix<T> row)
{
    constexpr int AT_ONCE = 4;
    T x = row(0, span.first);
    const auto turn = [&](int j, Givens<Real<T>> q, T y) {
        row(0, j) = x * q.c + y * q.s;
        x = y * q.c - x * q.s;
    };
    int j = span.first;
#pragma unroll 1
    for (; j + AT_ONCE <= span.last; j += AT_ONCE) {
        Givens<Real<T>> q[AT_ONCE];
        T y[AT_ONCE];
#pragma unroll
        for (int k = 0; k < AT_ONCE; k++) {
            q[k] = rotations[j + k];
            y[k] = row(0, j + k + 1);
        }
#pragma unroll
        for (int k = 0; k < AT_ONCE; k++)
            turn(j + k, q[k], y[k]);
    }
#pragma unroll 1
    for (; j < span.last; j++)
        turn(j, rotations[j], row(0, j + 1));
    row(0, span.last) = x;
}

/* d and e have room for n elements, and a spare one lies between them. The e before a block no
   longer counts, so the first step of a sweep may spoil it. */
template <class R>
class Iteration
{
    using Mask = unsigned;

    R *d, *e;
    R tolerance = 1;                /* which only a zero matrix is far below */
    Mask coupled = 0, vanished = 0; /* the e that count, and the d that do not */
    bool is_surprised = false;      /* by a negligible element within a sweep */
    int sweeps_left;

    FLAG_DEVICE static Mask bit_if(bool holds, int i)
    {
        return Mask(holds) << i;
    }

    FLAG_DEVICE static Mask bits_of(Span span)
    {
        return (Mask(2) << span.last) - (Mask(1) << span.first);
    }

    FLAG_DEVICE bool is_negligible(R x) const
    {
        return fabs(x) <= tolerance;
    }

    FLAG_DEVICE void set(R &element, R x)
    {
        element = x;
        is_surprised |= is_negligible(x);
    }

    FLAG_DEVICE void mark(int i)
    {
        coupled &= ~bit_if(is_negligible(e[i]), i);
        vanished = (vanished & ~bit_if(true, i)) | bit_if(is_negligible(d[i]), i);
    }

    /* Ends a sweep with the last elements of its block. Others rarely become negligible. */
    FLAG_DEVICE void end_sweep(Span span, R beside, R diagonal)
    {
        e[span.last - 1] = beside;
        d[span.last] = diagonal;
        coupled &= ~bit_if(is_negligible(beside), span.last - 1);
        vanished |= bit_if(is_negligible(diagonal), span.last);
#pragma unroll 1
        for (int i = span.first; is_surprised && i < span.last; i++)
            mark(i);
        is_surprised = false;
    }

    /* Wilkinson's shift for [a + gap, b; b, a] is a less this. A few digits of it are enough. */
    FLAG_DEVICE static R wilkinson(R gap, R b)
    {
        const R half = R(0.5) * gap, h = fma(half, half, b * b);
        const R side = fma(h, estimated_reciprocal_root(h), fabs(half));
        const R root = b * estimated_reciprocal_root(side);
        return copysign(root, gap) * fabs(root);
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
            set(e[i - 1], r);
            const R top = v.c * upper - v.s * diagonal, bottom = v.c * next;
            const Givens<R> u = left[i] = rotation(v.c * diagonal + v.s * upper, v.s * next, r);
            set(d[i], r);
            f = u.c * top + u.s * bottom;
            g = u.s * next_upper;
            diagonal = u.c * bottom - u.s * top;
            upper = u.c * next_upper;
            next = after_next;
        }
        end_sweep(span, f, diagonal);
    }

    /* Demmel and Kahan's, which carries a zero on the diagonal to the end, and splits it off. */
    FLAG_DEVICE void unshifted_sweep(Span span, Givens<R> *left, Givens<R> *right)
    {
        const auto flushed = [&](int i) { return is_negligible(d[i]) ? 0 : d[i]; };
        Givens<R> u = {1, 0};
        R diagonal = flushed(span.first), r;
        for (int i = span.first; i < span.last; i++) {
            const R next = flushed(i + 1);
            const Givens<R> v = right[i] = rotation(diagonal, e[i], r);
            set(e[i - 1], i > span.first ? u.s * r : 1);
            u = left[i] = rotation(u.c * r, v.s * next, r);
            set(d[i], r);
            diagonal = v.c * next;
        }
        end_sweep(span, u.s * diagonal, u.c * diagonal);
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
            coupled |= bit_if(i + 1 < n && !is_negligible(e[i]), i);
            vanished |= bit_if(is_negligible(d[i]), i);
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
        const int last = MOST_ITERATED_ORDER - __clz(coupled);
        return {MOST_ITERATED_ORDER - __clz(~coupled & ((Mask(1) << last) - 1)), last};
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
            set(e[i - 1], h * y);
            d[i] = fma(q.s, t, diagonal);
            diagonal = fma(-q.s, t, next);
            g = fma(q.c, t, -beside);
            bulge = q.s * next_beside;
            beside = q.c * next_beside;
            next = after_next;
        }
        end_sweep(span, g, diagonal);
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
