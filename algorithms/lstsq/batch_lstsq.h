/* Least squares for a batch. */
#ifndef FLAG_ALGORITHMS_BATCH_LSTSQ_H
#define FLAG_ALGORITHMS_BATCH_LSTSQ_H

#include "core/call.h"
#include "qr/member_ranks.h"

/* FLAG_Lstsq on checked operands, of which X is a batch, within the caller's scope. */
void flag_batch_least_squares(flag_call *call, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X, double tolerance,
                              flag_ranks ranks, const FLAG_Obj *residuals);

#endif
