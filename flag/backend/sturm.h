/* The arithmetic of bisection, for both backends. It is done in double precision, on a matrix that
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

#include "core/view.h"

#define STURM_BOUND 16.0 /* beyond all eigenvalues */
#define STURM_LEAST_PIVOT 0x1p-500

/* The numbers that are tried are 0, and those of so many binades below the bound on either side. */
enum { STURM_BINADES = 256, STURM_LEAST_BINADE = 1023 + 4 - STURM_BINADES };

typedef struct flag_sturm {
    int order, digits; /* of the tridiagonal form, and behind the point of a value */
    bool is_bidiagonal;
} flag_sturm;

/* For a matrix with this real diagonal */
FLAG_INLINE flag_sturm flag_sturm_of(flag_view d, bool is_bidiagonal)
{
    const flag_sturm sturm = {(int)d.m << is_bidiagonal, d.type == FLAG_FLOAT ? 23 : 52,
                              is_bidiagonal};
    return sturm;
}

/* The index of the eigenvalue that is value j. Singular values descend. */
FLAG_INLINE int flag_sturm_index(flag_sturm sturm, FLAG_Dim j)
{
    return sturm.is_bidiagonal ? sturm.order - 1 - (int)j : (int)j;
}

/* The numbers have places, in their order. The bound has this one, and 0 has 0. */
FLAG_INLINE int64_t flag_sturm_last_place(flag_sturm sturm)
{
    return (int64_t)STURM_BINADES << sturm.digits;
}

FLAG_INLINE int64_t flag_sturm_first_place(flag_sturm sturm)
{
    return sturm.is_bidiagonal ? 0 : -flag_sturm_last_place(sturm);
}

FLAG_INLINE double flag_sturm_number_at(flag_sturm sturm, int64_t place)
{
    const int64_t bits =
        ((place < 0 ? -place : place) << (52 - sturm.digits)) + ((int64_t)STURM_LEAST_BINADE << 52);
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
