/* Launches for chains of short kernels, in which the gaps count. */
#pragma once

#include "cuda/common/launch.cuh"

namespace flag
{

/* On Hopper, lets a kernel's blocks start before the kernel ahead of it has ended. It must then
   call await_earlier_work before it touches global memory. Older drivers cannot capture that. */
inline cudaLaunchAttribute early_start(const flag_device *device)
{
    cudaLaunchAttribute attribute = {};
    attribute.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    attribute.val.programmaticStreamSerializationAllowed =
        flag_gpu_runs_as_hopper(device) && !flag_gpu_is_capturing(flag_gpu_of(device)->stream);
    return attribute;
}

/* It also lets the next kernel start early. */
FLAG_DEVICE void await_earlier_work()
{
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait; griddepcontrol.launch_dependents;" ::: "memory");
#endif
}

/* A cooperative launch that, unlike launch_grid's, clears no memory first. */
inline cudaLaunchAttribute all_at_once()
{
    cudaLaunchAttribute attribute = {};
    attribute.id = cudaLaunchAttributeCooperative;
    attribute.val.cooperative = 1;
    return attribute;
}

struct Link {
    dim3 blocks;
    int threads;
    size_t shared_bytes;
    cudaLaunchAttribute attribute;
};

template <class... Parameters, class... Arguments>
FLAG_Error launch_link(flag_device *device, void (*kernel)(Parameters...), Link link,
                       Arguments... arguments)
{
    const cudaLaunchConfig_t config = {link.blocks,       dim3(link.threads),
                                       link.shared_bytes, flag_gpu_of(device)->stream,
                                       &link.attribute,   1};
    cudaError_t result =
        link.shared_bytes > 0 ? prepare(kernel, link.shared_bytes, false) : cudaSuccess;
    if (result == cudaSuccess)
        result = cudaLaunchKernelEx(&config, kernel, arguments...);
    return flag_gpu_check(device, result);
}

} // namespace flag
