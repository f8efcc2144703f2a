/* Handing on the failures of members. One block reads them all, and nearly always finds none.
   Otherwise its threads meet in one shared word, with a barrier on either side. */
#include "batch.h"
#include "cuda/common/kernel.cuh"

namespace flag
{
namespace
{

constexpr int THREADS = 1024;

__global__ void __launch_bounds__(THREADS)
    report_kernel(const flag_failure *fresh, int count, flag_failure *kept, bool quiet,
                  flag_failure *failure)
{
    __shared__ int first;
    if (threadIdx.x == 0)
        first = count;
    int codes = 0;
#pragma unroll 8
    for (FLAG_Dim k = threadIdx.x; k < count; k += THREADS)
        codes |= fresh[k].code;
    if (!__syncthreads_or(codes))
        return;

    for (FLAG_Dim k = threadIdx.x; k < count; k += THREADS) {
        const bool failed_before = kept != nullptr && kept[k].code != FLAG_SUCCESS;
        if (fresh[k].code != FLAG_SUCCESS && !(quiet && failed_before)) {
            atomicMin(&first, int(k));
            if (kept != nullptr && !failed_before)
                kept[k] = fresh[k];
        }
    }
    __syncthreads();
    if (threadIdx.x == 0 && first < count && failure->code == FLAG_SUCCESS) {
        failure->member = first + 1;
        record(failure, fresh[first].code, fresh[first].column);
    }
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_batch_report(flag_device *device, const flag_op *op, const flag_failure *fresh)
{
    return flag::launch_kernel(device, flag::report_kernel, 1, flag::THREADS, fresh,
                               int(op->c.count), op->failures, op->quiet,
                               flag_gpu_of(device)->failure);
}
