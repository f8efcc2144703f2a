/* Reductions of members. A job is a member, or one of its columns if each has a result. A block
   takes several small jobs with their threads interleaved, and folds them as fold.cuh says. */
#include "batch.h"
#include "cuda/blas/reduce.cuh"

namespace flag
{
namespace
{

constexpr int TERMS_PER_THREAD = 8;

/* Its terms are whole columns. */
template <class T>
struct LargestColumn : Magnitudes<T, false> {
    FLAG_DEVICE static double of(const flag_op &op, FLAG_Dim, FLAG_Dim j)
    {
        double sum = 0.0;
        for (FLAG_Dim i = 0; i < op.a.m; i++)
            sum += modulus(load<T>(op.a, i, j));
        return sum;
    }
};

/* A value counts the rows from a bad pivot to the end. */
template <class T>
struct FirstBad {
    using Value = int;

    FLAG_DEVICE static Value of(const flag_op &op, FLAG_Dim i, FLAG_Dim)
    {
        return is_bad_pivot(load<T>(op.a, i, 0)) ? op.a.m - i : 0;
    }
    FLAG_DEVICE static Value merge(Value p, Value q)
    {
        return max(p, q);
    }
    FLAG_DEVICE static void finish(const flag_op &op, Value rest)
    {
        if (rest > 0)
            record(op.failures, FLAG_ERROR_SINGULAR, op.first_column + op.a.m - rest + 1);
    }
};

template <class T>
struct AnyNotFinite : FirstBad<T> {
    FLAG_DEVICE static int of(const flag_op &op, FLAG_Dim i, FLAG_Dim j)
    {
        return flag_region_holds(op.region, i, j) && !is_finite(load<T>(op.a, i, j));
    }
    FLAG_DEVICE static void finish(const flag_op &op, int any)
    {
        if (any)
            record(op.failures, FLAG_ERROR_SINGULAR, 0);
    }
};

/* A member has `jobs`, each with terms in `rows` and `columns`. */
struct Work {
    int jobs, rows, columns;
};

template <class Rule>
__global__ void __launch_bounds__(FOLD_THREADS)
    fold_kernel(const flag_op batch, Work work, int jobs_per_block)
{
    const FLAG_Dim job = FLAG_Dim(blockIdx.x) * jobs_per_block + threadIdx.x % jobs_per_block;
    const bool exists = job < batch.c.count * work.jobs;
    const FLAG_Dim member = exists ? job / work.jobs : 0;
    flag_op op = flag_member_op(&batch, member);
    op.a.data = flag_address(op.a, 0, job % work.jobs);
    op.b.data = flag_address(op.b, 0, job % work.jobs);
    op.c.data = flag_address(op.c, job % work.jobs, 0);
    op.failures = batch.failures != nullptr ? batch.failures + member : nullptr;

    typename Rule::Value value{};
    for (int k = threadIdx.x / jobs_per_block; exists && k < work.rows * work.columns;
         k += FOLD_THREADS / jobs_per_block)
        value = Rule::merge(value, Rule::of(op, k % work.rows, k / work.rows));
    value = fold_threads<Rule>(value, jobs_per_block);
    if (exists && threadIdx.x < jobs_per_block)
        Rule::finish(op, value);
}

template <class Rule>
FLAG_Error fold(flag_device *device, const flag_op &op, Work work)
{
    int threads = 1;
    while (threads < FOLD_THREADS && threads * TERMS_PER_THREAD < work.rows * work.columns)
        threads *= 2;
    const int jobs_per_block = FOLD_THREADS / threads;
    return launch_kernel(device, fold_kernel<Rule>, pieces(op.c.count * work.jobs, jobs_per_block),
                         FOLD_THREADS, op, work, jobs_per_block);
}

template <class T>
FLAG_Error reduce(flag_device *device, const flag_op &op)
{
    const int m = op.a.m, n = op.a.n;
    switch (op.kind) {
    case OP_AMAX:
        return fold<FirstLargest<T>>(device, op, {1, m, n});
    case OP_ASUM:
        return fold<Magnitudes<T, true>>(device, op, {1, m, n});
    case OP_MAX_ABS:
        return fold<Magnitudes<T, false>>(device, op, {1, m, n});
    case OP_NORM1:
        return fold<LargestColumn<T>>(device, op, {1, 1, n});
    case OP_COLUMN_DOTS:
        return (op.b.data != nullptr ? fold<ColumnDots<T>> : fold<ColumnDots<T, false>>)(device, op,
                                                                                         {n, m, 1});
    case OP_CHECK:
        return (op.finite ? fold<AnyNotFinite<T>> : fold<FirstBad<T>>)(device, op, {1, m, n});
    default:
        return fold<SumOfSquares<T>>(device, op,
                                     op.kind == OP_COLUMN_NORMS ? Work{n, m, 1} : Work{1, m, n});
    }
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_batch_reduce(flag_device *device, const flag_op *op)
{
    flag_op reading = *op;
    if (op->kind == OP_CHECK)
        reading.a = op->c;
    return flag::with_type(reading.a.type,
                           [&](auto t) { return flag::reduce<decltype(t)>(device, reading); });
}
