/* A square of 16 x 16 elements that a warp holds as sums of the tensor cores. The order of the
   depth in a product is free. If a lane takes its two neighbouring columns as its share of it, a
   square is either operand of x y^T as it stands. */
#pragma once

#include "cuda/tile/mma.cuh"

namespace flag
{

constexpr int SQUARE = MMA_M;

/* In memory, in the order in which the lanes read it */
template <class W>
struct StoredSquare {
    struct alignas(16) Pair {
        W at[2];
    };

    Pair pairs[4][WARP];
};

/* The place of (i, j) among the squares of a lower triangle, row after row. */
__host__ __device__ constexpr int in_triangle(int i, int j)
{
    return i * (i + 1) / 2 + j;
}

template <class W>
struct Square {
    W at[2][4] = {};

    Square() = default;

    FLAG_DEVICE Square(const StoredSquare<W> &stored)
    {
#pragma unroll
        for (int p = 0; p < 4; p++) {
            const auto pair = stored.pairs[p][lane()];
            at[p / 2][p % 2 * 2] = pair.at[0];
            at[p / 2][p % 2 * 2 + 1] = pair.at[1];
        }
    }

    FLAG_DEVICE void put(StoredSquare<W> &stored) const
    {
#pragma unroll
        for (int p = 0; p < 4; p++)
            stored.pairs[p][lane()] = {{at[p / 2][p % 2 * 2], at[p / 2][p % 2 * 2 + 1]}};
    }

    /* Calls f(x, i, j) for this lane's elements. */
    template <class F>
    FLAG_DEVICE void for_each(F f)
    {
#pragma unroll
        for (int n = 0; n < 2; n++)
#pragma unroll
            for (int e = 0; e < 4; e++)
                f(at[n][e], sum_row(e), n * MMA_N + sum_column(e));
    }

    /* The square whose elements are f(i, j) */
    template <class F>
    FLAG_DEVICE static Square of(F f)
    {
        Square x;
        x.for_each([&](W &own, int i, int j) { own = f(i, j); });
        return x;
    }

    /* Calls f(x, stored) for those that the window has, from its corner on. */
    template <class T, class F>
    FLAG_DEVICE void for_each(Window<T> a, F f)
    {
        a = a.from(sum_row(0), sum_column(0));
#pragma unroll
        for (int n = 0; n < 2; n++, a = a.from(0, MMA_N)) {
            asm volatile("" : "+l"(a.data)); /* or each address would be worked out anew */
#pragma unroll
            for (int e = 0; e < 4; e++)
                if (a.holds(e / 2 * 8, e % 2))
                    f(at[n][e], a(e / 2 * 8, e % 2));
        }
    }

    /* It has zeros beyond the window. */
    template <class T>
    FLAG_DEVICE static Square at_corner(const Window<T> &a)
    {
        Square<T> x;
        x.for_each(a, [](T &own, const T &stored) { own = stored; });
        Square wide;
#pragma unroll
        for (int e = 0; e < 8; e++)
            wide.at[e / 4][e % 4] = widen(x.at[e / 4][e % 4]);
        return wide;
    }

    template <class T>
    FLAG_DEVICE void put(const Window<T> &a)
    {
        for_each(a, [](W x, T &stored) { stored = narrow<T>(x); });
    }

    /* Takes off x y^T, or x y^H. */
    FLAG_DEVICE void subtract(const Square &x, const Square &y, bool conjugate = false)
    {
#pragma unroll
        for (int k = 0; k < 2; k++)
#pragma unroll
            for (int n = 0; n < 2; n++)
                add_step(x, y, n, k, [&](W b) { return negated(conj_if(conjugate, b)); });
    }

    /* This square times y^T, or y^H, for a lower triangular y */
    FLAG_DEVICE Square times_triangle(const Square &y, bool conjugate = false) const
    {
        Square product;
#pragma unroll
        for (int k = 0; k < 2; k++)
#pragma unroll
            for (int n = 1; n >= k; n--)
                product.add_step(*this, y, n, k, [&](W b) { return conj_if(conjugate, b); });
        return product;
    }

private:
    template <class F>
    FLAG_DEVICE void add_step(const Square &x, const Square &y, int n, int k, F f)
    {
        const W a[4] = {x.at[k][0], x.at[k][2], x.at[k][1], x.at[k][3]};
        const W b[2] = {f(y.at[k][2 * n]), f(y.at[k][2 * n + 1])};
        mma<IS_HOPPER>(at[n], a, b);
    }
};

/* A view from the corner of square (i, j) on */
template <class T>
FLAG_DEVICE Window<T> from_square(const flag_view &v, int i, int j)
{
    return {&element<T>(v, i * SQUARE, j * SQUARE), v.rs, v.cs, int(v.m) - i * SQUARE,
            int(v.n) - j * SQUARE};
}

} // namespace flag
