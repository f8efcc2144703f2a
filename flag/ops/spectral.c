#include "spectral.h"

#include "core/context.h"

bool flag_fuses_spectral(const flag_call *call, const flag_op *op)
{
    const flag_device *device = &call->context->device;
    return device->backend->fuses_spectral != NULL && device->backend->fuses_spectral(device, op);
}
