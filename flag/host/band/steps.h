/* What one column of a narrow band does to the few rows c that it reaches. The column v has as many
   rows, and starts on the diagonal. Calling BLIS for so little would cost more than the work. */
#ifndef FLAG_HOST_BAND_STEPS_H
#define FLAG_HOST_BAND_STEPS_H

#include "core/element.h"

/* The rows of v from j on that column j of a band reaches, in `count` columns from `first`. */
static inline flag_view rows_reached(flag_view v, FLAG_Dim j, FLAG_Dim kl, FLAG_Dim first,
                                     FLAG_Dim count)
{
    return flag_block(v, j, first, flag_min(kl + 1, v.m - j), flag_min(count, v.n - first));
}

static inline void exchange_first_row(FLAG_Dim partner, flag_view c)
{
    for (FLAG_Dim k = 0; k < c.n && partner > 0; k++)
        flag_exchange(flag_address(c, 0, k), flag_address(c, partner, k), c.type);
}

static inline void divide(flag_view c, double complex divisor)
{
    for (FLAG_Dim k = 0; k < c.n; k++)
        for (FLAG_Dim i = 0; i < c.m; i++)
            flag_store(c, i, k, flag_quotient(flag_load(c, i, k), divisor));
}

/* Below the first row, column k of c loses x v. */
static inline void subtract_below(flag_view v, double complex x, flag_view c, FLAG_Dim k)
{
    for (FLAG_Dim i = 1; i < c.m; i++)
        flag_store(c, i, k, flag_load(c, i, k) - flag_load(v, i, 0) * x);
}

/* v^T times column k of c, below the first row. */
static inline double complex product_below(flag_view v, flag_view c, FLAG_Dim k)
{
    double complex sum = 0.0;
    for (FLAG_Dim i = 1; i < c.m; i++)
        sum += flag_load(v, i, 0) * flag_load(c, i, k);
    return sum;
}

/* Takes multiples of the first row off the others. */
static inline void eliminate(flag_view v, flag_view c)
{
    for (FLAG_Dim k = 0; k < c.n; k++)
        subtract_below(v, flag_load(c, 0, k), c, k);
}

/* c := (I - tau v v^H) c, where v starts with a 1 that is not stored. */
static inline void reflect(flag_view v, double complex tau, flag_view c)
{
    for (FLAG_Dim k = 0; k < c.n && tau != 0.0; k++) {
        const double complex first = flag_load(c, 0, k);
        const double complex x = tau * (first + product_below(flag_conj_if(true, v), c, k));
        flag_store(c, 0, k, first - x);
        subtract_below(v, x, c, k);
    }
}

#endif
