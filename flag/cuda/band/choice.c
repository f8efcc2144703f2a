/* Which banded operations have a kernel that beats a loop over blocks. The bounds come from
   measurements on an H100. */
#include "cuda/gpu.h"

enum {
    /* A window's step costs its area, and a loop's much the same at any narrow width. */
    MOST_WINDOW_AREA = 6000,
    LEAST_TILED_WIDTH = 17,

    /* A sweep takes right-hand sides in waves, and a loop takes them all in its products. A very
       narrow band has only small blocks for those. */
    MOST_WAVES = 3,
    ALWAYS_SWEPT_WIDTH = 64
};

static bool takes_tiles(const flag_device *device, const flag_op *op)
{
    return op->kind == OP_CHOL && op->kl >= LEAST_TILED_WIDTH &&
           flag_gpu_tiled_chol_fits(device, op);
}

static bool takes_sweep(const flag_device *device, const flag_op *op)
{
    const FLAG_Dim width = flag_gpu_swept_width(op);
    const FLAG_Dim wave =
        flag_gpu_of(device)->multiprocessors * ((MOST_SWEPT_WIDTH + 1) / (width + 1));
    return width <= ALWAYS_SWEPT_WIDTH || op->c.n <= MOST_WAVES * wave;
}

bool flag_gpu_fuses_band(const flag_device *device, const flag_op *op)
{
    if (!flag_is_leaf(op->kind))
        return takes_sweep(device, op);
    return takes_tiles(device, op) ||
           (flag_gpu_window_fits(device, op) && op->kl * (op->kl + op->ku) <= MOST_WINDOW_AREA);
}

FLAG_Error flag_gpu_band_factor(flag_device *device, const flag_op *op)
{
    return (takes_tiles(device, op) ? flag_gpu_tiled_chol : flag_gpu_window)(device, op);
}
