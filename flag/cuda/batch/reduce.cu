/* Reductions of members, in their own precision. A job is a member, or one of its columns if each
   has a result. It takes a row of a block, as row_group.cuh says, so tiny members share a warp.
   Neighbouring lanes go down a column together, as far as it counts. */
#include "backend/band_shape.h"
#include "cuda/blas/reduce.cuh"
#include "cuda/common/row_group.cuh"
#include "report.cuh"

namespace flag
{
namespace
{

constexpr int TERMS_PER_THREAD = 16, IN_FLIGHT = 4;

/* So many jobs fill a GPU with a thread each. */
constexpr FLAG_Dim MANY_JOBS = 1 << 15;

/* It merges the sums of whole columns. */
template <class T>
struct LargestColumn : Magnitudes<T, false, T> {
};

template <class Rule>
constexpr bool sums_columns = false;
template <class T>
constexpr bool sums_columns<LargestColumn<T>> = true;

template <class T>
struct LargestSkew : Magnitudes<T, false, T> {
    FLAG_DEVICE static Real<T> of(const flag_op &op, FLAG_Dim i, FLAG_Dim j)
    {
        return modulus(element<T>(op.a, i, j) - conj_if(true, element<T>(op.a, j, i)));
    }
};

/* A rule whose value, unless it is 0, is a failure at some column. */
struct Check {
};

/* A value counts the rows from a bad pivot to the end. */
template <class T>
struct FirstBad : Check {
    using Value = int;

