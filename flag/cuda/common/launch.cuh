/* Launching kernels that need much shared memory, or whose blocks wait for each other. */
#pragma once

#include "kernel.cuh"

namespace flag
{

struct Grid {
    FLAG_Dim blocks;
    int threads;
    size_t shared_bytes;

    /* The bytes of the workspace through which blocks communicate. They start as zeros. If there
       are any, the launch is cooperative, so that all blocks run at once. */
    size_t meeting_bytes;

    bool shared_varies = false; /* between launches of this kernel, which has no static share */
    bool is_cluster = false;    /* on Hopper, of up to 16 blocks */
    void *meeting = nullptr;    /* where those bytes are, if not in the workspace */
};

/* Lifts the limits that a kernel has by default. They hold for all threads of the process, so they
   must be the same at each launch. */
template <class Kernel>
cudaError_t prepare(Kernel kernel, size_t shared_bytes, bool is_cluster)
{
    cudaError_t result =
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes);
    if (result == cudaSuccess && is_cluster)
        result = cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1);
    return result;
}

template <class... Parameters, class... Arguments>
FLAG_Error launch_grid(flag_device *device, void (*kernel)(Parameters...), Grid grid,
                       Arguments... arguments)
{
    const flag_gpu *gpu = flag_gpu_of(device);
    cudaLaunchAttribute attribute = {};
    attribute.id = cudaLaunchAttributeCooperative;
    attribute.val.cooperative = grid.meeting_bytes > 0;
    if (grid.is_cluster) {
        attribute.id = cudaLaunchAttributeClusterDimension;
        attribute.val.clusterDim = {unsigned(grid.blocks), 1, 1};
    }
    const cudaLaunchConfig_t config = {dim3(grid.blocks), dim3(grid.threads), grid.shared_bytes,
                                       gpu->stream,       &attribute,         1};

    const size_t most = gpu->has.large_tiles ? HOPPER_SHARED_BYTES : PORTABLE_SHARED_BYTES;

    /* CUDA refuses the same, but it knows the card alone, and not the properties in force. */
    if (grid.shared_bytes > most || (grid.is_cluster && !gpu->has.clusters) ||
        ((grid.is_cluster || grid.meeting_bytes > 0) && grid.blocks > gpu->has.multiprocessors))
        return flag_gpu_check(device, cudaErrorLaunchOutOfResources);

    constexpr size_t DEFAULT_SHARED_BYTES = 48 << 10;
    cudaError_t result = cudaSuccess;
    if (!grid.shared_varies || grid.shared_bytes > DEFAULT_SHARED_BYTES || grid.is_cluster)
        result = prepare(kernel, grid.shared_varies ? most : grid.shared_bytes, grid.is_cluster);
    if (result == cudaSuccess && grid.meeting_bytes > 0)
        result = cudaMemsetAsync(grid.meeting != nullptr ? grid.meeting : gpu->workspace, 0,
                                 grid.meeting_bytes, gpu->stream);
    if (result == cudaSuccess)
        result = cudaLaunchKernelEx(&config, kernel, arguments...);
    return flag_gpu_check(device, result);
}

/* The block's dynamic shared memory, as an S. */
template <class S>
FLAG_DEVICE S &shared_as()
{
    extern __shared__ __align__(16) unsigned char shared_bytes[];
    return *reinterpret_cast<S *>(shared_bytes);
}

} // namespace flag
