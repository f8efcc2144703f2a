/* Reductions: the BLAS's iamax and asum, and LAPACK's lange. Each thread folds a fixed set of
   elements, a block folds its threads' values as a tree in shared memory with a barrier per level,
   and a second launch of one block folds the blocks' values from the workspace. The order depends
   on the shape alone, and so do the bits. */
#include "reduce.cuh"

namespace flag
{
namespace
{

constexpr int THREADS = FOLD_THREADS;
constexpr int ELEMENTS_PER_THREAD = 16;
constexpr int MOST_BLOCKS = 1024;
constexpr int IN_FLIGHT = 8; /* the loads of a thread that walks down a column */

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

/* A block folds `width` columns at a time: one if they are contiguous, else a warp's worth. */
template <class T, bool SUMS>
__global__ void fold_columns(const flag_view a, const flag_view weights, const flag_view c,
                             int width)
{
    using Rule = Magnitudes<T, SUMS>;
    const int height = THREADS / width;
    for (FLAG_Dim first = FLAG_Dim(blockIdx.x) * width; first < a.n; first += gridDim.x * width) {
        const FLAG_Dim j = first + threadIdx.x % width;
        double value = 0.0;
        for (FLAG_Dim top = threadIdx.x / width; top < a.m && j < a.n; top += IN_FLIGHT * height) {
            T held[IN_FLIGHT];
            double weight[IN_FLIGHT];
#pragma unroll
            for (int k = 0; k < IN_FLIGHT; k++) {
                const FLAG_Dim i = top + k * height;
                held[k] = i < a.m ? element<T>(a, i, j) : T{};
                weight[k] = i < a.m ? flag_weight(weights, i, 0) : 0.0;
            }
#pragma unroll
            for (int k = 0; k < IN_FLIGHT; k++)
                value = Rule::merge(value, weight[k] * modulus(widen(held[k])));
        }
        value = fold_threads<Rule>(value, width);
        if (threadIdx.x < width && j < a.n)
            store<double>(c, j, 0, value);
    }
}

template <class T, bool SUMS>
FLAG_Error measure_columns(flag_device *device, flag_view a, flag_view weights, flag_view c)
{
    const int width = a.n > 1 && runs_along_rows(a) ? WARP : 1;
    const int blocks = flag_min(pieces(a.n, width), 8 * MOST_BLOCKS);
    return launch_kernel(device, fold_columns<T, SUMS>, blocks, THREADS, a, weights, c, width);
}

template <class T>
FLAG_Error largest_column_sum(flag_device *device, flag_op op)
{
    void *data = flag_gpu_allocate(device, MEMORY_SCRATCH, op.a.n * sizeof(double));
    if (data == nullptr)
        return FLAG_ERROR_MEMORY;
    const flag_view sums = flag_dense(data, FLAG_DOUBLE, op.a.n, 1);
    FLAG_Error error = measure_columns<T, true>(device, op.a, flag_view{}, sums);
    op.a = sums;
    if (error == FLAG_SUCCESS)
        error = fold<Magnitudes<double, false>>(device, op);
    flag_gpu_release(device, MEMORY_SCRATCH, data);
    return error;
}

/* Each tile meets its mirror image if every tile column goes half way round from the diagonal. */
__host__ __device__ constexpr FLAG_Dim mirrored_pairs(FLAG_Dim tiles)
{
    return tiles * (tiles / 2 + 1);
}

/* A block compares a tile in registers with its mirror image, which is turned in shared memory
   between two barriers. So both are read along their columns. */
template <class T>
__global__ void fold_skew(const flag_view a, double *partials)
{
    using Rule = Magnitudes<T, false>;
    constexpr int WARPS = THREADS / WARP, HELD = WARP / WARPS;
    __shared__ T image[WARP][WARP + 1];
    const auto at = [&](FLAG_Dim i, FLAG_Dim j) {
        return i < a.m && j < a.n ? element<T>(a, i, j) : T{};
    };
    const FLAG_Dim tiles = pieces(a.n, WARP);
    double largest = 0.0;
    for (FLAG_Dim pair = blockIdx.x; pair < mirrored_pairs(tiles); pair += gridDim.x) {
        const FLAG_Dim left = pair % tiles * WARP, top = (pair + pair / tiles) % tiles * WARP;
        T held[HELD];
#pragma unroll
        for (int k = 0; k < HELD; k++) {
            const int column = k * WARPS + warp();
            held[k] = at(top + lane(), left + column);
            image[lane()][column] = at(left + lane(), top + column);
        }
        __syncthreads();
#pragma unroll
        for (int k = 0; k < HELD; k++) {
            const Wide<T> mirrored = conj_if(true, widen(image[k * WARPS + warp()][lane()]));
            largest = Rule::merge(largest, modulus(widen(held[k]) - mirrored));
        }
        __syncthreads();
    }
    largest = fold_threads<Rule>(largest);
    if (threadIdx.x == 0)
        partials[blockIdx.x] = largest;
}

template <class T>
FLAG_Error largest_skew(flag_device *device, const flag_op &op)
{
    auto *partials = static_cast<double *>(flag_gpu_of(device)->workspace);
    const int blocks = flag_min(mirrored_pairs(pieces(op.a.n, WARP)), 8 * MOST_BLOCKS);
    const FLAG_Error error = launch_kernel(device, fold_skew<T>, blocks, THREADS, op.a, partials);
    if (error != FLAG_SUCCESS)
        return error;
    return launch_kernel(device, fold_partials<Magnitudes<T, false>>, 1, THREADS, op, partials,
                         blocks);
}

template <class T>
FLAG_Error reduce(flag_device *device, flag_op op)
{
    if (op.kind == OP_NORM1)
        return largest_column_sum<T>(device, op);
    if (op.kind == OP_COLUMN_SUMS)
        return measure_columns<T, true>(device, op.a, op.b, op.c);
    if (op.kind == OP_COLUMN_MAXIMA)
        return measure_columns<T, false>(device, op.a, op.b, op.c);
    if (op.kind == OP_AMAX)
        return fold<FirstLargest<T>>(device, op);
    if (op.kind == OP_ASUM)
        return fold<Magnitudes<T, true>>(device, op);
    if (runs_along_rows(op.a))
        op.a = flag_transposed(op.a);
    if (op.kind == OP_MAX_SKEW)
        return largest_skew<T>(device, op);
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
