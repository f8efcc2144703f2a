/* What one thread does to a long tridiagonal system. The method is that of band_partitioned.h, for
   a width of 2 and in the precision of the elements.

   A piece is some consecutive equations. With z for the two unknowns on either side of a cut, it
   reduces to a pair of equations A z + B z' = b in those of its two ends. Neighbouring pairs merge
   into one. Each step leaves top rows, which later give the unknowns that it took out. */
#pragma once

#include "cuda/common/exponent.cuh"
#include "cuda/common/reflector.cuh"
#include "equations.cuh"

namespace flag
{

enum { LOWER, DIAGONAL, UPPER, SIDE, TERMS }; /* of an equation */

/* A thread's part of shared memory starts with the top rows of its piece, which overwrite the
   equations as those are used up. Its pair comes last, and gives way to the top rows of a merge.
   The size is odd, which keeps the threads in different banks. */
constexpr int PIECE_ROWS = 8, TOP = 6, PAIR_ROW = 5, PAIR = 2 * PAIR_ROW, MERGE_TOP = 7;
constexpr int PAIR_AT = (PIECE_ROWS - 2) * TOP, AREA = PAIR_AT + 2 * MERGE_TOP - 1;
constexpr int EQUATIONS_AT = AREA - PIECE_ROWS * TERMS;

/* Reflects the rows from J on, so that column J ends in row J. The reciprocal of that pivot takes
   its place, and is NaN if the pivot is zero. */
template <int J, class T, int M, int N>
FLAG_DEVICE void reflect(T (&a)[M][N])
{
    Exponent<T> exponent;
#pragma unroll
    for (int i = J; i < M; i++)
        exponent.with(a[i][J]);
    const Real<T> scale = exponent.scale();
    T v[M];
    Real<T> squares = 0;
#pragma unroll
    for (int i = J + 1; i < M; i++) {
        v[i] = a[i][J] * scale;
        squares += square(v[i]);
    }
    const Reflector<T> h(a[J][J] * scale, squares);
    a[J][J] = make<T>(reciprocal(h.beta) * scale);
#pragma unroll
    for (int i = J + 1; i < M; i++)
        v[i] = v[i] * h.scale;
#pragma unroll
    for (int j = J + 1; j < N; j++) {
        T sum = a[J][j];
#pragma unroll
        for (int i = J + 1; i < M; i++)
            sum = plus_dot(sum, v[i], a[i][j]);
        const T share = conj_if(true, h.tau) * sum;
        a[J][j] = a[J][j] - share;
#pragma unroll
        for (int i = J + 1; i < M; i++)
            a[i][j] = less_multiple(a[i][j], v[i], share);
    }
}

/* The unknown of a top row: its reciprocal pivot, then the terms of x, then its right-hand side. */
template <class T, int N>
FLAG_DEVICE T unknown_of(const T *top, const T (&x)[N])
{
    T sum = top[N + 1];
#pragma unroll
    for (int j = N - 1; j >= 0; j--)
        sum = less_multiple(sum, top[j + 1], x[j]);
    return sum * real(top[0]);
}

/* An equation at the size of all others. One of zeros, or with an infinity, spreads NaN. */
template <class T>
FLAG_DEVICE void read_equation(const Tile<1> &tile, const T *row, T (&terms)[TERMS])
{
    const auto exponent = Exponent<T>().with(row[LOWER]).with(row[DIAGONAL]).with(row[UPPER]);
    const bool is_void =
        exponent.bits == 0 && is_zero(row[LOWER]) && is_zero(row[DIAGONAL]) && is_zero(row[UPPER]);
#pragma unroll
    for (int q = 0; q < TERMS; q++)
        terms[q] = tile.term(row, q) * exponent.scale();
    if (is_void || !exponent.is_finite())
        terms[SIDE] = make<T>(NAN);
}

/* The columns are the unknown in hand, the next two, the piece's first z, and b. */
template <class T>
FLAG_DEVICE void reduce_piece(const Tile<1> &tile, T *area)
{
    T first[TERMS], second[TERMS], next[TERMS];
    read_equation(tile, area + EQUATIONS_AT, first);
    read_equation(tile, area + EQUATIONS_AT + TERMS, second);
    T a[3][TOP] = {{first[UPPER], {}, {}, first[LOWER], first[DIAGONAL], first[SIDE]},
                   {second[DIAGONAL], second[UPPER], {}, {}, second[LOWER], second[SIDE]}};
#pragma unroll 1
    for (int step = 0; step < PIECE_ROWS - 2; step++) {
        read_equation(tile, area + EQUATIONS_AT + (step + 2) * TERMS, next);
        const T last[TOP] = {next[LOWER], next[DIAGONAL], next[UPPER], {}, {}, next[SIDE]};
#pragma unroll
        for (int j = 0; j < TOP; j++)
            a[2][j] = last[j];
        reflect<0>(a);
#pragma unroll
        for (int j = 0; j < TOP; j++) {
            area[step * TOP + j] = a[0][j];
#pragma unroll
            for (int i = 0; i < 2; i++)
                a[i][j] = j < 2 ? a[i + 1][j + 1] : j == 2 ? T{} : a[i + 1][j];
        }
    }
#pragma unroll
    for (int i = 0; i < 2; i++) {
        const T row[PAIR_ROW] = {a[i][3], a[i][4], a[i][0], a[i][1], a[i][5]};
#pragma unroll
        for (int j = 0; j < PAIR_ROW; j++)
            area[PAIR_AT + i * PAIR_ROW + j] = row[j];
    }
}

/* Puts unknown i of the piece at i TERMS in its area. Returns whether all are finite. */
template <class T>
FLAG_DEVICE bool solve_piece(T *area, const T *z, const T *next_z)
{
    T x[PIECE_ROWS + 1];
    x[0] = z[1], x[PIECE_ROWS - 1] = next_z[0], x[PIECE_ROWS] = next_z[1];
#pragma unroll
    for (int i = PIECE_ROWS - 2; i > 0; i--)
        x[i] = unknown_of(area + (i - 1) * TOP, {x[i + 1], x[i + 2], z[0], x[0]});
    Exponent<T> largest;
#pragma unroll
    for (int i = 0; i < PIECE_ROWS; i++)
        largest.with(area[i * TERMS] = x[i]);
    return largest.is_finite();
}

/* The part of a merge that gives N columns of the merged pair, from `first` on. Before those come
   the columns of the z that the two pairs share. */
template <class T, int N>
struct Merge {
    T a[4][2 + N];

