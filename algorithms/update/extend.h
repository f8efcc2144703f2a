/* More columns for a thin Q. */
#ifndef FLAG_ALGORITHMS_EXTEND_H
#define FLAG_ALGORITHMS_EXTEND_H

#include "core/call.h"

/* Replaces the last k columns of Q, so that all are orthonormal and the k columns of X are Q C,
   whatever their rank. The last k rows of C are an upper triangle. */
void flag_extend_basis(flag_call *call, FLAG_Obj Q, FLAG_Obj X, FLAG_Obj C);

#endif
