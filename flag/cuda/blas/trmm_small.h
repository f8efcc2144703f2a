#ifndef FLAG_GPU_TRMM_SMALL_H
#define FLAG_GPU_TRMM_SMALL_H

#include "cuda/gpu.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { MOST_SMALL_TRMM_ORDER = 128 };

/* OP_TRMM up to that order, with few columns */
flag_kernel flag_gpu_small_trmm;

#ifdef __cplusplus
}
#endif

#endif
