/* Looking for bad pivots, and for numbers that are not finite. */
#include "cuda/common/kernel.cuh"

namespace flag
{
namespace
{

constexpr int THREADS = 512, MOST_BLOCKS = 1024, IN_FLIGHT = 4;

/* One block looks for the first bad element of a column. Its threads meet in one shared word. */
template <class T>
__global__ void pivots_kernel(const flag_view pivots, FLAG_Dim first_column, flag_failure *failure)
{
    __shared__ long long first;
    if (threadIdx.x == 0)
        first = pivots.m;
    __syncthreads();
    for (FLAG_Dim i = threadIdx.x; i < pivots.m; i += THREADS) {
        if (is_bad_pivot(load<T>(pivots, i, 0)))
            atomicMin(&first, i);
    }
    __syncthreads();
    if (threadIdx.x == 0 && first < pivots.m)
        record(failure, FLAG_ERROR_SINGULAR, first_column + first + 1);
}

/* Each thread takes a few elements, and a block votes at its one barrier. Blocks that find
   something all record the same failure, so their order does not matter. */
template <class T>
__global__ void finite_kernel(const flag_view c, flag_region region, flag_failure *failure)
{
    bool found = false;
#pragma unroll IN_FLIGHT
    for (FLAG_Dim e = FLAG_Dim(blockIdx.x) * THREADS + threadIdx.x; e < c.m * c.n;
         e += FLAG_Dim(gridDim.x) * THREADS) {
        const FLAG_Dim j = c.n > 1 ? e / c.m : 0, i = e - j * c.m;
        found |= flag_region_holds(region, i, j) && !is_finite(load<T>(c, i, j));
    }
    if (__syncthreads_or(found) && threadIdx.x == 0)
        record(failure, FLAG_ERROR_SINGULAR, 0);
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_check_pivots(flag_device *device, const flag_op *op)
{
    using namespace flag;
    flag_failure *const failure = flag_gpu_of(device)->failure;
    const bool flipped = runs_along_rows(op->c);
    return with_type(op->c.type, [&](auto t) {
        using T = decltype(t);
        if (!op->finite)
            return launch_kernel(device, pivots_kernel<T>, 1, THREADS, op->c, op->first_column,
                                 failure);
        return launch_kernel(device, finite_kernel<T>,
                             flag_min(pieces(op->c.m * op->c.n, IN_FLIGHT * THREADS), MOST_BLOCKS),
                             THREADS, flipped ? flag_transposed(op->c) : op->c,
                             flipped ? flag_region_transposed(op->region) : op->region, failure);
    });
}
