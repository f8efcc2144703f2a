/* Handing an operation to the kernel that a backend has for its kind. */
#include <stdio.h>

#include "backend.h"

FLAG_Error flag_dispatch(flag_device *device, const flag_op *op)
{
    const flag_backend *backend = device->backend;
    flag_kernel *kernel =
        flag_is_batch(op->c)
            ? backend->batch
            : flag_kernel_for(op->banded ? &backend->banded : &backend->dense, op->kind);
    if (kernel != NULL)
        return kernel(device, op);

    static _Thread_local char lack[96];
    snprintf(lack, sizeof lack, "the %s backend has no kernel for a %s %s", backend->name,
             op->banded ? "banded" : "dense", flag_kinds[op->kind].name);
    device->fault = lack;
    return FLAG_ERROR_BACKEND;
}
