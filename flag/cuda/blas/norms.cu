/* The norms of columns, as the BLAS's nrm2 gives them, and as LAPACK's laqps downdates them. A
   block sums the squares in a slab of rows, for one column if columns are contiguous and else for
   up to a warp's worth. If there are several slabs, their sums go to the workspace and a second
   launch folds them, a block to a column. The order depends on the shape and the layout alone.

   A rule says which columns need a sum, what their elements are, and what to store. The store comes
   after the barriers of the last fold, and so after every thread has asked what is needed. */
#include <cfloat>

#include "cuda/common/fold.cuh"

namespace flag
{
namespace
{

constexpr int ELEMENTS_PER_THREAD = 16;
constexpr int BLOCKS_TO_FILL = 1024, MOST_BLOCKS = 1 << 16;

using Sum = Squares::Value;

template <class T>
using Real = std::conditional_t<std::is_same_v<T, float> || std::is_same_v<T, Complex<float>>,
                                float, double>;

template <class T>
struct ColumnNorms {
    static constexpr FLAG_Dim FIRST_ROW = 0;

    FLAG_DEVICE static bool needs_sum(const flag_op &, FLAG_Dim)
    {
        return true;
    }
    FLAG_DEVICE static Wide<T> at(const flag_op &op, FLAG_Dim i, FLAG_Dim j)
    {
        return load<T>(op.a, i, j);
    }
    FLAG_DEVICE static void finish(const flag_op &op, FLAG_Dim j, Sum sum)
    {
        store<Real<T>>(op.c, j, 0, Squares::root(sum));
    }
};

template <class T>
struct Downdate {
    using R = Real<T>;
    static constexpr FLAG_Dim FIRST_ROW = 1;
    static constexpr double EPSILON = std::is_same_v<R, float> ? FLT_EPSILON : DBL_EPSILON;

    FLAG_DEVICE static double rest(const flag_op &op, FLAG_Dim j)
    {
        const double norm = load<R>(op.c, j, 0);
        const Wide<T> leaving = load<T>(op.a, 0, op.b.n + j);
        const double part = hypot(real(leaving), imag(leaving)) / norm;
        return norm == 0.0 ? 0.0 : norm * sqrt(fmax(0.0, (1.0 + part) * (1.0 - part)));
    }
    /* The test is Drmac and Bujanovic's: the square has lost half of its digits. */
    FLAG_DEVICE static bool needs_sum(const flag_op &op, FLAG_Dim j)
    {
        const double shrinkage = rest(op, j) / load<R>(op.c, j, 1);
        return load<R>(op.c, j, 0) != 0.0 && !(shrinkage * shrinkage > sqrt(EPSILON));
    }
    FLAG_DEVICE static Wide<T> at(const flag_op &op, FLAG_Dim i, FLAG_Dim j)
    {
        Wide<T> x = load<T>(op.a, i, op.b.n + j);
        for (FLAG_Dim k = 0; k < op.b.n; k++)
            x = less_product(x, load<T>(op.a, i, k), load<T>(op.b, j, k));
        return x;
    }
    FLAG_DEVICE static void finish(const flag_op &op, FLAG_Dim j, Sum sum)
    {
        const bool fresh = needs_sum(op, j);
        const double norm = fresh ? Squares::root(sum) : rest(op, j);
        store<R>(op.c, j, 0, norm);
        if (fresh)
            store<R>(op.c, j, 1, norm);
    }
};

/* blockIdx.y is the slab, whose rows interleave with those of the others. */
template <class Rule>
__global__ void sum_slabs(const flag_op op, Sum *partials, int width)
{
    const FLAG_Dim height = FOLD_THREADS / width;
    const FLAG_Dim top = Rule::FIRST_ROW + blockIdx.y * height + threadIdx.x / width;
    for (FLAG_Dim left = FLAG_Dim(blockIdx.x) * width; left < op.c.m; left += gridDim.x * width) {
        const FLAG_Dim j = left + threadIdx.x % width;
        Sum sum{};
        if (j < op.c.m && Rule::needs_sum(op, j)) {
#pragma unroll 4
            for (FLAG_Dim i = top; i < op.a.m; i += gridDim.y * height)
                sum = Squares::merge(sum, Squares::square(Rule::at(op, i, j)));
        }
        sum = fold_threads<Squares>(sum, width);
        if (threadIdx.x < width && j < op.c.m) {
            if (gridDim.y == 1)
                Rule::finish(op, j, sum);
            else
                partials[j * gridDim.y + blockIdx.y] = sum;
        }
    }
}

template <class Rule>
__global__ void fold_slabs(const flag_op op, const Sum *partials, int slabs)
{
    Sum sum{};
    for (int k = threadIdx.x; k < slabs; k += FOLD_THREADS)
        sum = Squares::merge(sum, partials[blockIdx.x * slabs + k]);
    sum = fold_threads<Squares>(sum);
    if (threadIdx.x == 0)
        Rule::finish(op, blockIdx.x, sum);
}

template <class Rule>
FLAG_Error measure(flag_device *device, const flag_op &op)
{
    static_assert(BLOCKS_TO_FILL * WARP * sizeof(Sum) <= GPU_WORKSPACE_BYTES);
    int width = 1;
    while (runs_along_rows(op.a) && width < flag_min(op.c.m, WARP))
        width *= 2;
    const FLAG_Dim groups = flag_min(pieces(op.c.m, width), MOST_BLOCKS);
    const FLAG_Dim worthwhile = pieces(op.a.m * width, FOLD_THREADS * ELEMENTS_PER_THREAD);
    const int slabs = flag_max(1, flag_min(worthwhile, BLOCKS_TO_FILL / groups));

    Sum *partials = static_cast<Sum *>(flag_gpu_of(device)->workspace);
    const FLAG_Error error = launch_kernel(device, sum_slabs<Rule>, dim3(groups, slabs),
                                           FOLD_THREADS, op, partials, width);
    if (error != FLAG_SUCCESS || slabs == 1)
        return error;
    return launch_kernel(device, fold_slabs<Rule>, op.c.m, FOLD_THREADS, op, partials, slabs);
}

} // namespace
} // namespace flag

using namespace flag;

FLAG_Error flag_gpu_norms(flag_device *device, const flag_op *op)
{
    return with_type(op->a.type, [&](auto t) {
        return op->kind == OP_DOWNDATE ? measure<Downdate<decltype(t)>>(device, *op)
                                       : measure<ColumnNorms<decltype(t)>>(device, *op);
    });
}
