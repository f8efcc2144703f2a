/* QR with column pivoting, and least squares. These calls decide on the CPU, so they wait even in
   asynchronous mode and cannot be captured in a graph. */
#ifndef FLAG_LSTSQ_H
#define FLAG_LSTSQ_H

#include "types.h"

/* As a tolerance, any negative number asks for the call's own. */
#define FLAG_DEFAULT_TOLERANCE (-1.0)

/* A P^T = Q R, stored as qr.h says. Step j exchanges columns j and j + p[j], to bring forward the
   first of those with the largest norm left. p is k x 1, of FLAG_INT. The steps stop early once
   that norm is at most `tolerance` times the first one. *rank, unless NULL, gets their number. */
FLAG_API FLAG_Error FLAG_QR_piv(FLAG_Obj A, FLAG_Obj t, FLAG_Obj p, double tolerance,
                                FLAG_Dim *rank);

/* X := the solutions of least norm that minimize |B - A X|, column by column, for an m x n A of any
   shape and rank. A and B stay as they are. `residuals` gets those norms: it is a vector of A's
   real type with an element for each column of B. It and `rank` may be NULL. The rank is that of A
   with its columns scaled to one norm, at `tolerance`. */
FLAG_API FLAG_Error FLAG_Lstsq(FLAG_Obj A, FLAG_Obj B, FLAG_Obj X, double tolerance, FLAG_Dim *rank,
                               const FLAG_Obj *residuals);

#endif
