/* OP_CONVERT on a GPU. */
#ifndef FLAG_GPU_CONVERT_H
#define FLAG_GPU_CONVERT_H

#include "backend.h"

#ifdef __cplusplus
extern "C" {
#endif

flag_kernel flag_gpu_convert;

#ifdef __cplusplus
}
#endif

#endif
