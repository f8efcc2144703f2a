/* What every part of the backend needs around its calls of CUDA and cuBLAS. */
#include "gpu.h"

FLAG_Error flag_gpu_check(flag_device *device, cudaError_t result)
{
    if (result == cudaSuccess)
        return FLAG_SUCCESS;
    (void)cudaGetLastError(); /* or the next launch would report it again */
    device->fault = result == cudaErrorInitializationError
                        ? "CUDA cannot start, as in the child of a process that has used it"
                        : cudaGetErrorString(result);
    return result == cudaErrorMemoryAllocation ? FLAG_ERROR_MEMORY : FLAG_ERROR_BACKEND;
}

FLAG_Error flag_gpu_check_cublas(flag_device *device, cublasStatus_t result)
{
    if (result == CUBLAS_STATUS_SUCCESS)
        return FLAG_SUCCESS;
    (void)cudaGetLastError();
    device->fault = flag_cublas.cublasGetStatusName(result);
    return result == CUBLAS_STATUS_ALLOC_FAILED ? FLAG_ERROR_MEMORY : FLAG_ERROR_BACKEND;
}

/* Setting a handle's stream resets its workspace. */
FLAG_Error flag_gpu_take_cublas(flag_device *device)
{
    const flag_gpu *gpu = flag_gpu_of(device);
    flag_gpu *owner = flag_gpu_root(device);
    if (owner->cublas_user == gpu)
        return FLAG_SUCCESS;
    cublasStatus_t result = flag_cublas.cublasSetStream(gpu->cublas, gpu->stream);
    if (result == CUBLAS_STATUS_SUCCESS)
        result = flag_cublas.cublasSetWorkspace(gpu->cublas, gpu->cublas_workspace,
                                                CUBLAS_WORKSPACE_BYTES);
    owner->cublas_user = result == CUBLAS_STATUS_SUCCESS ? gpu : NULL;
    return flag_gpu_check_cublas(device, result);
}

bool flag_gpu_is_capturing(cudaStream_t stream)
{
    enum cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    if (cudaStreamIsCapturing(stream, &status) == cudaSuccess)
        return status != cudaStreamCaptureStatusNone;
    return cudaGetLastError() == cudaErrorStreamCaptureImplicit;
}
