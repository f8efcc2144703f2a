/* Checking pivots, and exchanging rows. */
#include "kernel.cuh"

namespace flag
{
namespace
{

constexpr int BATCH = 256, THREADS = 2 * BATCH, COLUMNS = 8, BLOCKS_PER_MULTIPROCESSOR = 4;

/* One block looks for the first bad element of a column. Its threads meet in one shared word. */
template <class T>
__global__ void check_kernel(const flag_view pivots, FLAG_Dim first_column, flag_failure *failure)
{
    __shared__ long long first;
    if (threadIdx.x == 0)
        first = pivots.m;
    __syncthreads();
    for (FLAG_Dim i = threadIdx.x; i < pivots.m; i += THREADS) {
        const Wide<T> x = load<T>(pivots, i, 0);
        if (is_zero(x) || isnan(real(x)) || isnan(imag(x)))
            atomicMin(&first, i);
    }
    __syncthreads();
    if (threadIdx.x == 0 && first < pivots.m)
        record(failure, FLAG_ERROR_SINGULAR, first_column + first + 1);
}

/* A batch of exchanges touches at most twice as many rows, and amounts to one gather. Each thread
   takes one of those rows, and follows it back through the batch, in shared memory, to find where
   its elements come from. A block then reads a few columns, passes a barrier, and writes them. */
template <class Bits>
__global__ void __launch_bounds__(THREADS)
    permute_kernel(const flag_view p, const flag_view c, bool reversed, flag_failure *failure)
{
    __shared__ unsigned partners[BATCH];
    const FLAG_Dim batches = pieces(p.m, BATCH);
    for (FLAG_Dim b = 0; b < batches; b++) {
        const FLAG_Dim top = (reversed ? batches - 1 - b : b) * BATCH;
        const int count = flag_min(BATCH, p.m - top);
        bool stray = false;
        if (threadIdx.x < count) {
            const int offset = element<int32_t>(p, top + threadIdx.x, 0);
            stray = offset < 0 || offset >= c.m - top - threadIdx.x;
            partners[threadIdx.x] = threadIdx.x + (stray ? 0 : offset);
        }
        if (__syncthreads_or(stray) && blockIdx.x == 0) {
            for (int k = 0; k < count; k++) {
                if (stray && threadIdx.x == (reversed ? count - 1 - k : k))
                    record(failure, FLAG_ERROR_ARGUMENT, top + threadIdx.x + 1);
                __syncthreads();
            }
        }

        /* A row below the batch belongs to the first exchange that names it. */
        const int own = threadIdx.x % BATCH;
        const bool is_partner = threadIdx.x >= BATCH;
        const unsigned end = own >= count ? 0 : is_partner ? partners[own] : own;
        bool moves = own < count && (!is_partner || end >= count);
        unsigned start = end;
#pragma unroll 8
        for (int k = count - 1; k >= 0; k--) {
            const unsigned partner = partners[k];
            start = start == k ? partner : start == partner ? k : start;
            moves = moves && !(is_partner && k < own && partner == end);
        }
        moves = moves && start != end;

        const FLAG_Dim from = top + (reversed ? end : start), to = top + (reversed ? start : end);
        for (FLAG_Dim left = FLAG_Dim(blockIdx.x) * COLUMNS; left < c.n;
             left += gridDim.x * COLUMNS) {
            Bits held[COLUMNS] = {};
#pragma unroll
            for (int j = 0; j < COLUMNS; j++)
                if (moves && left + j < c.n)
                    held[j] = element<Bits>(c, from, left + j);
            __syncthreads();
#pragma unroll
            for (int j = 0; j < COLUMNS; j++)
                if (moves && left + j < c.n)
                    element<Bits>(c, to, left + j) = held[j];
        }
    }
}

} // namespace
} // namespace flag

using namespace flag;

FLAG_Error flag_gpu_check_pivots(flag_device *device, const flag_op *op)
{
    const flag_gpu *gpu = flag_gpu_of(device);
    return with_type(op->c.type, [&](auto t) {
        return launch_kernel(device, check_kernel<decltype(t)>, 1, THREADS, op->c, op->first_column,
                             gpu->failure);
    });
}

FLAG_Error flag_gpu_permute(flag_device *device, const flag_op *op)
{
    const flag_gpu *gpu = flag_gpu_of(device);
    const FLAG_Dim size = flag_type_size(op->c.type);
    const auto kernel = size == 4   ? permute_kernel<int>
                        : size == 8 ? permute_kernel<int2>
                                    : permute_kernel<int4>;
    const int blocks =
        flag_min(pieces(op->c.n, COLUMNS), BLOCKS_PER_MULTIPROCESSOR * gpu->multiprocessors);
    return launch_kernel(device, kernel, blocks, THREADS, op->a, op->c, op->reversed, gpu->failure);
}
