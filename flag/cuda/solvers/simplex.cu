/* The steps of the simplex method, each in one block. The vectors stay in global memory. */
#include "backend/simplex_steps.h"

constexpr int GROUP_WARPS = 8;
#include "cuda/common/thread_group.cuh"

namespace flag
{
namespace
{

__global__ void __launch_bounds__(GROUP_THREADS) simplex_kernel(const flag_simplex_op op)
{
    flag_simplex_take(&op);
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_simplex(flag_device *device, const flag_simplex_op *op)
{
    return flag::launch_kernel(device, flag::simplex_kernel, 1, flag::GROUP_THREADS, *op);
}
