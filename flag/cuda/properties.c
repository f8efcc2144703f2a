/* What a GPU can do. That depends on the card, and on the code that was compiled for it. */
#include <stdio.h>
#include <stdlib.h>

#include "gpu.h"

enum { OLDEST_ARCHITECTURE = 80, HOPPER = 90 };

/* Holds a fault that names the card. */
static _Thread_local char explanation[384];

static FLAG_Error refuse(flag_device *device, const char *cause)
{
    (void)cudaGetLastError();
    device->fault = cause;
    return FLAG_ERROR_BACKEND;
}

static FLAG_Error query(flag_device *device, struct cudaDeviceProp *card, int *double_cost)
{
    cudaError_t result = device->number < 0 ? cudaGetDevice(&device->number) : cudaSuccess;
    if (result == cudaSuccess)
        result = cudaGetDeviceProperties(card, device->number);
    if (result == cudaSuccess)
        result = cudaDeviceGetAttribute(double_cost, cudaDevAttrSingleToDoublePrecisionPerfRatio,
                                        device->number);
    if (result == cudaErrorInsufficientDriver)
        return refuse(device, "the NVIDIA driver is missing, or older than the CUDA runtime");
    if (result == cudaSuccess && 10 * card->major < OLDEST_ARCHITECTURE)
        return refuse(device, "FLAG needs a GPU of compute capability 8.0 or later");
    return flag_gpu_check(device, result == cudaSuccess ? cudaSetDevice(device->number) : result);
}

static FLAG_Error find_code(flag_device *device, const struct cudaDeviceProp *card,
                            int *architecture)
{
    const cudaError_t result = flag_gpu_compiled_architecture(architecture);
    if (result != cudaErrorNoKernelImageForDevice && result != cudaErrorInvalidDeviceFunction &&
        result != cudaErrorUnsupportedPtxVersion && result != cudaErrorJitCompilationDisabled &&
        result != cudaErrorJitCompilerNotFound)
        return flag_gpu_check(device, result);
    snprintf(explanation, sizeof explanation,
             "this build of FLAG has no code that runs on the %.64s; build it with "
             "CUDA_ARCHS=-arch=sm_%d%d",
             card->name, card->major, card->minor);
    return refuse(device, explanation);
}

/* FLAG_CUDA_PROPERTIES takes abilities away, so that one card can stand for lesser ones. */
static FLAG_Error restrict_by_environment(flag_device *device, flag_gpu_properties *has)
{
    enum { MULTIPROCESSORS, SMALL_SHARED_MEMORY, NO_CLUSTERS, NO_MEMORY_POOLS, SLOW_DOUBLE };
    static char *const names[] = {"multiprocessors", "small_shared_memory", "no_clusters",
                                  "no_memory_pools", "slow_double",         NULL};
    const char *variable = getenv("FLAG_CUDA_PROPERTIES");
    char list[256];
    snprintf(list, sizeof list, "%s", variable != NULL ? variable : "");

    for (char *rest = list, *value = NULL; *rest != '\0';) {
        const int name = getsubopt(&rest, names, &value);
        const long count = value != NULL ? strtol(value, &value, 10) : 0;
        if (name < 0 || (name == MULTIPROCESSORS ? count < 1 || *value != '\0' : value != NULL)) {
            device->fault = "FLAG_CUDA_PROPERTIES must be a list of multiprocessors=N, "
                            "small_shared_memory, no_clusters, no_memory_pools and slow_double";
            return FLAG_ERROR_ARGUMENT;
        }
        if (name == MULTIPROCESSORS)
            has->multiprocessors = (int)flag_min(has->multiprocessors, count);
        has->large_tiles &= name != SMALL_SHARED_MEMORY;
        has->clusters &= name != NO_CLUSTERS;
        has->memory_pools &= name != NO_MEMORY_POOLS;
        has->fast_double &= name != SLOW_DOUBLE;
    }
    return FLAG_SUCCESS;
}

static FLAG_Error find_properties(flag_device *device, flag_gpu_properties *has)
{
    struct cudaDeviceProp card = {0};
    int double_cost = 0;
    int architecture = 0;
    FLAG_Error error = query(device, &card, &double_cost);
    if (error == FLAG_SUCCESS)
        error = find_code(device, &card, &architecture);
    if (error != FLAG_SUCCESS)
        return error;

    *has = (flag_gpu_properties){
        .multiprocessors = card.multiProcessorCount,
        .large_tiles = architecture >= HOPPER && card.sharedMemPerBlockOptin >= HOPPER_SHARED_BYTES,
        .clusters = architecture >= HOPPER && card.clusterLaunch && HAS_ASYNCHRONOUS_STORES,
        .memory_pools = card.memoryPoolsSupported,
        .fast_double = double_cost <= 2};
    snprintf(device->name, sizeof device->name, "%s", card.name);
    return restrict_by_environment(device, has);
}

FLAG_Error flag_gpu_identify(flag_device *device)
{
    flag_gpu *gpu = flag_gpu_of(device);
    FLAG_Error error = FLAG_SUCCESS;
    if (device->parent != NULL)
        gpu->has = flag_gpu_of(device->parent)->has;
    else
        error = find_properties(device, &gpu->has);
    device->advice = flag_gpu_advice(gpu);
    return error;
}
