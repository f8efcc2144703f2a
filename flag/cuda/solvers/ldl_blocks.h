/* The kernel of backend/ldl_blocks.h, for a matrix or a batch. */
#ifndef FLAG_CUDA_LDL_BLOCKS_H
#define FLAG_CUDA_LDL_BLOCKS_H

#include "backend/backend.h"

#ifdef __cplusplus
extern "C" {
#endif

flag_kernel flag_gpu_ldl_blocks;

#ifdef __cplusplus
}
#endif

#endif
