/* Single precision, which the kernels for one matrix widen to double. On cards where that is slow,
   the diagonal blocks and triangles of a band's loop go to the kernels for batches, which do not.
   Where products in single precision are the faster, a large Cholesky leaf goes by panels. */
#include "backend/split.h"
#include "blas/product_split.h"

/* A complex row or column counts twice. */
enum { MOST_FUSED_ORDER = 5120, CHOL_PANEL = 1024 };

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

/* The fused kernel factors each panel whole, so the solve among the steps is left out. */
static FLAG_Error chol_by_panels(flag_device *device, const flag_op *op)
{
    const FLAG_Dim parts = flag_type_is_complex(op->c.type) ? 2 : 1, order = parts * op->c.m;
    if (order <= MOST_FUSED_ORDER || flag_type_real(op->c.type) != FLAG_FLOAT ||
        !(device->low_precision || flag_gpu_has_split_product(device, op->c.type)))
        return flag_gpu_tiled_chol(device, op);
    const flag_steps steps = flag_steps_of(op, CHOL_PANEL / parts);
    flag_op panel = steps.op[0];
    panel.c.m = op->c.m;
    FLAG_Error error = flag_gpu_tiled_chol(device, &panel);
    if (error == FLAG_SUCCESS)
        error = flag_gpu_syrk(device, &steps.op[2]);
    return error == FLAG_SUCCESS ? chol_by_panels(device, &steps.op[3]) : error;
}

FLAG_Error flag_gpu_lone_chol(flag_device *device, const flag_op *op)
{
    return run(device, op, chol_by_panels);
}

FLAG_Error flag_gpu_lone_trsm(flag_device *device, const flag_op *op)
{
    return run(device, op, flag_gpu_trsm);
}
