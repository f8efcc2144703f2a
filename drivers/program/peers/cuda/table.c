/* The peers that the plugin offers for single matrices. Those of the operations that take
   batches go through their members in turn. */
#include "peers/blas_problem.h"
#include "plugin.h"

__attribute__((visibility("default")))
const Peer *const cuda_peers[] = {&cusolver_potrf_peer,
                                  &cusolver_potrf_from_host_peer,
                                  &cusolver_getrf_peer,
                                  &cusolver_sytrf_peers[0],
                                  &cusolver_sytrf_peers[1],
                                  &cusolver_gesv_peer,
                                  &cusolver_geqrf_peer,
                                  &cusolver_lstsq_peer,
                                  &cublas_trsm_loop_peer,
                                  &cublas_chol_peers[0],
                                  &cublas_chol_peers[1],
                                  &cublas_chol_peers[2],
                                  &cublas_cg_peer,
                                  &cublas_block_peer,
                                  &cusolver_potrs_in_turn,
                                  &cusolver_getrs_in_turn,
                                  &cusolver_getrf_in_turn,
                                  &cusolver_getri_in_turn,
                                  &cusolver_trtri_in_turn,
                                  &cusolver_potri_in_turn,
                                  &cusolver_orgqr_in_turn,
                                  &cusparse_tridiagonal_peer,
                                  &cusolver_eig_peers[0],
                                  &cusolver_eig_peers[1],
                                  &cusolver_eig_peers[2],
                                  &cusolver_small_svd_peers[0],
                                  &cusolver_small_svd_peers[1],
                                  &cusolver_svd_peers[0],
                                  &cusolver_svd_peers[1],
                                  BLAS_PEERS(cublas_peers),
                                  NULL};
