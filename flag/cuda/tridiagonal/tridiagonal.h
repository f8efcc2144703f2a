/* OP_TRIDIAGONAL, on one system or on a batch. */
#ifndef FLAG_GPU_TRIDIAGONAL_H
#define FLAG_GPU_TRIDIAGONAL_H

#include "cuda/gpu.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What flag_gpu_tridiagonal does with a long system */
flag_kernel flag_gpu_partitioned_tridiagonal;

#ifdef __cplusplus
}
#endif

#endif
