/* The element-wise kinds on a batch, dense or banded. */
#ifndef FLAG_GPU_BATCH_ELEMENTS_H
#define FLAG_GPU_BATCH_ELEMENTS_H

#include "cuda/gpu.h"

#ifdef __cplusplus
extern "C" {
#endif

flag_kernel flag_gpu_batch_elements;

#ifdef __cplusplus
}
#endif

#endif
