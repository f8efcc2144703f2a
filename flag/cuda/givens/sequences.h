/* The kernel for OP_ROTATIONS, on a matrix or a batch. */
#ifndef FLAG_CUDA_SEQUENCES_H
#define FLAG_CUDA_SEQUENCES_H

#include "backend/backend.h"

#ifdef __cplusplus
extern "C" {
#endif

flag_kernel flag_gpu_rotations;

#ifdef __cplusplus
}
#endif

#endif
