/* The square matrices of a narrow QR panel that also gives Q as I - U V^H. In the terms of
   reconstruction.cuh,

       V = (A - [R; 0]) inv(S),    U = -(A - [R; 0]) inv(R) inv(L)^H.

   If the guard refuses, the panel goes step by step, and U is V times the triangular factor from
   V^H V.

   Every block works on the squares, and so all reach the same verdict. */
#pragma once

#include "cuda/factor/expanded.h"
#include "reconstruction.cuh"

namespace flag
{

constexpr int SIDE = EXPANDED_WIDTH, SQUARE_PITCH = SIDE + 4;

/* A warp has one step of the tensor cores in a square. */
static_assert(SIDE == WARP && SIDE * SIDE == TILE_WARPS * MMA_M * MMA_N);

FLAG_DEVICE int step_top()
{
    return warp() % 2 * MMA_M;
}

FLAG_DEVICE int step_left()
{
    return warp() / 2 * MMA_N;
}

/* They stand first in the block's shared memory. */
template <class T>
struct Squares {
    using W = Wide<T>;

    /* The pivot's row of G, and its row and column of A1, at each step */
    alignas(16) W gram_rows[SIDE][SIDE], rows[SIDE][SIDE], columns[SIDE][SIDE];
    W pivot_inverses[SIDE], taus[SIDE];
    double beta_inverses[SIDE];

    W r_inverse[SIDE][SQUARE_PITCH], l_inverse[SIDE][SQUARE_PITCH]; /* by rows */
    union {
        T top[SIDE][SIDE + 1];            /* A1 by columns, at the start */
        W factors[2][SIDE][SQUARE_PITCH]; /* those of V and U by columns, in the end */
    };

    FLAG_DEVICE W r(int i, int j) const
    {
        return (i == j ? make<W>(real(gram_rows[i][j])) : gram_rows[i][j]) * beta_inverses[i];
    }
};

/* Both factorizations, with one barrier to a step. Half of the warps have G, and the others have A1
   and are a step behind. A thread holds 8 rows of one column. The steps are those of Gauss-Jordan,
   which leave the inverses of the triangles in the place of the zeros. Reconstruction
   would lag by a whole square, half of this panel, and gives only the inverses on the diagonal. */
template <class T>
class Elimination
{
    using W = Wide<T>;
    static constexpr int HALF = TILE_WARPS / 2, HELD = SIDE / HALF;

    Squares<T> &x = shared_as<Squares<T>>();
    const int width, c = lane(), top = warp() % HALF * HELD;
    const bool has_gram = warp() < HALF;
    W held[HELD];
    double norm_inverse = 0.0, norm = 0.0; /* of the next column to be reflected */
    double variance = 0.0;

    FLAG_DEVICE void clear_column(int j)
    {
#pragma unroll
        for (int q = 0; q < HELD; q++)
            held[q] = c == j ? W{} : held[q];
    }

    /* Row j is number p of its threads. */
    FLAG_DEVICE void post_gram(int j, int p)
    {
        if (top + p == j)
            x.gram_rows[j][c] = held[p];
    }

    FLAG_DEVICE void post_top(int j, int p)
    {
        if (top + p == j)
            x.rows[j][c] = held[p];
        if (c == j) {
#pragma unroll
            for (int q = 0; q < HELD; q++)
                x.columns[j][top + q] = held[q];
        }
    }

    FLAG_DEVICE void reduce_gram(int j)
    {
        const W own = c == j ? make<W>(1.0) : x.gram_rows[j][c];
        const W factor = own * reciprocal(real(x.gram_rows[j][j]));
        clear_column(j);
#pragma unroll
        for (int q = 0; q < HELD; q++)
            held[q] = less_product(held[q], factor, x.gram_rows[j][top + q]);
        variance += c <= j ? fabs(real(plus_dot(W{}, own, factor))) : 0.0;
    }

    FLAG_DEVICE void reflect_top(int j, int p)
    {
        const W alpha = x.rows[j][j];
        const W pivot = alpha + make<W>(copysign(norm, real(alpha)));
        const double beta_inverse = copysign(norm_inverse, negated(real(alpha)));
        const W inverse = pivot_inverse(pivot);

        const W own = x.rows[j][c] - x.gram_rows[j][c] * (c > j ? beta_inverse : 0.0);
        const W factor = c == j ? inverse : own * inverse;
        clear_column(j);
#pragma unroll
        for (int q = 0; q < HELD; q++)
            held[q] = less_multiple(held[q], factor, x.columns[j][top + q]);
        held[p] = top + p == j ? factor : held[p];
        if (threadIdx.x == HALF * WARP) {
            x.beta_inverses[j] = beta_inverse;
            x.pivot_inverses[j] = inverse;
            x.taus[j] = pivot * negated(beta_inverse);
        }
    }

