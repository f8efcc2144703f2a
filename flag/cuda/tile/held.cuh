/* Products in which the sums of the tensor cores are a left operand in their turn, so that a warp
   can reflect columns without their leaving its registers.

   A held tile is the transpose of 8 rows of 16 real columns, or of 8 complex ones with their real
   parts first. A lane has the places 2 q and 2 q + 1 of its columns, where q is lane % 4, and so
   takes those places in the depth of a right operand. */
#pragma once

#include "mma.cuh"

namespace flag
{

using Held = double[4];

template <class T>
constexpr int HELD_COLUMNS = MMA_M / PARTS<T>;

/* c += a b */
template <bool HOPPER>
FLAG_DEVICE void multiply(Held &c, const Held &a, double2 b)
{
    mma<HOPPER>(c, {a[0], a[2], a[1], a[3]}, {b.x, b.y});
}

/* A complex product a b is a re(b) + (i a) im(b). Sums x start with one term for each part of b,
   and then serve as the a and the i a of further products. */
template <int PARTS>
struct Terms {
    Held of[PARTS] = {};

    /* The first term := the whole sum, or what it would be with conj(b). */
    FLAG_DEVICE void join(bool conjugate = false)
    {
        if constexpr (PARTS == 2) {
            for (int e = 0; e < 2; e++) {
                of[0][e] += negated(of[1][e + 2], !conjugate);
                of[0][e + 2] += negated(of[1][e], conjugate);
            }
        }
    }

    /* The second := i times the first. */
    FLAG_DEVICE void turn()
    {
        if constexpr (PARTS == 2) {
            for (int e = 0; e < 2; e++) {
                of[1][e] = negated(of[0][e + 2]);
                of[1][e + 2] = of[0][e];
            }
        }
    }
};

template <class W>
FLAG_DEVICE double part_of(W x, int part)
{
    return part == 0 ? real(x) : imag(x);
}

} // namespace flag
