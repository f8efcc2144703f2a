#include "plugin.h"

__attribute__((visibility("default")))
const Peer *const cuda_peers[] = {&cusolver_potrf_peer, &cublas_trsm_loop_peer, NULL};

const char *cuda_failure(cudaError_t error)
{
    return error == cudaSuccess ? NULL : cudaGetErrorString(error);
}
