/* The tiles of a product's result: which one a block takes, and how its sums get there. */
#pragma once

#include <utility>

#include "order.cuh"
#include "product.cuh"

namespace flag
{

/* b a^T for a b^T */
inline flag_op turned_over(flag_op op)
{
    std::swap(op.a, op.b);
    op.c = flag_transposed(op.c);
    return op;
}

/* The operation as a b^T over a region, turned so that a runs along its rows only if b does. */
inline flag_op as_tiled(flag_op op)
{
    const bool is_update = op.kind != OP_GEMM;
    op.region = is_update ? REGION_LOWER : REGION_ALL;
    op.b = is_update ? flag_conj_if(op.hermitian, op.kind == OP_SYRK ? op.a : op.b)
                     : flag_transposed(op.b);
    return runs_along_rows(op.a) && !runs_along_rows(op.b) ? turned_over(op) : op;
}

template <class Shape>
int tiles_of(const flag_op &op)
{
    const FLAG_Dim rows = pieces(op.c.m, Shape::SIZE);
    return op.region == REGION_LOWER ? rows * (rows + 1) / 2 : rows * pieces(op.c.n, Shape::SIZE);
}

template <class Shape>
FLAG_DEVICE Place place_of(const flag_op &op, int number)
{
    const int rows = pieces(op.c.m, Shape::SIZE), columns = pieces(op.c.n, Shape::SIZE);
    return op.region == REGION_LOWER ? place_in_triangle(number, rows)
                                     : place_in_rectangle(number, rows, columns);
}

/* Asks for the tile's cache lines, so that they are in L2 when the product is done. */
template <class T>
FLAG_DEVICE void prefetch(Window<T> tile)
{
    constexpr int LINE = 128 / sizeof(T), PER_COLUMN = 8;
    if (tile.runs_along_rows())
        tile = {tile.data, tile.cs, tile.rs, tile.n, tile.m};
    const int i = threadIdx.x % PER_COLUMN * LINE;
    for (int j = threadIdx.x / PER_COLUMN; tile.holds(i, j); j += TILE_THREADS / PER_COLUMN)
        asm volatile("prefetch.global.L2 [%0];" ::"l"(&tile(i, j)));
}

/* c := c + alpha sums, for a whole tile, which is the usual case. The L2 cache adds doubles by
   itself, so the block need not wait for them. It would flush subnormal floats to zero. */
template <class Shape>
FLAG_DEVICE void add_whole(Sums<Shape> &sums, Window<typename Shape::T> c, double alpha)
{
    using T = typename Shape::T;
    using W = typename Shape::W;
    if constexpr (std::is_same_v<T, double>) {
        sums.for_each([&](W &sum, int r, int s) { atomicAdd(&c(r, s), sum * alpha); });
    } else {
        constexpr int HALF = (Sums<Shape>::COUNT + 1) / 2;
#pragma unroll
        for (int n = 0; n < sums.COUNT; n += HALF) {
            sums.for_each([&](W &sum, int r, int s) { sum = sum * alpha + widen(c(r, s)); }, n,
                          n + HALF);
            sums.for_each([&](W &sum, int r, int s) { c(r, s) = narrow<T>(sum); }, n, n + HALF);
        }
    }
}

/* c := alpha sums + beta c, for any tile. This thread's first element lies `below` the diagonal. */
template <class Shape>
FLAG_DEVICE void blend_any(Sums<Shape> &sums, Window<typename Shape::T> c, typename Shape::W alpha,
                           typename Shape::W beta, int below, bool hermitian)
{
    using W = typename Shape::W;
    const auto is_written = [&](int r, int s) { return c.holds(r, s) && below + r >= s; };
#pragma unroll
    for (int n = 0; n < sums.COUNT; n++) {
        sums.for_each(
            [&](W &sum, int r, int s) {
                const W old = is_written(r, s) && !is_zero(beta) ? widen(c(r, s)) : W{};
                sum = blend(alpha, sum, beta, old, hermitian && below + r == s);
            },
            n, n + 1);
        sums.for_each(
            [&](W &sum, int r, int s) {
                if (is_written(r, s))
                    c(r, s) = narrow<typename Shape::T>(sum);
            },
            n, n + 1);
    }
}

template <class Shape>
FLAG_DEVICE void blend_tile(Sums<Shape> &sums, const flag_op &op, Place at)
{
    using W = typename Shape::W;
    const W alpha = value_of<W>(op.alpha), beta = value_of<W>(op.beta);
    const Window<typename Shape::T> c = tile_of<Shape>(op.c, at.i, at.j);
    const bool on_diagonal = op.region == REGION_LOWER && at.i == at.j;
    const bool adds = is_zero(beta - make<W>(1.0)) && imag(alpha) == 0.0 && real(alpha) != 0.0;
    if (adds && c.holds(Shape::SIZE - 1, Shape::SIZE - 1) && !on_diagonal)
        add_whole(sums, c.from(sums.top(), sums.left()), real(alpha));
    else
        blend_any(sums, c.from(sums.top(), sums.left()), alpha, beta,
                  on_diagonal ? sums.top() - sums.left() : Shape::SIZE, op.hermitian);
}

} // namespace flag
