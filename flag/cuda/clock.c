/* Time stamps on the stream, and names for NVIDIA's profilers. */
#include <nvtx3/nvToolsExt.h>

#include "gpu.h"

bool flag_gpu_mark(flag_device *device, flag_mark *mark)
{
    cudaEvent_t event = NULL;
    if (flag_gpu_check(device, cudaEventCreate(&event)) != FLAG_SUCCESS)
        return false;
    mark->event = event;
    if (flag_gpu_check(device, cudaEventRecord(event, flag_gpu_of(device)->stream)) == FLAG_SUCCESS)
        return true;
    cudaEventDestroy(event);
    return false;
}

double flag_gpu_elapsed(flag_mark from, flag_mark to)
{
    float milliseconds = 0;
    if (cudaEventElapsedTime(&milliseconds, from.event, to.event) != cudaSuccess)
        (void)cudaGetLastError();
    return 1e-3 * milliseconds;
}

void flag_gpu_unmark(flag_mark mark)
{
    cudaEventDestroy(mark.event);
}

/* Without a profiler, each of these tests one pointer. */
void flag_gpu_annotate(const char *name)
{
    if (name != NULL)
        nvtxRangePushA(name);
    else
        nvtxRangePop();
}
