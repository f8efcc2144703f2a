/* Deciding the rank of a matrix whose columns have norms near 1. */
#ifndef FLAG_ALGORITHMS_RANK_H
#define FLAG_ALGORITHMS_RANK_H

#include "core/call.h"
#include "tolerance.h"
#include "weakness.h"

/* Gives the rank r of the m x n A, and overwrites its first r rows with those of Q^H A P^T: an
   upper trapezoid whose triangle has no singular value as small as `tolerance`. What is left out of
   the other rows is of that order. B := Q^H B in its first r rows, and p := the n pivots of P. */
FLAG_Dim flag_reveal_rank(flag_call *call, FLAG_Obj A, FLAG_Obj B, FLAG_Obj p, double tolerance);

/* The same for an A that has the pivots p already. Its first `settled` columns are beyond doubt,
   and zero below the diagonal. */
FLAG_Dim flag_reveal_rank_from(flag_call *call, FLAG_Obj A, FLAG_Obj B, FLAG_Obj p,
                               FLAG_Dim settled, double tolerance);

#endif
