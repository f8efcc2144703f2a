#include "plugin.h"

/* What cuBLAS recommends for Hopper, and more than it asks for on earlier GPUs. */
enum { WORKSPACE_BYTES = 32 << 20 };

__attribute__((visibility("default")))
const Peer *const cuda_peers[] = {&cusolver_potrf_peer,   &cusolver_potrf_from_host_peer,
                                  &cusolver_getrf_peer,   &cusolver_gesv_peer,
                                  &cusolver_geqrf_peer,   &cusolver_lstsq_peer,
                                  &cublas_trsm_loop_peer, &cublas_chol_peers[0],
                                  &cublas_chol_peers[1],  &cublas_chol_peers[2],
                                  &cublas_cg_peer,        NULL};

const char *cuda_failure(cudaError_t error)
{
    return error == cudaSuccess ? NULL : cudaGetErrorString(error);
}

const char *cublas_failure(cublasStatus_t status)
{
    return status == CUBLAS_STATUS_SUCCESS ? NULL : cublasGetStatusString(status);
}

const char *blas_open(Blas *blas)
{
    blas->stream = FLAG_Get_stream();
    const char *cause = cuda_failure(cudaMalloc(&blas->workspace, WORKSPACE_BYTES));
    if (!cause)
        cause = cublas_failure(cublasCreate(&blas->handle));
    if (!cause)
        cause = cublas_failure(cublasSetStream(blas->handle, blas->stream));
    return cause
               ? cause
               : cublas_failure(cublasSetWorkspace(blas->handle, blas->workspace, WORKSPACE_BYTES));
}

void blas_close(Blas *blas)
{
    if (blas->handle)
        cublasDestroy(blas->handle);
    cudaFree(blas->workspace);
}
