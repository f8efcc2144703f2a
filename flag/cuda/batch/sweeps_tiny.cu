/* Solves and inverses of the smallest orders. A thread takes one column in registers, and reads its
   member's triangles through the cache. The one barrier lies between all reading and all writing,
   since c may be a. */
#include <array>

#include "sweeps.cuh"

namespace flag
{
namespace
{

constexpr int THREADS = 128;

template <class T>
struct Strided {
    T *data;
    FLAG_Dim rs, cs, ms;

    explicit Strided(const flag_view &v)
        : data(static_cast<T *>(v.data)), rs(v.rs), cs(v.cs), ms(v.ms)
    {
    }
    FLAG_DEVICE T &operator()(FLAG_Dim member, int i, int j) const
    {
        return data[member * ms + i * rs + j * cs];
    }
};

template <class T>
struct Plan {
    FLAG_Dim count;
    int members, columns; /* of a block */
    Divisor by_columns;
    bool conjugate, divides;
    flag_sweep_rules rules;
    Strided<T> a, b, c;
    Strided<int> pivots;
    Coefficient<T> alpha;
    Report report;
};

template <class T, int N>
struct Column {
    T x[N], a[N][N];
    Reciprocal<T> diagonal[N];
    int partners[N];
    FaultWord<false> fault = {Fault::NONE};

    /* A single pass has its triangle alone, and an adjoint one that of the first. */
    FLAG_DEVICE void load(const Plan<T> &plan, FLAG_Dim member, int column)
    {
        const flag_sweep_rules &rules = plan.rules;
        const flag_sweep_pass last = rules.passes > 1 ? rules.pass[1] : rules.pass[0];
#pragma unroll
        for (int i = 0; i < N; i++) {
            x[i] = plan.b.data != nullptr ? plan.b(member, i, column) : make<T>(i == column);
            partners[i] = plan.pivots.data != nullptr ? plan.pivots(member, i, 0) : 0;
#pragma unroll
            for (int j = 0; j < N; j++) {
                const bool is_read = i > j   ? !rules.pass[0].upper
                                     : i < j ? last.upper && !last.adjoint
                                             : plan.divides;
                a[i][j] = is_read ? conj_if(plan.conjugate, plan.a(member, i, j)) : make<T>(1);
            }
        }
#pragma unroll
        for (int i = 0; i < N; i++) {
            partners[i] = fault.partner(rules, N, i, partners[i]);
            fault.check_diagonal(rules, a[i][i], i);
            diagonal[i] = Reciprocal<T>::of(a[i][i]);
        }
    }

    template <bool REVERSED>
    FLAG_DEVICE void exchange()
    {
#pragma unroll
        for (int step = 0; step < N; step++) {
            const int i = REVERSED ? N - 1 - step : step;
#pragma unroll
            for (int k = i + 1; k < N; k++) {
                const T held = x[i];
                x[i] = partners[i] == k ? x[k] : held;
                x[k] = partners[i] == k ? held : x[k];
            }
        }
    }

    template <bool UPPER>
    FLAG_DEVICE void solve(flag_sweep_pass pass)
    {
        const bool adjoint = UPPER && pass.adjoint;
#pragma unroll
        for (int step = 0; step < N; step++) {
            const int i = UPPER ? N - 1 - step : step;
#pragma unroll
            for (int k = UPPER ? i + 1 : 0; k < (UPPER ? N : i); k++)
                x[i] = less_multiple(x[i], adjoint ? conj_if(true, a[k][i]) : a[i][k], x[k]);
            const Reciprocal<T> d = {conj_if(adjoint, diagonal[i].inverse), diagonal[i].shift};
            x[i] = pass.unit ? x[i] : d.divide(x[i]);
        }
    }

    FLAG_DEVICE void sweep(const flag_sweep_rules &rules)
    {
        const flag_sweep_pass last = rules.passes > 1 ? rules.pass[1] : rules.pass[0];
        if (!rules.reversed)
            exchange<false>();
        if (!rules.pass[0].upper)
            solve<false>(rules.pass[0]);
        if (last.upper)
            solve<true>(last);
        if (rules.reversed)
            exchange<true>();
    }
};

template <class T, int N>
__global__ void __launch_bounds__(THREADS) tiny_sweeps_kernel(const __grid_constant__ Plan<T> plan)
{
    const flag_sweep_rules &rules = plan.rules;
    const int own = plan.by_columns.into(threadIdx.x), j = threadIdx.x - own * plan.columns;
    const FLAG_Dim member = FLAG_Dim(blockIdx.x) * plan.members + own;
    const bool works = own < plan.members && member < plan.count;
    Column<T, N> column;
    if (works)
        column.load(plan, member, j);
    __syncthreads();
    if (!works)
        return;

    const T alpha = plan.alpha.of(member);
#pragma unroll
    for (T &x : column.x)
        x = scaled(alpha, x);
    column.sweep(rules);
#pragma unroll
    for (int i = 0; i < N; i++) {
        const T x = rules.real_diagonal && i == j ? make<T>(real(column.x[i])) : column.x[i];
        if (!flag_region_holds(rules.part, i, j))
            continue;
        plan.c(member, i, j) = is_zero(alpha) ? T{} : x;
        if (rules.checks == CHECKS_ALL)
            column.fault.check_results(&x, 0, 1);
    }
    if (rules.checks != CHECKS_NOTHING && column.fault.word != Fault::NONE)
        column.fault.tell(rules, plan.report, member);
}

} // namespace
} // namespace flag

using namespace flag;

bool flag_gpu_tiny_sweeps_fit(const flag_sweeps *job)
{
    return !job->rules.multiplies && job->op.c.m <= 4 && job->op.c.n <= THREADS;
}

FLAG_Error flag_gpu_tiny_sweeps(flag_device *device, const flag_sweeps *job)
{
    const flag_op &op = job->op;
    return with_type(op.c.type, [&](auto t) {
        using T = decltype(t);
        const int columns = op.c.n, members = THREADS / columns;
        const Plan<T> plan = {op.c.count,
                              members,
                              columns,
                              Divisor(columns),
                              op.a.conj,
                              divides(job->rules),
                              job->rules,
                              Strided<T>(op.a),
                              Strided<T>(op.b),
                              Strided<T>(op.c),
                              Strided<int>(job->pivots),
                              Coefficient<T>(op.alpha),
                              report_of(device, op)};
        const std::array kernels = {tiny_sweeps_kernel<T, 1>, tiny_sweeps_kernel<T, 2>,
                                    tiny_sweeps_kernel<T, 3>, tiny_sweeps_kernel<T, 4>};
        return launch_kernel(device, kernels[op.c.m - 1], pieces(op.c.count, members), THREADS,
                             plan);
    });
}
