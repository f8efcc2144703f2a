/* OP_LU for the panels that are shorter or taller than those of flag_gpu_lu_panel. These kernels
   also leave the rows where they are. The first alone can do without pivoting. */
#ifndef FLAG_LU_PANELS_H
#define FLAG_LU_PANELS_H

#include "cuda/gpu.h"

#ifdef __cplusplus
extern "C" {
#endif

flag_kernel flag_gpu_lu_pipeline, flag_gpu_lu_tall;

/* The most columns that the first takes with the rows of a; 0 if those are too many. */
FLAG_Dim flag_gpu_lu_pipeline_width(const flag_device *device, flag_view a);

/* The most real columns that the second takes. It takes half as many complex ones. */
enum { TALL_PANEL_WIDTH = 8 };

#ifdef __cplusplus
}
#endif

#endif
