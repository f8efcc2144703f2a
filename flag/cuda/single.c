/* Single precision on cards whose double precision is slow. The kernels for one matrix would widen
   it, so the diagonal blocks and triangles of a band's loop go to those for batches, which do not.
 */
#include "gpu.h"

bool flag_gpu_avoids_double(const flag_device *device, FLAG_Datatype type)
{
    return device->advice.has_slow_double && flag_type_real(type) == FLAG_FLOAT;
}

/* A batch may hand its members back to the kernels for one matrix. */
static FLAG_Error run(flag_device *device, const flag_op *op, flag_kernel *widening)
{
    if (!flag_gpu_avoids_double(device, op->c.type) || op->c.m > device->advice.band_block ||
        device->kernels != FLAG_KERNELS_AUTO || op->quiet ||
        flag_gpu_root(device)->is_in_batch_step)
        return widening(device, op);
    flag_op one = *op;
    one.c.count = 1;
    one.c.ms = flag_extent(op->c);
    one.first_member = NO_MEMBER;
    return flag_gpu_batch(device, &one);
}

FLAG_Error flag_gpu_lone_chol(flag_device *device, const flag_op *op)
{
    return run(device, op, flag_gpu_tiled_chol);
}

FLAG_Error flag_gpu_lone_trsm(flag_device *device, const flag_op *op)
{
    return run(device, op, flag_gpu_trsm);
}
