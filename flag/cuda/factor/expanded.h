/* OP_QR with a floating b, which gets [V U] as for FLAG_QR_panel_expanded. */
#ifndef FLAG_GPU_EXPANDED_H
#define FLAG_GPU_EXPANDED_H

#include "cuda/gpu.h"

/* The most that it takes. Each block needs a multiprocessor. */
enum { EXPANDED_WIDTH = 32, EXPANDED_ROWS_PER_BLOCK = 256 };

#ifdef __cplusplus
extern "C" {
#endif

flag_kernel flag_gpu_expanded_panel;

/* Whether that kernel takes the shapes. */
static inline bool flag_gpu_expands_panel(const flag_device *device, const flag_op *op)
{
    const flag_view a = op->c;
    const FLAG_Dim blocks = flag_min(flag_gpu_of(device)->has.multiprocessors, PANEL_MOST_BLOCKS);
    return flag_gpu_runs_as_hopper(device) && !flag_gpu_avoids_double(device, a.type) &&
           a.n <= flag_min(a.m, EXPANDED_WIDTH) && a.m <= blocks * EXPANDED_ROWS_PER_BLOCK;
}

#ifdef __cplusplus
}
#endif

#endif
