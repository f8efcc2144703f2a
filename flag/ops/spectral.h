/* What the steps of eigenvalues and the SVD share. */
#ifndef FLAG_OPS_SPECTRAL_H
#define FLAG_OPS_SPECTRAL_H

#include "backend/op.h"
#include "core/call.h"

/* Whether the device takes in one kernel an operation of a kind that a backend need not have. Only
   the kind and the shapes of `op` count. */
bool flag_fuses_spectral(const flag_call *call, const flag_op *op);

typedef struct flag_diagonals {
    flag_view d, e;
} flag_diagonals;

/* The results for a tridiagonal or bidiagonal matrix of order n, of the call's real type, as
   columns. */
flag_diagonals flag_real_diagonals(flag_call *call, FLAG_Obj d, FLAG_Obj e, FLAG_Dim n);

#endif
