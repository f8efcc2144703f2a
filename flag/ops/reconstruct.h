/* Changing the triangle of a QR factorization, within a call that has checked its operands. */
#ifndef FLAG_RECONSTRUCT_H
#define FLAG_RECONSTRUCT_H

#include "core/call.h"

/* Turns the QR factors of A into those of A R, for an upper triangle R with zeros below it. If
   `is_needed` is a flag that is not set, R is I, and a NaN in the factors stays in its column. */
void flag_multiply_factors(flag_call *call, FLAG_Obj A, FLAG_Obj R, const FLAG_Obj *is_needed);

#endif
