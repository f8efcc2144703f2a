/* Device memory, and copies across the bus. */
#include <limits.h>

#include "gpu.h"

void *flag_gpu_allocate(flag_device *device, flag_memory memory, size_t bytes)
{
    void *data = NULL;
    cudaError_t result = cudaSuccess;
    if (memory == MEMORY_OBJECT)
        result = cudaMalloc(&data, bytes);
    else if (memory == MEMORY_SCRATCH)
        result = flag_gpu_take_scratch(device, bytes, &data);
    else
        result = cudaHostAlloc(&data, bytes, cudaHostAllocDefault);
    return flag_gpu_check(device, result) == FLAG_SUCCESS ? data : NULL;
}

void flag_gpu_release(flag_device *device, flag_memory memory, void *data)
{
    if (memory == MEMORY_OBJECT)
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

/* CUDA takes a pitch only below 2 GiB. */
cudaError_t flag_gpu_copy_columns(flag_view from, flag_view to, enum cudaMemcpyKind kind,
                                  cudaStream_t stream)
{
    const size_t element = (size_t)flag_type_size(to.type);
    const size_t column = (size_t)to.m * element;
    const size_t from_pitch = (size_t)flag_leading_dim(from) * element;
    const size_t to_pitch = (size_t)flag_leading_dim(to) * element;
    if (to.n == 1 || (from_pitch == column && to_pitch == column))
        return cudaMemcpyAsync(to.data, from.data, flag_dense_bytes(to), kind, stream);
    if (from_pitch < INT_MAX && to_pitch < INT_MAX)
        return cudaMemcpy2DAsync(to.data, to_pitch, from.data, from_pitch, column, (size_t)to.n,
                                 kind, stream);

    cudaError_t result = cudaSuccess;
    for (FLAG_Dim j = 0; j < to.n && result == cudaSuccess; j++)
        result =
            cudaMemcpyAsync(flag_address(to, 0, j), flag_address(from, 0, j), column, kind, stream);
    return result;
}

/* CUDA stages pageable memory with one thread, which is several times slower than the bus. */
static bool needs_staging(flag_view host)
{
    struct cudaPointerAttributes place;
    return flag_dense_bytes(host) >= LARGE_MOVE_BYTES &&
           cudaPointerGetAttributes(&place, host.data) == cudaSuccess &&
           place.type == cudaMemoryTypeUnregistered;
}

FLAG_Error flag_gpu_move(flag_device *device, flag_direction direction, flag_view host,
                         flag_view resident)
{
    cudaStream_t stream = flag_gpu_of(device)->stream;
    const enum cudaMemcpyKind kind =
        direction == UPLOAD ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost;
    const flag_view from = direction == UPLOAD ? host : resident;
    const flag_view to = direction == UPLOAD ? resident : host;
    if (flag_is_by_columns(resident) && needs_staging(host))
        return flag_gpu_move_staged(device, direction, host, resident, REGION_ALL);
    if (flag_is_by_columns(resident))
        return flag_gpu_check(device, flag_gpu_copy_columns(from, to, kind, stream));

    /* A column with gaps is a row of one-element columns. */
    cudaError_t result = cudaSuccess;
    for (FLAG_Dim j = 0; j < to.n && result == cudaSuccess; j++)
        result =
            flag_gpu_copy_columns(flag_transposed(flag_block(from, 0, j, to.m, 1)),
                                  flag_transposed(flag_block(to, 0, j, to.m, 1)), kind, stream);
    return flag_gpu_check(device, result);
}
