/* Taking a batch a few members at a time, so that their scratch memory stays within bounds. */
#ifndef FLAG_CHUNKS_H
#define FLAG_CHUNKS_H

#include "backend.h"

/* Gives `run` equal shares of the members, each of which needs so many bytes. */
static inline FLAG_Error flag_in_chunks(flag_device *device, const flag_op *op, FLAG_Dim bytes,
                                        flag_kernel *run)
{
    const FLAG_Dim count = op->c.count;
    const FLAG_Dim most = flag_max(device->advice.batch_bytes / flag_max(bytes, 1), 1);
    if (!flag_is_batch(op->c) || count <= most)
        return run(device, op);
    const FLAG_Dim chunks = (count + most - 1) / most, size = (count + chunks - 1) / chunks;
    FLAG_Error error = FLAG_SUCCESS;
    for (FLAG_Dim first = 0; first < count && error == FLAG_SUCCESS; first += size) {
        const flag_op some = flag_members_op(op, first, flag_min(size, count - first));
        error = run(device, &some);
    }
    return error;
}

#endif
