/* The host's side of report.cuh, and the way of kernels that know a single record of failure: each
   member fails into a fresh one, and a thread for each hands that on. */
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

FLAG_Error clear(flag_device *device, void *data, size_t bytes)
{
    return flag_gpu_check(device, cudaMemsetAsync(data, 0, bytes, flag_gpu_of(device)->stream));
}

FLAG_Error with_fresh_records(flag_device *device, const flag_op *op, flag_kernel *run)
{
    const size_t bytes = op->c.count * sizeof(flag_failure);
    flag_op watched = *op;
    watched.failures =
        static_cast<flag_failure *>(flag_gpu_allocate(device, MEMORY_SCRATCH, bytes));
    if (watched.failures == nullptr)
        return FLAG_ERROR_MEMORY;
    watched.first_member = UNNUMBERED;
    FLAG_Error error = clear(device, watched.failures, bytes);
    if (error == FLAG_SUCCESS)
        error = run(device, &watched);
    if (error == FLAG_SUCCESS)
        error = launch_kernel(device, report_kernel, pieces(op->c.count, THREADS), THREADS,
                              watched.failures, op->c.count, report_of(device, *op));
    flag_gpu_release(device, MEMORY_SCRATCH, watched.failures);
    return error;
}

FLAG_Error take_turns(flag_device *device, const flag_op *op)
{
    flag_gpu *gpu = flag_gpu_of(device);
    flag_failure *const first = gpu->failure;
    FLAG_Error error = FLAG_SUCCESS;
    for (FLAG_Dim k = 0; k < op->c.count && error == FLAG_SUCCESS; k++) {
        const flag_op member = flag_member_op(op, k);
        gpu->failure = op->failures != nullptr ? &op->failures[k] : first;
        error = flag_dispatch(device, &member);
    }
    gpu->failure = first;
    return error;
}

bool is_reported(const flag_op *op)
{
    return flag_has_effect(op->kind, CAN_FAIL) || op->restarts;
}

/* The kinds whose kernels for batches all take a Report */
bool reports_itself(const flag_op *op)
{
    return op->banded || op->kind == OP_TRIDIAGONAL || op->kind == OP_PERMUTE ||
           op->kind == OP_TRINV || op->kind == OP_CHECK || op->kind == OP_CHOL ||
           op->kind == OP_LU || op->kind == OP_QR;
}

} // namespace
} // namespace flag

using namespace flag;

FLAG_Error flag_gpu_batch_in_turn(flag_device *device, const flag_op *op)
{
    return is_reported(op) ? with_fresh_records(device, op, take_turns) : take_turns(device, op);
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
    const FLAG_Error error = is_reported(op) && !reports_itself(op)
                                 ? with_fresh_records(device, &step, run)
                                 : run(device, &step);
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
