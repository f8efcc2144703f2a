/* Pivoted QR for a caller that wants the rank and the first rows of R, within its scope. */
#ifndef FLAG_ALGORITHMS_QR_PIV_H
#define FLAG_ALGORITHMS_QR_PIV_H

#include "core/call.h"

/* How many of the first elements on the diagonal of R are larger than `bound`. */
FLAG_Dim flag_pivots_above(flag_call *call, FLAG_Obj R, double bound);

/* A factorization that has come as far as `rank`. A pivot passes if it is larger than `tolerance`
   times `first`. t and p are as long as the diagonal of A. */
typedef struct flag_pivoting {
    FLAG_Obj A, t, p;
    FLAG_Dim rank;
    double tolerance, first;
} flag_pivoting;

/* Gets the rest of A after the steps t and p, of which the first `passed` count. It must take back
   the others, or clear their reflectors. */
typedef void flag_round_end(FLAG_Obj A, FLAG_Obj t, FLAG_Obj p, FLAG_Dim passed, void *data);

/* Goes on until no column passes, and gives the rank. A round takes panels until a pivot fails. */
FLAG_Dim flag_pivot_rest(flag_call *call, flag_pivoting f, flag_round_end *end, void *data);

#endif
