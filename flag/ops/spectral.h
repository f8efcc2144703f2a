/* Asking whether the device takes a step of backend/spectral.h in one kernel. */
#ifndef FLAG_OPS_SPECTRAL_H
#define FLAG_OPS_SPECTRAL_H

#include "backend/op.h"
#include "core/call.h"

/* For the kinds that a backend need not have. Only the kind and the shapes of `op` count. */
bool flag_fuses_spectral(const flag_call *call, const flag_op *op);

#endif
