/* The conversions of backend/ldl_storage.h, with a launch for each phase and a thread for each
   column. */
#include "backend/ldl_storage.h"
#include "cuda/batch/report.cuh"
#include "kernels.h"

namespace flag
{
namespace
{

constexpr int THREADS = 64;

__global__ void __launch_bounds__(THREADS)
    convert_kernel(const __grid_constant__ flag_op op, flag_ldl_phase phase, const Report report)
{
    const FLAG_Dim thread = FLAG_Dim(blockIdx.x) * THREADS + threadIdx.x;
    const FLAG_Dim k = thread / op.c.n, j = thread % op.c.n;
    if (k >= flag_member_count(op.c))
        return;
    const flag_op member = flag_member_op(&op, k);
    flag_ldl_convert(&member, phase, j);
    if (phase == PHASE_CHECK && j == 0) {
        const FLAG_Dim bad = flag_ldl_first_bad_pivot(&member);
        report.member(k, bad != 0 ? FLAG_ERROR_ARGUMENT : FLAG_SUCCESS, bad);
    }
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_ldl_convert(flag_device *device, const flag_op *op)
{
    using namespace flag;
    const unsigned blocks = pieces(op->c.n * flag_member_count(op->c), THREADS);
    FLAG_Error error = FLAG_SUCCESS;
    for (int k = 0; error == FLAG_SUCCESS && flag_ldl_phase_of(op, k) != PHASE_NONE; k++)
        error = launch_kernel(device, convert_kernel, blocks, THREADS, *op,
                              flag_ldl_phase_of(op, k), report_of(device, *op));
    return error;
}
