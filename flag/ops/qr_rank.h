/* Pivoted QR that finds the rank of each member on the device, within a call that has checked its
   operands. */
#ifndef FLAG_QR_RANK_H
#define FLAG_QR_RANK_H

#include "core/call.h"

/* Whether it suits the call's members at m x n. Otherwise they are faster one at a time. */
bool flag_pivots_together(const flag_call *call, FLAG_Dim m, FLAG_Dim n);

typedef struct flag_ranked {
    FLAG_Obj p;    /* the pivots */
    FLAG_Obj rank; /* a label, as members.h says; -1 after a NaN or an infinity */
    FLAG_Obj storage;
} flag_ranked;

/* A, t := the factors of FLAG_QR_piv, in which a column is also cleared once at most `negligible`
   times its norm is left of it. Both are real scalars. The result ends with its storage. */
flag_ranked flag_qr_to_rank(flag_call *call, FLAG_Obj A, FLAG_Obj t, FLAG_Obj tolerance,
                            FLAG_Obj negligible);

#endif
