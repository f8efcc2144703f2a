/* The steps of the simplex method, each in one block. The vectors stay in global memory. A meeting
   is a barrier, and its result passes from the first thread to all through shared memory. */
#include "fold.cuh"
#include "simplex_steps.h"

namespace flag
{
namespace
{

struct Sum {
    using Value = double;
    FLAG_DEVICE static Value merge(Value p, Value q)
    {
        return p + q;
    }
};

struct Best {
    using Value = flag_bid;
    FLAG_DEVICE static Value merge(Value p, Value q)
    {
        return better_bid(p, q);
    }
};

/* The barriers of the fold keep the result from changing while the last one is still read. */
template <class Rule>
FLAG_DEVICE typename Rule::Value fold_for_all(typename Rule::Value value)
{
    __shared__ typename Rule::Value result;
    value = fold_threads<Rule>(value);
    if (threadIdx.x == 0)
        result = value;
    __syncthreads();
    return result;
}

__global__ void __launch_bounds__(FOLD_THREADS) simplex_kernel(const flag_simplex_op op)
{
    flag_simplex_take(&op);
}

} // namespace
} // namespace flag

FLAG_TEAM FLAG_Dim team_rank(void)
{
    return threadIdx.x;
}

FLAG_TEAM FLAG_Dim team_size(void)
{
    return flag::FOLD_THREADS;
}

FLAG_TEAM void team_meet(void)
{
    __syncthreads();
}

FLAG_TEAM double team_sum(double term)
{
    return flag::fold_for_all<flag::Sum>(term);
}

FLAG_TEAM flag_bid team_best(flag_bid bid)
{
    return flag::fold_for_all<flag::Best>(bid);
}

FLAG_Error flag_gpu_simplex(flag_device *device, const flag_simplex_op *op)
{
    return flag::launch_kernel(device, flag::simplex_kernel, 1, flag::FOLD_THREADS, *op);
}
