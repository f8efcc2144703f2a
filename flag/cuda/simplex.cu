/* The steps of the simplex method, each in one block. The vectors stay in global memory. */
#include "simplex_steps.h"
#include "team.cuh"

namespace flag
{
namespace
{

constexpr int THREADS = MOST_TEAM_WARPS * WARP;

__global__ void __launch_bounds__(THREADS) simplex_kernel(const flag_simplex_op op)
{
    flag_simplex_take(&op);
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_simplex(flag_device *device, const flag_simplex_op *op)
{
    return flag::launch_kernel(device, flag::simplex_kernel, 1, flag::THREADS, *op);
}
