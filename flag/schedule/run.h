/* Running an operation on a device, within a call and its trace. */
#ifndef FLAG_RUN_H
#define FLAG_RUN_H

#include "backend/backend.h"
#include "core/call.h"

/* Does nothing if the call has failed. The operands must be ready for the device, as op.h says. */
void flag_run(flag_call *call, flag_device *device, const flag_op *op);

/* The same for small operations, as one event. */
void flag_run_list(flag_call *call, flag_device *device, const flag_op *ops, int count);

#endif
