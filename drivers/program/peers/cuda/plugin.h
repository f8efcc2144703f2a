/* What the GPU peers share. They run on FLAG's stream and device. */
#ifndef DRIVERS_PEERS_CUDA_PLUGIN_H
#define DRIVERS_PEERS_CUDA_PLUGIN_H

#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include "measure/peer.h"

extern const Peer cusolver_potrf_peer, cusolver_potrf_from_host_peer, cusolver_getrf_peer,
    cusolver_gesv_peer, cusolver_geqrf_peer, cusolver_lstsq_peer, cublas_trsm_loop_peer,
    cublas_cg_peer, cublas_block_peer, cublas_chol_peers[3], cublas_peers[];
extern const Peer cusolver_eig_peers[3], cusolver_svd_peers[2], cusolver_small_svd_peers[2];
extern const Peer cusolver_sytrf_peers[2];
extern const Peer cusparse_tridiagonal_peer, cusparse_band_peer;
extern const Peer cusolver_potrs_in_turn, cusolver_getrs_in_turn, cusolver_getrf_in_turn,
    cusolver_getri_in_turn, cusolver_trtri_in_turn, cusolver_potri_in_turn, cusolver_orgqr_in_turn;

/* Calls cublas<letter><routine> for a FLAG_Datatype. */
#define BLAS_CALL(type, routine, ...)                                                              \
    ((type) == FLAG_FLOAT     ? cublasS##routine(__VA_ARGS__)                                      \
     : (type) == FLAG_DOUBLE  ? cublasD##routine(__VA_ARGS__)                                      \
     : (type) == FLAG_COMPLEX ? cublasC##routine(__VA_ARGS__)                                      \
                              : cublasZ##routine(__VA_ARGS__))

static inline cublasFillMode_t fill_mode(FLAG_Uplo uplo)
{
    return uplo == FLAG_LOWER_TRIANGULAR ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER;
}

/* Where member k of a batch starts, or a lone matrix. */
static inline void *member_address(FLAG_Obj A, FLAG_Dim k)
{
    return FLAG_Obj_buffer_at_view(FLAG_Obj_is_batch(A) ? FLAG_Obj_member(A, k) : A);
}

/* The cause of a failure, or NULL. */
const char *cuda_failure(cudaError_t error);
const char *cublas_failure(cublasStatus_t status);

/* A cuBLAS handle on FLAG's stream, with its own workspace. It starts as {0}, and goes to
   blas_close even after a failure. */
typedef struct Blas {
    cublasHandle_t handle;
    cudaStream_t stream;
    void *workspace;
} Blas;

const char *blas_open(Blas *blas);
void blas_close(Blas *blas);

#endif