    FLAG_DEVICE void take_norm(double squares)
    {
        const double y = estimated_reciprocal_root(squares), error = fma(-squares * y, y, 1.0);
        norm_inverse = fma(fma(0.375, error, 0.5), error * y, y);
        norm = squares * norm_inverse;
    }

public:
    FLAG_DEVICE explicit Elimination(int width) : width(width)
    {
    }

    /* Returns the guard's verdict, to all threads. G is filled up with the identity. */
    FLAG_DEVICE bool run(const W *gram)
    {
        const double squares = c < width ? real(gram[c * SIDE + c]) : 1.0;
#pragma unroll
        for (int q = 0; q < HELD; q++) {
            held[q] = has_gram ? gram[(top + q) * SIDE + c] : widen(x.top[c][top + q]);
            held[q] = has_gram && top + q == c ? make<W>(squares) : held[q];
        }
        has_gram ? post_gram(0, 0) : post_top(0, 0);
        __syncthreads();
        if (has_gram) {
            reduce_gram(0);
            post_gram(1, 1);
        } else {
            take_norm(real(x.gram_rows[0][0]));
        }

#pragma unroll 1
        for (int first = 0; first < width; first += HELD) {
#pragma unroll
            for (int p = 0; p < HELD; p++) {
                const int j = first + p;
                __syncthreads();
                if (!has_gram) {
                    const double next = real(x.gram_rows[(j + 1) % SIDE][(j + 1) % SIDE]);
                    reflect_top(j, p);
                    take_norm(next);
                    post_top(j + 1, (p + 1) % HELD);
                } else if (j + 1 < SIDE) {
                    reduce_gram(j + 1);
                    post_gram(j + 2, (p + 2) % HELD);
                }
            }
        }
        return __syncthreads_and(is_in_range(squares) & (squares * variance <= MOST_INFLATION<T>));
    }
};

/* The factors from what the steps have left. */
template <class T>
FLAG_DEVICE void assemble_factors(int width)
{
    using W = Wide<T>;
    Squares<T> &x = shared_as<Squares<T>>();
    const int i = lane();
#pragma unroll
    for (int n = 0; n < SIDE; n += TILE_WARPS) {
        const int j = n + warp();
        const auto triangle = [&](W above, W scale) {
            return i > j || j >= width ? W{} : i < j ? above * scale : scale;
        };
        x.factors[0][j][i] = triangle(negated(x.columns[j][i]), x.pivot_inverses[j]);
        x.r_inverse[i][j] =
            triangle(conj_if(true, x.gram_rows[j][i]), make<W>(-x.beta_inverses[j]));
        x.l_inverse[j][i] = triangle(x.rows[j][i], make<W>(1.0));
    }
    __syncthreads();
    W sums[4] = {};
#pragma unroll
    for (int k = 0; k < SIDE; k += MMA_K) {
        W r[4], l[2];
        load_left<SQUARE_PITCH, 1>(r, &x.r_inverse[step_top()][k]);
        load_right<SQUARE_PITCH, 1>(l, &x.l_inverse[step_left()][k], true);
        mma<IS_HOPPER>(sums, r, l);
    }
#pragma unroll
    for (int e = 0; e < 4; e++)
        x.factors[1][step_left() + sum_column(e)][step_top() + sum_row(e)] = sums[e];
}

/* The second factor := the triangular one of reflectors with this Gram matrix, as in LAPACK's
   larft. Four lanes share a row. */
template <class T>
FLAG_DEVICE void form_triangle(const Wide<T> *gram, const flag_view &tau)
{
    using W = Wide<T>;
    Squares<T> &x = shared_as<Squares<T>>();
    for (int e = threadIdx.x; e < SIDE * SIDE; e += TILE_THREADS)
        x.gram_rows[e / SIDE][e % SIDE] = gram[e];
    if (threadIdx.x < SIDE)
        x.taus[threadIdx.x] = threadIdx.x < tau.m ? load<T>(tau, threadIdx.x, 0) : W{};
    __syncthreads();
    const int i = threadIdx.x / 4;
#pragma unroll 1
    for (int j = 0; j < SIDE && i < SIDE; j++) {
        W sum = make<W>(i == j && lane() % 4 == 0);
        for (int l = i + lane() % 4; l < j; l += 4)
            sum = less_product(sum, x.factors[1][l][i], x.gram_rows[j][l]);
        sum = sum + from_lane(sum, lane() ^ 1);
        sum = sum + from_lane(sum, lane() ^ 2);
        if (lane() % 4 == 0)
            x.factors[1][j][i] = i <= j ? sum * x.taus[j] : W{};
        __syncwarp();
    }
}

} // namespace flag
