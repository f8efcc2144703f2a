/* Device memory. */
#include "gpu.h"

void *flag_gpu_allocate(flag_device *device, flag_memory memory, size_t bytes)
{
    void *data = NULL;
    cudaError_t result = cudaSuccess;
    if (memory == MEMORY_OBJECT)
        result = cudaMalloc(&data, bytes);
    else if (memory == MEMORY_MANAGED)
        result = cudaMallocManaged(&data, bytes, cudaMemAttachGlobal);
    else if (memory == MEMORY_SCRATCH)
        result = flag_gpu_take_scratch(device, bytes, &data);
    else
        result = cudaHostAlloc(&data, bytes, cudaHostAllocDefault);
    return flag_gpu_check(device, result) == FLAG_SUCCESS ? data : NULL;
}

void flag_gpu_release(flag_device *device, flag_memory memory, void *data)
{
    if (memory == MEMORY_OBJECT || memory == MEMORY_MANAGED)
        cudaFree(data);
    else if (memory == MEMORY_SCRATCH)
        flag_gpu_release_scratch(device, data);
    else
        cudaFreeHost(data);
}

FLAG_Error flag_gpu_measure(flag_device *device, size_t *free_bytes, size_t *total_bytes)
{
    return flag_gpu_check(device, cudaMemGetInfo(free_bytes, total_bytes));
}

int flag_gpu_locate(const void *data)
{
    struct cudaPointerAttributes place;
    if (cudaPointerGetAttributes(&place, data) != cudaSuccess) {
        (void)cudaGetLastError();
        return DEVICE_HOST;
    }
    const bool on_gpu = place.type == cudaMemoryTypeDevice || place.type == cudaMemoryTypeManaged;
    return on_gpu ? place.device : DEVICE_HOST;
}

void flag_gpu_prefetch(flag_device *device, const void *data, size_t bytes)
{
    cudaStream_t stream = flag_gpu_of(device)->stream;
    if (flag_gpu_is_capturing(stream))
        return;
#if CUDART_VERSION >= 13000
    const struct cudaMemLocation place = {.type = cudaMemLocationTypeDevice, .id = device->number};
    const cudaError_t result = cudaMemPrefetchAsync(data, bytes, place, 0, stream);
#else
    const cudaError_t result = cudaMemPrefetchAsync(data, bytes, device->number, stream);
#endif
    if (result != cudaSuccess)
        (void)cudaGetLastError();
}
