/* Taking a batch a few members at a time, so that their scratch memory stays within bounds. */
#ifndef FLAG_CHUNKS_H
#define FLAG_CHUNKS_H

#include "backend.h"

/* The work on a chunk may take chunks in its turn, and both must fit. */
static inline FLAG_Dim flag_chunk_bytes(const flag_device *device)
{
    return device->advice.batch_bytes / 2;
}

/* The members in each of equal chunks, if each member needs so many bytes */
static inline FLAG_Dim flag_chunk_size(const flag_device *device, FLAG_Dim count, FLAG_Dim bytes)
{
    const FLAG_Dim most = flag_max(flag_chunk_bytes(device) / flag_max(bytes, 1), 1);
    const FLAG_Dim chunks = (count + most - 1) / most;
    return (count + chunks - 1) / chunks;
}

/* Gives `run` one chunk after the other. */
static inline FLAG_Error flag_in_chunks(flag_device *device, const flag_op *op, FLAG_Dim bytes,
                                        flag_kernel *run)
{
    if (!flag_is_batch(op->c))
        return run(device, op);
    const FLAG_Dim count = op->c.count, size = flag_chunk_size(device, count, bytes);
    FLAG_Error error = FLAG_SUCCESS;
    for (FLAG_Dim first = 0; first < count && error == FLAG_SUCCESS; first += size) {
        const flag_op some = flag_members_op(op, first, flag_min(size, count - first));
        error = run(device, &some);
    }
    return error;
}

#endif
