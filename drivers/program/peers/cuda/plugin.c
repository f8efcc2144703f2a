#include "plugin.h"

/* What cuBLAS recommends for Hopper, and more than it asks for on earlier GPUs. */
enum { WORKSPACE_BYTES = 32 << 20 };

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
