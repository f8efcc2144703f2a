#ifndef FLAG_GPU_UNPIVOTED_H
#define FLAG_GPU_UNPIVOTED_H

#include "cuda/gpu.h"

#ifdef __cplusplus
extern "C" {
#endif

/* OP_LU on a square, without pivoting, neither `quiet` nor `shifted`, on Hopper */
flag_kernel flag_gpu_unpivoted_lu;

#ifdef __cplusplus
}
#endif

#endif
