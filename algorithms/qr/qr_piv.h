/* Pivoted QR for a caller that wants the rank and the first rows of R, within its scope. */
#ifndef FLAG_ALGORITHMS_QR_PIV_H
#define FLAG_ALGORITHMS_QR_PIV_H

#include "core/call.h"

/* How many of the first elements on the diagonal of R are larger than `bound`. */
FLAG_Dim flag_pivots_above(flag_call *call, FLAG_Obj R, double bound);

/* FLAG_QR_piv while the pivots are larger than `bound`, and gives their number. A few more steps
   may follow them, which p includes. */
FLAG_Dim flag_pivot_down_to(flag_call *call, FLAG_Obj A, FLAG_Obj t, FLAG_Obj p, double bound);

#endif
