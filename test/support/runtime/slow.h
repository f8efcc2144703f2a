/* A kernel that keeps a stream busy. Only a build with CUDA has it. */
#ifndef TEST_SLOW_H
#define TEST_SLOW_H

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Queues a kernel that waits, and only then copies `count` doubles of device memory. */
cudaError_t slow_copy(cudaStream_t stream, int milliseconds, double *to, const double *from,
                      size_t count);

#ifdef __cplusplus
}
#endif

#endif
