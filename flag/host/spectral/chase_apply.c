/* OP_CHASE_APPLY. The reflectors at one place in consecutive sweeps each start a row below the
   last. With zeros around them they are a block as QR leaves it, which OP_REFLECT applies. */
#include <string.h>

#include "core/element.h"
#include "kernels.h"

enum { SWEEPS = 32 }; /* of a block */

/* Applies the block of the sweeps from `first` on that starts in row `top`. `room` takes it, with
   its tau in the last column. */
static FLAG_Error apply_block(flag_device *device, const flag_op *op, FLAG_Dim first, FLAG_Dim top,
                              flag_view room)
{
    const flag_view h = op->a;
    const FLAG_Dim count = flag_min(flag_min(SWEEPS, h.n - first), h.m - top);
    const FLAG_Dim rows = flag_min(room.m, h.m - top);
    const flag_view tau = flag_block(room, 0, SWEEPS, count, 1);
    memset(room.data, 0, flag_dense_bytes(room));
    for (FLAG_Dim j = 0; j < count; j++) {
        flag_store(tau, j, 0, flag_load(h, top + j, first + j));
        for (FLAG_Dim i = j + 1; i < rows && i - j < op->block; i++)
            flag_store(room, i, j, flag_load(h, top + i, first + j));
    }
    return flag_dispatch(device, &(flag_op){.kind = OP_REFLECT,
                                            .a = flag_block(room, 0, 0, rows, count),
                                            .b = tau,
                                            .c = flag_block(op->c, top, 0, rows, op->c.n),
                                            .reversed = op->reversed});
}

/* For Q, a block must come before the next one below it, which the earlier sweeps share. */
FLAG_Error flag_host_chase_apply(flag_device *device, const flag_op *op)
{
    const FLAG_Dim m = op->a.m, k = flag_min(op->block, m);
    flag_view room = flag_dense(NULL, op->c.type, k + SWEEPS - 1, SWEEPS + 1);
    room.data = device->backend->allocate(device, MEMORY_SCRATCH, flag_dense_bytes(room));
    if (room.data == NULL) {
        device->fault = "no memory for a block of reflectors";
        return FLAG_ERROR_MEMORY;
    }
    FLAG_Error error = FLAG_SUCCESS;
    const FLAG_Dim groups = (op->a.n + SWEEPS - 1) / SWEEPS;
    for (FLAG_Dim g = 0; g < groups; g++) {
        const FLAG_Dim first = (op->reversed ? groups - 1 - g : g) * SWEEPS;
        const FLAG_Dim blocks = (m - first - 1 + k - 1) / k;
        for (FLAG_Dim b = 0; b < blocks && error == FLAG_SUCCESS; b++)
            error = apply_block(device, op, first,
                                first + 1 + (op->reversed ? b : blocks - 1 - b) * k, room);
    }
    device->backend->release(device, MEMORY_SCRATCH, room.data);
    return error;
}
