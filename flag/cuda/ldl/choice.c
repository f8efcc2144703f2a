/* Which kernels run an OP_LDL. */
#include "backend/ldl.h"
#include "cuda/batch/batch.h"
#include "kernels.h"

enum {
    /* A member may have just one thread block, and so a few large ones had better take turns. */
    ORDER_PER_MEMBER = 1024,

    /* Narrow panels let several members share a multiprocessor. */
    BATCH_BLOCK_SIZE = 28,
    LONE_BLOCK_SIZE = 60,

    /* A multiprocessor is crowded if a row of each of its members makes so many bytes, or
       half of that if each has a whole warp. */
    CROWDED_BYTES = 11000
};

/* Registers are the quickest way through one member. But that kernel works on a whole square, with
   a power of two of lanes, and so a crowd is better off with triangles unless it fills those. */
static bool suits_registers(const flag_device *device, flag_view a)
{
    if (a.n > MOST_LDL_ROWS)
        return false;
    const bool fills_lanes = (a.n >= 14 && a.n <= 16) || a.n >= 24;
    const FLAG_Dim bytes = flag_member_count(a) * a.n * (FLAG_Dim)flag_type_size(a.type);
    const FLAG_Dim crowd = a.n <= 16 ? CROWDED_BYTES : CROWDED_BYTES / 2;
    return a.n <= 2 || (fills_lanes && a.type != FLAG_DOUBLE_COMPLEX) ||
           bytes < crowd * flag_gpu_of(device)->has.multiprocessors;
}

static FLAG_Error factor(flag_device *device, const flag_op *op)
{
    if (suits_registers(device, op->c))
        return flag_gpu_ldl_rows(device, op);
    if (flag_gpu_ldl_is_small(device, op->c))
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
