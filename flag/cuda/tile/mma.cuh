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

/* Hopper does the step in one instruction, at twice the rate of the four that older GPUs need. */
template <bool HOPPER>
FLAG_DEVICE void mma_real(double &c0, double &c1, double &c2, double &c3, double a0, double a1, double a2, double a3, double b0, double b1)
{
    if constexpr (HOPPER) {
#if X_K4
        asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};" : "+d"(c0), "+d"(c1), "+d"(c2), "+d"(c3) : "d"(a0), "d"(a1), "d"(b0));
        asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};" : "+d"(c0), "+d"(c1), "+d"(c2), "+d"(c3) : "d"(a2), "d"(a3), "d"(b1));
#else
        asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, "
            "{%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
            : "+d"(c0), "+d"(c1), "+d"(c2), "+d"(c3)
            : "d"(a0), "d"(a1), "d"(a2), "d"(a3), "d"(b0), "d"(b1));
#endif
    } else {
        mma_8x8x4(c0, c1, a0, b0);
        mma_8x8x4(c2, c3, a1, b0);
        mma_8x8x4(c0, c1, a2, b1);
        mma_8x8x4(c2, c3, a3, b1);
    }
}

template <bool HOPPER>
FLAG_DEVICE void mma(double (&c)[4], const double (&a)[4], const double (&b)[2])
{
    mma_real<HOPPER>(c[0], c[1], c[2], c[3], a[0], a[1], a[2], a[3], b[0], b[1]);
}

/* Adds part A of a times (b0, b1) to part C of c. */
template <bool HOPPER, double Z::*C, double Z::*A>
FLAG_DEVICE void mma_part(Z (&c)[4], const Z (&a)[4], double b0, double b1)
{
    mma_real<HOPPER>(c[0].*C, c[1].*C, c[2].*C, c[3].*C, a[0].*A, a[1].*A, a[2].*A, a[3].*A, b0, b1);
}

template <bool HOPPER>
FLAG_DEVICE void mma(Z (&c)[4], const Z (&a)[4], const Z (&b)[2])
{
    mma_part<HOPPER, &Z::re, &Z::re>(c, a, b[0].re, b[1].re);
    mma_part<HOPPER, &Z::im, &Z::re>(c, a, b[0].im, b[1].im);
    mma_part<HOPPER, &Z::re, &Z::im>(c, a, negated(b[0].im), negated(b[1].im));
    mma_part<HOPPER, &Z::im, &Z::im>(c, a, b[0].re, b[1].re);
}

} // namespace flag
