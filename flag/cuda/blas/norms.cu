/* Sums down each column: dot products, and norms as the BLAS's nrm2 gives them and as LAPACK's
   laqps downdates them. A block sums a slab of rows of a group of columns, with neighbouring
   threads on neighbouring addresses. If there are several slabs, their sums go to the workspace and
   a second launch folds them, a block to a column. The order depends on the shape and the layout
   alone.

   A rule says which columns need a sum, what their elements are, what each adds, and what to store.
   The store comes after the barriers of the last fold, and so after every thread has asked what is
   needed. */
#include <cfloat>

#include "cuda/batch/jobs.cuh"
#include "reduce.cuh"

namespace flag
{
namespace
{

constexpr int IN_FLIGHT = 4; /* the elements that a thread loads before it adds the first */
constexpr int ELEMENTS_PER_THREAD = 16;
constexpr int BLOCKS_TO_FILL = 1024, MOST_BLOCKS = 1 << 16;

struct WholeColumns {
    static constexpr FLAG_Dim FIRST_ROW = 0;

    FLAG_DEVICE static bool needs_sum(const flag_op &, FLAG_Dim)
    {
        return true;
    }
};

template <class T, bool WEIGHTED>
struct Dots : WholeColumns, ColumnDots<T, WEIGHTED> {
    FLAG_DEVICE static Wide<T> at(const flag_op &op, FLAG_Dim i, FLAG_Dim j)
    {
        return Dots::of(op, i, j);
    }
    FLAG_DEVICE static Wide<T> term(Wide<T> x)
    {
        return x;
    }
    FLAG_DEVICE static void finish(const flag_op &op, FLAG_Dim j, Wide<T> sum)
    {
        store<T>(op.c, j, 0, sum);
    }
};

template <class T>
struct ColumnNorms : WholeColumns, Squares {
    FLAG_DEVICE static Wide<T> at(const flag_op &op, FLAG_Dim i, FLAG_Dim j)
    {
        return load<T>(op.a, i, j);
    }
    FLAG_DEVICE static Value term(Wide<T> x)
    {
        return square(x);
    }
    FLAG_DEVICE static void finish(const flag_op &op, FLAG_Dim j, Value sum)
    {
        store<Real<T>>(op.c, j, 0, root(sum));
    }
};

template <class T>
struct Downdate : ColumnNorms<T> {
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
    FLAG_DEVICE static void finish(const flag_op &op, FLAG_Dim j, Squares::Value sum)
    {
        const bool fresh = needs_sum(op, j);
        const double norm = fresh ? Squares::root(sum) : rest(op, j);
        store<R>(op.c, j, 0, norm);
        if (fresh)
            store<R>(op.c, j, 1, norm);
    }
};

/* Of the rows i, i + step and so on. */
template <class Rule>
FLAG_DEVICE typename Rule::Value sum_rows(const flag_op &op, FLAG_Dim i, FLAG_Dim step, FLAG_Dim j)
{
    typename Rule::Value sum{};
    for (; i + (IN_FLIGHT - 1) * step < op.a.m; i += IN_FLIGHT * step) {
        decltype(Rule::at(op, i, j)) held[IN_FLIGHT];
#pragma unroll
        for (int k = 0; k < IN_FLIGHT; k++)
            held[k] = Rule::at(op, i + k * step, j);
#pragma unroll
        for (int k = 0; k < IN_FLIGHT; k++)
            sum = Rule::merge(sum, Rule::term(held[k]));
    }
    for (; i < op.a.m; i += step)
        sum = Rule::merge(sum, Rule::term(Rule::at(op, i, j)));
    return sum;
}

/* A column of a member as a job of jobs.cuh */
template <class Rule>
struct AsJob : Rule {
    FLAG_DEVICE static typename Rule::Value part(const flag_op &op, FLAG_Dim j, int share,
                                                 int sharers)
    {
        return Rule::needs_sum(op, j) ? sum_rows<Rule>(op, Rule::FIRST_ROW + share, sharers, j)
                                      : typename Rule::Value{};
    }
};

/* blockIdx.y is the slab, whose rows interleave with those of the others. */
template <class Rule>
__global__ void sum_slabs(const flag_op op, typename Rule::Value *partials, int width, bool by_rows)
{
    const int height = FOLD_THREADS / width;
    const int row = by_rows ? threadIdx.x / width : threadIdx.x % height;
    const int column = by_rows ? threadIdx.x % width : threadIdx.x / height;
    const FLAG_Dim top = Rule::FIRST_ROW + blockIdx.y * height + row;
    for (FLAG_Dim left = FLAG_Dim(blockIdx.x) * width; left < op.c.m; left += gridDim.x * width) {
        const FLAG_Dim j = left + column;
        typename Rule::Value sum{};
        if (j < op.c.m && Rule::needs_sum(op, j))
            sum = sum_rows<Rule>(op, top, gridDim.y * height, j);
        sum = fold_threads<Rule>(sum, width, row * width + column);
        if (row == 0 && j < op.c.m) {
            if (gridDim.y == 1)
                Rule::finish(op, j, sum);
            else
                partials[j * gridDim.y + blockIdx.y] = sum;
        }
    }
}

template <class Rule>
__global__ void fold_slabs(const flag_op op, const typename Rule::Value *partials, int slabs)
{
    typename Rule::Value sum{};
    for (int k = threadIdx.x; k < slabs; k += FOLD_THREADS)
        sum = Rule::merge(sum, partials[blockIdx.x * slabs + k]);
    sum = fold_threads<Rule>(sum);
    if (threadIdx.x == 0)
        Rule::finish(op, blockIdx.x, sum);
}

/* The columns of a group: a warp's worth if rows are contiguous, and more while they are too short
   to keep a block busy and many enough to fill the GPU. */
int group_width(FLAG_Dim m, FLAG_Dim n, bool by_rows)
{
    int width = 1;
    while (by_rows && width < flag_min(n, WARP))
        width *= 2;
    while (width < FOLD_THREADS && n >= 2 * width * BLOCKS_TO_FILL &&
           2 * width * m <= FOLD_THREADS * ELEMENTS_PER_THREAD)
        width *= 2;
    return width;
}

template <class Rule>
FLAG_Error measure(flag_device *device, const flag_op &op)
{
    using Sum = typename Rule::Value;
    static_assert(BLOCKS_TO_FILL * WARP * sizeof(Sum) <= GPU_WORKSPACE_BYTES);
    const bool by_rows =
        runs_along_rows(op.a) || (op.kind == OP_COLUMN_DOTS && runs_along_rows(op.b));
    const int width = group_width(op.a.m, op.c.m, by_rows);
    const FLAG_Dim groups = flag_min(pieces(op.c.m, width), MOST_BLOCKS);
    const FLAG_Dim worthwhile = pieces(op.a.m * width, FOLD_THREADS * ELEMENTS_PER_THREAD);
    const int slabs = flag_max(1, flag_min(worthwhile, BLOCKS_TO_FILL / groups));

    Sum *partials = static_cast<Sum *>(flag_gpu_of(device)->workspace);
    const FLAG_Error error = launch_kernel(device, sum_slabs<Rule>, dim3(groups, slabs),
                                           FOLD_THREADS, op, partials, width, by_rows);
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
        using T = decltype(t);
        if (op->kind == OP_COLUMN_DOTS)
            return op->b.data != nullptr ? measure<Dots<T, true>>(device, *op)
                                         : measure<Dots<T, false>>(device, *op);
        return op->kind == OP_DOWNDATE ? measure<Downdate<T>>(device, *op)
                                       : measure<ColumnNorms<T>>(device, *op);
    });
}

FLAG_Error flag_gpu_batch_downdate(flag_device *device, const flag_op *op)
{
    return with_type(op->a.type, [&](auto t) {
        return launch_jobs<AsJob<Downdate<decltype(t)>>>(device, *op, op->c.m, op->a.m, WARP);
    });
}