    FLAG_DEVICE static Value of(const flag_op &op, FLAG_Dim i, FLAG_Dim)
    {
        return is_bad_pivot(element<T>(op.a, i, 0)) ? op.a.m - i : 0;
    }
    FLAG_DEVICE static Value merge(Value p, Value q)
    {
        return max(p, q);
    }
    FLAG_DEVICE static FLAG_Dim column(const flag_op &op, Value rest)
    {
        return op.first_column + op.a.m - rest + 1;
    }
};

template <class T>
struct AnyNotFinite : FirstBad<T> {
    FLAG_DEVICE static int of(const flag_op &op, FLAG_Dim i, FLAG_Dim j)
    {
        return !is_finite(element<T>(op.a, i, j));
    }
    FLAG_DEVICE static FLAG_Dim column(const flag_op &, int)
    {
        return 0;
    }
};

/* A member has `jobs`, each with terms on some diagonals of its `columns`. */
struct Work {
    int jobs, columns;
    int kl, ku;
    int down; /* the lanes of a column */
};

/* Of the rows i, i + step and so on, above `end`. */
template <class Rule, class Merge>
FLAG_DEVICE typename Rule::Value fold_rows(const flag_op &op, int i, int step, int end, int j,
                                           Merge merge)
{
    using Value = typename Rule::Value;
    Value value{};
    for (; i < end; i += IN_FLIGHT * step) {
        Value terms = Rule::of(op, i, j);
#pragma unroll
        for (int k = 1; k < IN_FLIGHT; k++) {
            const Value term = Rule::of(op, min(i + k * step, end - 1), j);
            terms = i + k * step < end ? merge(terms, term) : terms;
        }
        value = merge(value, terms);
    }
    return value;
}

template <class Rule>
__global__ void __launch_bounds__(LONGEST_ROW)
    fold_kernel(const flag_op batch, const Work work, const Report report)
{
    using Value = typename Rule::Value;
    const FLAG_Dim job = row_in_grid(), member = work.jobs == 1 ? job : job / work.jobs;
    if (member >= batch.c.count)
        return;
    flag_op op = flag_member_op(&batch, member);
    op.a.data = flag_address(op.a, 0, job - member * work.jobs);
    op.b.data = flag_address(op.b, 0, job - member * work.jobs);
    op.c.data = flag_address(op.c, job - member * work.jobs, 0);

    const auto merge = [](Value p, Value q) { return Rule::merge(p, q); };
    const int shift = __ffs(work.down) - 1;
    Value value{};
    for (int j = threadIdx.x >> shift; j < work.columns; j += blockDim.x >> shift) {
        const int top = max(j - work.ku, 0) + (threadIdx.x & (work.down - 1));
        const int end = min(j + work.kl + 1, int(op.a.m));
        if constexpr (sums_columns<Rule>) {
            const auto add = [](Value p, Value q) { return p + q; };
            const Value part = fold_rows<Rule>(op, top, work.down, end, j, add);
            value = merge(value, fold_lanes(part, add, work.down));
        } else {
            value = merge(value, fold_rows<Rule>(op, top, work.down, end, j, merge));
        }
    }
    value = fold_row(value, merge);
    if (threadIdx.x > 0)
        return;
    if constexpr (std::is_base_of_v<Check, Rule>)
        report.member(member, value != 0 ? FLAG_ERROR_SINGULAR : FLAG_SUCCESS,
                      Rule::column(op, value));
    else
        Rule::finish(op, value);
}

template <class Rule>
FLAG_Error fold(flag_device *device, const flag_op &op, int jobs, flag_widths widths)
{
    const flag_view &a = op.a;
    const FLAG_Dim all_jobs = op.c.count * jobs, columns = a.n / jobs;
    const FLAG_Dim height = flag_min(a.m, widths.kl + widths.ku + 1);
    const bool by_rows = a.n > 1 && runs_along_rows(a);
    const bool jobs_are_neighbours = (flag_is_batch(a) && a.ms < a.rs) || (jobs > 1 && by_rows);
    const dim3 threads = rows_for(jobs_are_neighbours && all_jobs >= MANY_JOBS
                                      ? 1
                                      : pieces(height * columns, TERMS_PER_THREAD));

    FLAG_Dim down =
        by_rows ? threads.x / rows_for(columns).x : rows_for(pieces(height, IN_FLIGHT)).x;
    down =
        flag_max(1, flag_min(down, flag_min(threads.x, sums_columns<Rule> ? WARP : LONGEST_ROW)));
    const Work work = {jobs, int(columns), int(widths.kl), int(widths.ku), int(down)};
    return launch_kernel(device, fold_kernel<Rule>, pieces(all_jobs, threads.y), threads, op, work,
                         report_of(device, op));
}

/* The diagonals of a that count. */
flag_widths widths_of(flag_op op)
{
    op.c = op.a;
    const flag_widths widths = flag_mapped_widths(&op);
    return {flag_min(widths.kl, op.a.m), flag_min(widths.ku, op.a.n)};
}

template <class T>
FLAG_Error reduce(flag_device *device, flag_op op)
{
    flag_widths widths = widths_of(op);
    if (op.kind == OP_NORM1)
        return fold<LargestColumn<T>>(device, op, 1, widths);
    if (op.kind == OP_COLUMN_NORMS)
        return fold<SumOfSquares<T, T>>(device, op, op.a.n, widths);
    if (op.kind == OP_COLUMN_DOTS)
        return (op.b.data != nullptr ? fold<ColumnDots<T, true, T>>
                                     : fold<ColumnDots<T, false, T>>)(device, op, op.a.n, widths);

    if (op.a.n > 1 && runs_along_rows(op.a)) {
        op.a = flag_transposed(op.a);
        widths = {widths.ku, widths.kl};
    }
    switch (op.kind) {
    case OP_AMAX:
        return fold<FirstLargest<T, T>>(device, op, 1, widths);
    case OP_ASUM:
        return fold<Magnitudes<T, true, T>>(device, op, 1, widths);
    case OP_MAX_ABS:
        return fold<Magnitudes<T, false, T>>(device, op, 1, widths);
    case OP_MAX_SKEW:
        return fold<LargestSkew<T>>(device, op, 1, {widths.kl, 0});
    case OP_CHECK:
        return (op.finite ? fold<AnyNotFinite<T>> : fold<FirstBad<T>>)(device, op, 1, widths);
    default:
        return fold<SumOfSquares<T, T>>(device, op, 1, widths);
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
