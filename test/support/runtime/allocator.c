#include "allocator.h"

#include <stdbool.h>

allocator_state allocator = {.doomed = NO_REQUEST};

static bool may_allocate(size_t bytes)
{
    allocator.largest = bytes > allocator.largest ? bytes : allocator.largest;
    return allocator.requested++ != allocator.doomed;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker prescribes these names */
void *__real_flag_heap_allocate(size_t bytes);
void __real_flag_heap_release(void *memory);

void *__wrap_flag_heap_allocate(size_t bytes)
{
    void *memory = may_allocate(bytes) ? __real_flag_heap_allocate(bytes) : NULL;
    allocator.outstanding += memory != NULL;
    return memory;
}

void __wrap_flag_heap_release(void *memory)
{
    allocator.outstanding -= memory != NULL;
    __real_flag_heap_release(memory);
}

#ifdef FLAG_WITH_CUDA
#include <cuda_runtime_api.h>

#define WRAP_ALLOCATOR(name, parameters, arguments)                                                \
    cudaError_t __real_##name parameters;                                                          \
    cudaError_t __wrap_##name parameters                                                           \
    {                                                                                              \
        const cudaError_t error =                                                                  \
            may_allocate(bytes) ? __real_##name arguments : cudaErrorMemoryAllocation;             \
        allocator.outstanding += error == cudaSuccess && *memory != NULL;                          \
        return error;                                                                              \
    }

#define WRAP_RELEASE(name, parameters, arguments)                                                  \
    cudaError_t __real_##name parameters;                                                          \
    cudaError_t __wrap_##name parameters                                                           \
    {                                                                                              \
        allocator.outstanding -= memory != NULL;                                                   \
        return __real_##name arguments;                                                            \
    }

WRAP_ALLOCATOR(cudaMalloc, (void **memory, size_t bytes), (memory, bytes))
WRAP_ALLOCATOR(cudaHostAlloc, (void **memory, size_t bytes, unsigned flags), (memory, bytes, flags))
WRAP_ALLOCATOR(cudaMallocFromPoolAsync,
               (void **memory, size_t bytes, cudaMemPool_t pool, cudaStream_t stream),
               (memory, bytes, pool, stream))
WRAP_RELEASE(cudaFree, (void *memory), (memory))
WRAP_RELEASE(cudaFreeHost, (void *memory), (memory))
WRAP_RELEASE(cudaFreeAsync, (void *memory, cudaStream_t stream), (memory, stream))
#endif
/* NOLINTEND(bugprone-reserved-identifier) */
