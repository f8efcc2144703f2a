/* The update of a right-looking QR goes to both lanes, and each piece would form the triangular
   factor of its reflectors. So the critical lane prepares them once, right after their leaf, while
   the bulk of the step before still runs. */
#ifndef FLAG_PREPARE_H
#define FLAG_PREPARE_H

#include "backend/op.h"
#include "core/call.h"

/* For an operation on its way to the plan. If it is such an update, it gets a prepared b. */
void flag_prepare_reflectors(flag_call *call, flag_op *op);

#endif
