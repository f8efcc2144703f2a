/* Handing an operation to the entry of a backend's table that serves its kind. */
#ifndef FLAG_RUN_H
#define FLAG_RUN_H

#include "core/call.h"

flag_kernel flag_dispatch;

/* The same within a call and its trace. Does nothing if the call has failed. The operands must be
 * ready for the device, as op.h says. */
void flag_run(flag_call *call, flag_device *device, const flag_op *op);

#endif
