/* Memory for a few launches. */
#pragma once

#include "cuda/common/launch.cuh"

namespace flag
{

/* Calls f with so many bytes: the workspace if that is enough, and else scratch memory. */
template <class T, class F>
FLAG_Error with_room(flag_device *device, size_t bytes, F f)
{
    if (bytes <= GPU_WORKSPACE_BYTES)
        return f(static_cast<T *>(flag_gpu_of(device)->workspace));
    void *const scratch = flag_gpu_allocate(device, MEMORY_SCRATCH, bytes);
    if (scratch == nullptr)
        return FLAG_ERROR_MEMORY;
    const FLAG_Error error = f(static_cast<T *>(scratch));
    flag_gpu_release(device, MEMORY_SCRATCH, scratch);
    return error;
}

} // namespace flag
