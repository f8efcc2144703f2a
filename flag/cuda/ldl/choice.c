/* Which kernels run an OP_LDL. */
#include "backend/ldl.h"
#include "cuda/batch/batch.h"
#include "kernels.h"

enum {
    /* A member has one thread block, and so a few large ones had better take turns. */
    ORDER_PER_MEMBER = 1024,

    /* Narrow panels let several members share a multiprocessor. */
    BATCH_BLOCK_SIZE = 28,
    LONE_BLOCK_SIZE = 60
};

static FLAG_Error factor(flag_device *device, const flag_op *op)
{
    if (op->c.n <= LARGEST_SMALL_LDL)
        return flag_gpu_ldl_small(device, op);
    if (!flag_is_batch(op->c))
        return flag_ldl_by_panels(device, op, LONE_BLOCK_SIZE);
    return op->c.n > ORDER_PER_MEMBER * op->c.count
               ? flag_gpu_batch_in_turn(device, op)
               : flag_ldl_by_panels(device, op, BATCH_BLOCK_SIZE);
}

FLAG_Error flag_gpu_ldl(flag_device *device, const flag_op *op)
{
    if (op->block == LDL_WHOLE)
        return factor(device, op);
    if (op->block != LDL_PANEL)
        return flag_gpu_ldl_convert(device, op);
    const FLAG_Error error = flag_gpu_ldl_search(device, op);
    return error != FLAG_SUCCESS ? error : flag_gpu_ldl_finish(device, op);
}
