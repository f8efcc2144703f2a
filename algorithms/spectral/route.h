/* Which way a matrix takes to its values. */
#ifndef FLAG_ALGORITHMS_SPECTRAL_ROUTE_H
#define FLAG_ALGORITHMS_SPECTRAL_ROUTE_H

#include "core/call.h"

/* Whether ops/small_spectral.h takes the whole problem, which is OP_HEVD or OP_SVD. */
bool flag_is_small_problem(const flag_call *call, flag_op_kind kind, FLAG_Dim m, FLAG_Dim n,
                           bool has_vectors);

/* The diagonals of the band on the way to a tridiagonal or a bidiagonal matrix, for m >= n, or 0 if
   one stage is the faster. */
FLAG_Dim flag_stage_bandwidth(const flag_call *call, flag_op_kind kind, FLAG_Dim m, FLAG_Dim n,
                              bool has_vectors);

/* Whether a band with k diagonals on each side is better treated as a dense matrix. */
bool flag_is_too_wide(const flag_call *call, FLAG_Dim n, FLAG_Dim k, bool has_vectors);

/* Whether the SVD of a matrix with m >= n should start with its QR. */
bool flag_starts_with_qr(const flag_call *call, FLAG_Dim m, FLAG_Dim n, bool has_vectors);

#endif
