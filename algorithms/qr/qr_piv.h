/* Pivoted QR for a caller that wants the rank and the first rows of R, within its scope. */
#ifndef FLAG_ALGORITHMS_QR_PIV_H
#define FLAG_ALGORITHMS_QR_PIV_H

#include "core/call.h"

/* How many of the first elements on the diagonal of R are larger than `bound`. */
FLAG_Dim flag_pivots_above(flag_call *call, FLAG_Obj R, double bound);

typedef struct flag_pivoted {
    FLAG_Dim steps, passed;
} flag_pivoted;

/* Takes panels of pivoted QR until a pivot is at most `bound`, or none if all columns are. Gives
   the number of steps, and of the pivots before that one. Another column may still pass. */
flag_pivoted flag_pivot_down_to(flag_call *call, FLAG_Obj A, FLAG_Obj t, FLAG_Obj p, double bound);

#endif
