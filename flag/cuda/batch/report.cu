/* The host's side of report.cuh, and members that take turns with the kernels for one matrix. Each
   of those fails into a fresh record, and a thread for each hands that on. */
#include "report.cuh"

namespace flag
{
namespace
{

constexpr int THREADS = 256;

__global__ void __launch_bounds__(THREADS)
    report_kernel(const flag_failure *fresh, FLAG_Dim count, const Report report)
{
    const FLAG_Dim k = FLAG_Dim(blockIdx.x) * THREADS + threadIdx.x;
    if (k < count)
        report.member(k, fresh[k].code, fresh[k].column);
}

FLAG_Error take_turns(flag_device *device, const flag_op *op, flag_failure *fresh)
{
    flag_gpu *gpu = flag_gpu_of(device);
    flag_failure *const first = gpu->failure;
    FLAG_Error error = FLAG_SUCCESS;
    for (FLAG_Dim k = 0; k < op->c.count && error == FLAG_SUCCESS; k++) {
        const flag_op member = flag_member_op(op, k);
        gpu->failure = fresh != nullptr ? &fresh[k] : first;
        error = flag_dispatch(device, &member);
    }
    gpu->failure = first;
    return error;
}

} // namespace
} // namespace flag

using namespace flag;

FLAG_Error flag_gpu_batch_in_turn(flag_device *device, const flag_op *op)
{
    if (!flag_has_effect(op->kind, CAN_FAIL) && !op->restarts)
        return take_turns(device, op, nullptr);
    const size_t bytes = op->c.count * sizeof(flag_failure);
    auto *fresh = static_cast<flag_failure *>(flag_gpu_allocate(device, MEMORY_SCRATCH, bytes));
    if (fresh == nullptr)
        return FLAG_ERROR_MEMORY;
    FLAG_Error error =
        flag_gpu_check(device, cudaMemsetAsync(fresh, 0, bytes, flag_gpu_of(device)->stream));
    if (error == FLAG_SUCCESS)
        error = take_turns(device, op, fresh);
    if (error == FLAG_SUCCESS)
        error = launch_kernel(device, report_kernel, pieces(op->c.count, THREADS), THREADS, fresh,
                              op->c.count, report_of(device, *op));
    flag_gpu_release(device, MEMORY_SCRATCH, fresh);
    return error;
}

FLAG_Error flag_gpu_batch_step(flag_device *device, const flag_op *op, flag_kernel *run)
{
    flag_gpu *gpu = flag_gpu_root(device);
    const bool is_nested = gpu->is_in_batch_step;
    gpu->batch_steps += !is_nested;
    gpu->is_in_batch_step = true;
    flag_op step = *op;
    if (op->quiet && (op->kind == OP_CHOL || op->kind == OP_LU))
        step.first_member = UNNUMBERED;
    const FLAG_Error error = run(device, &step);
    gpu->is_in_batch_step = is_nested;
    return error;
}

cudaError_t flag_gpu_open_race(flag_gpu *gpu)
{
    const cudaError_t result = cudaMalloc(&gpu->race, sizeof *gpu->race);
    return result == cudaSuccess ? cudaMemsetAsync(gpu->race, 0, sizeof *gpu->race, gpu->own_stream)
                                 : result;
}

FLAG_Error flag_gpu_end_race(flag_device *device, flag_failure *failure)
{
    flag_race *race = flag_gpu_root(device)->race, outcome = {};
    cudaStream_t stream = flag_gpu_of(device)->stream;
    cudaError_t result =
        cudaMemcpyAsync(&outcome, race, sizeof outcome, cudaMemcpyDeviceToHost, stream);
    if (result == cudaSuccess)
        result = cudaMemsetAsync(race, 0, sizeof *race, stream);
    if (result == cudaSuccess)
        result = cudaStreamSynchronize(stream);
    if (result == cudaSuccess && failure->member != 0)
        *failure = {FLAG_Error(~outcome.code & RACE_LOW_MASK),
                    int32_t(~outcome.column >> RACE_LOW_BITS) + 1,
                    FLAG_Dim((~outcome.column + 1) & RACE_LOW_MASK)};
    return flag_gpu_check(device, result);
}