    FLAG_DEVICE void read(const T *left, const T *right, int first)
    {
#pragma unroll
        for (int i = 0; i < 2; i++, left += PAIR_ROW, right += PAIR_ROW) {
            a[i][0] = left[2], a[i][1] = left[3];
            a[i + 2][0] = right[0], a[i + 2][1] = right[1];
#pragma unroll
            for (int k = 0, j = first; k < N; k++, j++) {
                a[i][2 + k] = j < 2 || j == PAIR_ROW - 1 ? left[j] : T{};
                a[i + 2][2 + k] = j >= 2 ? right[j] : T{};
            }
        }
    }

    /* The merged pair replaces the left one, and the top rows the right. */
    FLAG_DEVICE void finish(T *left, T *right, int first)
    {
        reflect<0>(a);
        reflect<1>(a);
        if (first == 0)
            right[0] = a[0][0], right[1] = a[0][1], right[MERGE_TOP] = a[1][1];
#pragma unroll
        for (int i = 0; i < 2; i++)
#pragma unroll
            for (int k = 0; k < N; k++) {
                right[i * (MERGE_TOP - 1) + 2 + first + k] = a[i][2 + k];
                left[i * PAIR_ROW + first + k] = a[i + 2][2 + k];
            }
    }
};

/* The z of a merge replaces the start of its top rows. */
template <class T>
FLAG_DEVICE void unmerge(T *tops, const T *first, const T *last)
{
    const T second = unknown_of(tops + MERGE_TOP, {first[0], first[1], last[0], last[1]});
    tops[0] = unknown_of(tops, {second, first[0], first[1], last[0], last[1]});
    tops[1] = second;
}

/* The z at both ends of a whole system replace its pair. Half of each lies outside, and is 0. */
template <class T>
FLAG_DEVICE void solve_ends(T *pair)
{
    T a[2][3] = {{pair[1], pair[2], pair[4]},
                 {pair[PAIR_ROW + 1], pair[PAIR_ROW + 2], pair[PAIR_ROW + 4]}};
    reflect<0>(a);
    pair[2] = divided(a[1][2], a[1][1]);
    pair[1] = unknown_of(a[0], {pair[2]});
    pair[0] = pair[3] = T{};
}

} // namespace flag
