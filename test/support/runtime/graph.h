/* The caller's streams and graphs, for the length of the case. Only a build with CUDA has them. */
#ifndef TEST_GRAPH_H
#define TEST_GRAPH_H

#include "support/harness.h"

#ifdef FLAG_WITH_CUDA
#include <cuda_runtime_api.h>

#define assert_cuda(call) assert_int_equal(call, cudaSuccess)

/* It does not wait for the default stream, nor that one for it. */
cudaStream_t scratch_stream(void);

/* Around calls on the stream, whose status is `error`. The mode becomes asynchronous. */
void begin_capture(cudaStream_t stream);
cudaGraphExec_t end_capture(cudaStream_t stream, FLAG_Error error);
#endif

#endif
