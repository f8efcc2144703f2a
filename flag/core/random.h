/* Random numbers as a function of a seed and a position, so that every backend, thread and layout
   gives the same matrix. */
#ifndef FLAG_RANDOM_H
#define FLAG_RANDOM_H

#include "view.h"

/* The number at `position` of the SplitMix64 sequence that starts from `seed`. */
FLAG_INLINE uint64_t flag_random_bits(uint64_t seed, uint64_t position)
{
    uint64_t z = seed + (position + 1) * UINT64_C(0x9e3779b97f4a7c15);
    z = (z ^ (z >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ (z >> 27)) * UINT64_C(0x94d049bb133111eb);
    return z ^ (z >> 31);
}

/* Part 0 (real) or 1 (imaginary) of element (i, j): in [-1, 1), and exact in v's precision. */
FLAG_INLINE double flag_random_part(uint64_t seed, flag_view v, FLAG_Dim i, FLAG_Dim j, int part)
{
    const uint64_t bits = flag_random_bits(seed, 2 * (uint64_t)(i + j * v.m) + (uint64_t)part);
    if (flag_type_real(v.type) == FLAG_FLOAT)
        return (double)(bits >> 40) * 0x1p-23 - 1.0;
    return (double)(bits >> 11) * 0x1p-52 - 1.0;
}

#endif
