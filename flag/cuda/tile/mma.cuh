/* One step of a warp on the double-precision tensor cores: c += a b^T, where c and a are 16 x 8 and
   b is 8 x 8. The lanes form 8 groups of 4, and each lane holds a few elements of each operand. */
#pragma once

#include "shape.cuh"

namespace flag
{

constexpr int MMA_M = 16, MMA_N = 8, MMA_K = 8;

/* Where element e of this lane lies in c. */
FLAG_DEVICE int sum_row(int e)
{
    return lane() / 4 + e / 2 * 8;
}

FLAG_DEVICE int sum_column(int e)
{
    return lane() % 4 * 2 + e % 2;
}

/* This lane's part of a or b, from shared memory with strides RS and CS. */
template <int RS, int CS, class T>
FLAG_DEVICE void load_left(Wide<T> (&a)[4], const T *from)
{
    from += lane() / 4 * RS + lane() % 4 * CS;
#pragma unroll
    for (int e = 0; e < 4; e++)
        a[e] = widen(from[e % 2 * 8 * RS + e / 2 * 4 * CS]);
}

template <int RS, int CS, class T>
FLAG_DEVICE void load_right(Wide<T> (&b)[2], const T *from, bool conjugate)
{
    from += lane() / 4 * RS + lane() % 4 * CS;
#pragma unroll
    for (int e = 0; e < 2; e++)
        b[e] = conj_if(conjugate, widen(from[e * 4 * CS]));
}

/* The stride between columns of `rows` elements at which those loads meet no bank conflict. */
template <class T>
constexpr int padded(int rows)
{
    return rows + 32 / int(sizeof(T));
}

FLAG_DEVICE void mma_8x8x4(double &c0, double &c1, double a, double b)
{
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
        : "+d"(c0), "+d"(c1)
        : "d"(a), "d"(b));
}

/* A step of half the depth, in which a and b are two and one of a lane's registers. */
template <bool HOPPER>
FLAG_DEVICE void mma_shallow(double &c0, double &c1, double &c2, double &c3, double a0, double a1,
                             double b)
{
    if constexpr (HOPPER) {
        asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, "
            "{%0, %1, %2, %3};"
            : "+d"(c0), "+d"(c1), "+d"(c2), "+d"(c3)
            : "d"(a0), "d"(a1), "d"(b));
    } else {
        mma_8x8x4(c0, c1, a0, b);
        mma_8x8x4(c2, c3, a1, b);
    }
}

/* Hopper does the step in one instruction, at twice the rate of the four that older GPUs need. */
template <bool HOPPER>
FLAG_DEVICE void mma(double (&c)[4], const double (&a)[4], const double (&b)[2])
{
    if constexpr (HOPPER) {
        asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, "
            "{%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
            : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
            : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[0]), "d"(b[1]));
    } else {
        mma_shallow<false>(c[0], c[1], c[2], c[3], a[0], a[1], b[0]);
        mma_shallow<false>(c[0], c[1], c[2], c[3], a[2], a[3], b[1]);
    }
}

/* Two shallow steps yield 8 x 8 complex sums, by the real form of a product:
       [ re c ]    [ re a ]          [ -im a ]
       [ im c ] += [ im a ] re b  +  [  re a ] im b
   The two parts of a number then stay in the neighbouring registers that they were loaded into. */
template <bool HOPPER>
FLAG_DEVICE void mma(Z (&c)[4], const Z (&a)[4], const Z (&b)[2])
{
#pragma unroll
    for (int e = 0; e < 4; e++) {
        Z &c0 = c[e % 2 * 2], &c1 = c[e % 2 * 2 + 1];
        mma_shallow<HOPPER>(c0.re, c1.re, c0.im, c1.im, a[e].re, a[e].im, b[e / 2].re);
        mma_shallow<HOPPER>(c0.re, c1.re, c0.im, c1.im, negated(a[e].im), a[e].re, b[e / 2].im);
    }
}

} // namespace flag
