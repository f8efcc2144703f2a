/* The arithmetic of OP_BISECT, for both backends. It is done in double precision, on a matrix that
   a power of two has scaled until its elements are below 4.

   T - x I = L D L^T has as many negative pivots as T has eigenvalues below x. The singular values
   of a bidiagonal matrix are the upper half of the eigenvalues of its Golub-Kahan form, which has
   twice its order, a zero diagonal, and d0, e0, d1, e1, ... beside that.

   The search halves the count of the numbers in an interval, and not its length. So a small value
   gets as many digits as a large one, where the matrix determines them. */
#ifndef FLAG_STURM_H
#define FLAG_STURM_H

#include <math.h>
#include <string.h>

#include "op.h"

#define STURM_BOUND 16.0 /* beyond all eigenvalues */
#define STURM_LEAST_PIVOT 0x1p-500

/* The numbers that are tried are 0, and those of so many binades below the bound on either side. */
enum { STURM_BINADES = 256, STURM_LEAST_BINADE = 1023 + 4 - STURM_BINADES };

FLAG_INLINE FLAG_Dim flag_sturm_order(const flag_op *op)
{
    return op->reversed ? 2 * op->a.m : op->a.m;
}

/* The index of the eigenvalue that goes to element j of the result */
FLAG_INLINE FLAG_Dim flag_sturm_index(const flag_op *op, FLAG_Dim j)
{
    return op->reversed ? flag_sturm_order(op) - 1 - j : op->first_column + j;
}

FLAG_INLINE int flag_sturm_digits(const flag_op *op)
{
    return op->a.type == FLAG_FLOAT ? 23 : 52;
}

/* The numbers have places, in their order. The bound has this one, and 0 has 0. */
FLAG_INLINE int64_t flag_sturm_last_place(const flag_op *op)
{
    return (int64_t)STURM_BINADES << flag_sturm_digits(op);
}

FLAG_INLINE int64_t flag_sturm_first_place(const flag_op *op)
{
    return op->reversed ? 0 : -flag_sturm_last_place(op);
}

FLAG_INLINE double flag_sturm_number_at(const flag_op *op, int64_t place)
{
    const int64_t bits = ((place < 0 ? -place : place) << (52 - flag_sturm_digits(op))) +
                         ((int64_t)STURM_LEAST_BINADE << 52);
    double size;
    memcpy(&size, &bits, sizeof size);
    return place == 0 ? 0.0 : place < 0 ? -size : size;
}

/* A pivot that can divide. Zero counts as positive, so no eigenvalue is below itself. */
FLAG_INLINE double flag_sturm_pivot(double q)
{
    return q < 0.0 ? fmin(q, -STURM_LEAST_PIVOT) : fmax(q, STURM_LEAST_PIVOT);
}

#endif
