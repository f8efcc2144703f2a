/* Which banded operations have a kernel that beats a loop over blocks. The bounds come from
   measurements on an H100. */
#include "cuda/gpu.h"

enum {
    /* A window's step costs its area, and a loop's much the same at any narrow width. */
    MOST_LU_AREA = 1500,
    MOST_OTHER_AREA = 4096,
    LEAST_TILED_WIDTH = 17
};

static bool takes_tiles(const flag_device *device, const flag_op *op)
{
    return op->kind == OP_CHOL && op->kl >= LEAST_TILED_WIDTH &&
           flag_gpu_tiled_chol_fits(device, op);
}

/* A solve by panels is as fast as one block that goes a column at a time, and scales better with
   the right-hand sides. So no sweep is fused. */
bool flag_gpu_fuses_band(const flag_device *device, const flag_op *op)
{
    if (!flag_is_leaf(op->kind))
        return false;
    const FLAG_Dim most_area = op->kind == OP_LU ? MOST_LU_AREA : MOST_OTHER_AREA;
    return takes_tiles(device, op) ||
           (flag_gpu_window_fits(device, op) && op->kl * (op->kl + op->ku) <= most_area);
}

FLAG_Error flag_gpu_band_factor(flag_device *device, const flag_op *op)
{
    return (takes_tiles(device, op) ? flag_gpu_tiled_chol : flag_gpu_window)(device, op);
}
