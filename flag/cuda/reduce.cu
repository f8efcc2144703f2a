/* Reductions. Each thread folds a fixed set of elements, a block folds its threads' values as a
   tree in shared memory with a barrier per level, and a second launch of one block folds the
   blocks' values from the workspace. The order depends on the shape alone, and so do the bits. */
#include "reduce.cuh"

namespace flag
{
namespace
{

constexpr int THREADS = FOLD_THREADS;
constexpr int ELEMENTS_PER_THREAD = 16;
constexpr int MOST_BLOCKS = 1024;

template <class Rule>
__global__ void fold_elements(const flag_op op, typename Rule::Value *partials)
{
    typename Rule::Value value{};
    for (FLAG_Dim k = blockIdx.x * THREADS + threadIdx.x; k < op.a.m * op.a.n;
         k += gridDim.x * THREADS)
        value = Rule::merge(value, Rule::of(op, k % op.a.m, k / op.a.m));
    value = fold_threads<Rule>(value);
    if (threadIdx.x == 0 && gridDim.x == 1)
        Rule::finish(op, value);
    else if (threadIdx.x == 0)
        partials[blockIdx.x] = value;
}

template <class Rule>
__global__ void fold_partials(const flag_op op, const typename Rule::Value *partials, int count)
{
    typename Rule::Value value{};
    for (int k = threadIdx.x; k < count; k += THREADS)
        value = Rule::merge(value, partials[k]);
    value = fold_threads<Rule>(value);
    if (threadIdx.x == 0)
        Rule::finish(op, value);
}

template <class Rule>
FLAG_Error fold(flag_device *device, const flag_op &op)
{
    static_assert(MOST_BLOCKS * sizeof(typename Rule::Value) <= GPU_WORKSPACE_BYTES);
    const flag_gpu *gpu = flag_gpu_of(device);
    auto *partials = static_cast<typename Rule::Value *>(gpu->workspace);
    const int blocks =
        flag_min(pieces(op.a.m * op.a.n, THREADS * ELEMENTS_PER_THREAD), MOST_BLOCKS);
    const FLAG_Error error =
        launch_kernel(device, fold_elements<Rule>, blocks, THREADS, op, partials);
    if (error != FLAG_SUCCESS || blocks == 1)
        return error;
    return launch_kernel(device, fold_partials<Rule>, 1, THREADS, op, partials, blocks);
}

/* A block sums `width` columns at a time: one if they are contiguous, else a warp's worth. */
template <class T>
__global__ void sum_columns(const flag_view a, double *sums, int width)
{
    for (FLAG_Dim first = FLAG_Dim(blockIdx.x) * width; first < a.n; first += gridDim.x * width) {
        const FLAG_Dim j = first + threadIdx.x % width;
        double sum = 0.0;
        for (FLAG_Dim i = threadIdx.x / width; i < a.m && j < a.n; i += THREADS / width)
            sum += modulus(load<T>(a, i, j));
        sum = fold_threads<Magnitudes<T, true>>(sum, width);
        if (threadIdx.x < width && j < a.n)
            sums[j] = sum;
    }
}

template <class T>
FLAG_Error largest_column_sum(flag_device *device, flag_op op)
{
    void *sums = flag_gpu_allocate(device, MEMORY_SCRATCH, op.a.n * sizeof(double));
    if (sums == nullptr)
        return FLAG_ERROR_MEMORY;
    const int width = runs_along_rows(op.a) ? WARP : 1;
    const int blocks = flag_min(pieces(op.a.n, width), 8 * MOST_BLOCKS);
    FLAG_Error error = launch_kernel(device, sum_columns<T>, blocks, THREADS, op.a,
                                     static_cast<double *>(sums), width);
    op.a = flag_dense(sums, FLAG_DOUBLE, op.a.n, 1);
    if (error == FLAG_SUCCESS)
        error = fold<Magnitudes<double, false>>(device, op);
    flag_gpu_release(device, MEMORY_SCRATCH, sums);
    return error;
}

template <class T>
FLAG_Error reduce(flag_device *device, flag_op op)
{
    if (op.kind == OP_NORM1)
        return largest_column_sum<T>(device, op);
    if (op.kind == OP_AMAX)
        return fold<FirstLargest<T>>(device, op);
    if (op.kind == OP_ASUM)
        return fold<Magnitudes<T, true>>(device, op);
    if (runs_along_rows(op.a))
        op.a = flag_transposed(op.a);
    return op.kind == OP_MAX_ABS ? fold<Magnitudes<T, false>>(device, op)
                                 : fold<SumOfSquares<T>>(device, op);
}

} // namespace
} // namespace flag

using namespace flag;

FLAG_Error flag_gpu_reduce(flag_device *device, const flag_op *op)
{
    return with_type(op->a.type, [&](auto t) { return reduce<decltype(t)>(device, *op); });
}

FLAG_Error flag_gpu_dot(flag_device *device, const flag_op *op)
{
    flag_op columns = *op;
    columns.a = flag_transposed(op->a);
    return with_type(op->c.type, [&](auto t) { return fold<Dot<decltype(t)>>(device, columns); });
}
