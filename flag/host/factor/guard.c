/* The guards, and the operations that heed them. */
#include "backend/guard.h"

#include "core/element.h"
#include "host/host.h"

FLAG_Error flag_host_guard(flag_device *device, const flag_op *op)
{
    (void)device;
    double penalties = 0.0;
    for (FLAG_Dim i = 0; i < op->a.m; i++) {
        for (FLAG_Dim j = flag_guard_row_start(op, i); j < flag_guard_row_end(op, i); j++) {
            const double complex x = flag_load(op->a, i, j);
            penalties += flag_guard_penalty(op, i == j, creal(x), cimag(x));
        }
    }
    flag_store(op->c, 0, 0, flag_guard_passes(op, penalties));
    return FLAG_SUCCESS;
}

bool flag_host_skips(const flag_op *op)
{
    return op->b.data != NULL && flag_load(op->b, 0, 0) != 0.0;
}
