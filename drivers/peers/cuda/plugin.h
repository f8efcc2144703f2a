/* What the GPU peers share. They run on FLAG's stream and device. */
#ifndef DRIVERS_PEERS_CUDA_PLUGIN_H
#define DRIVERS_PEERS_CUDA_PLUGIN_H

#include <cuda_runtime_api.h>

#include "peer.h"

extern const Peer cusolver_potrf_peer, cublas_trsm_loop_peer;

/* The cause of a failure, or NULL. */
const char *cuda_failure(cudaError_t error);

#endif
