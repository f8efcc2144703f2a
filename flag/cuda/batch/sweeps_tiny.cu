/* Solves and inverses of the smallest orders. A thread takes one column in registers, and reads its
   member's triangles through the cache, or else reads the matrix and factors it for itself. The one
   barrier lies between all reading and all writing, since c may be a. */
#include <array>
#include <utility>

#include "factor.h"
#include "sweeps.cuh"
#include "tiny.cuh"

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
    flag_op_kind kind;
    int members, columns; /* of a block */
    Divisor by_columns;
    bool conjugate, divides;
    flag_sweep_rules rules;
    Strided<T> a, b, c;
    Strided<int> pivots;
    Coefficient<T> alpha;
    Report report;
    flag_failure *restarted;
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
            partners[i] =
                plan.pivots.data != nullptr && plan.kind != OP_LU ? plan.pivots(member, i, 0) : 0;
#pragma unroll
            for (int j = 0; j < N; j++) {
                const bool is_read = i > j   ? !rules.pass[0].upper
                                     : i < j ? last.upper && !last.adjoint
                                             : plan.divides;
                a[i][j] = is_read ? conj_if(plan.conjugate, plan.a(member, i, j)) : make<T>(1);
            }
        }
    }

    FLAG_DEVICE void transpose()
    {
#pragma unroll
        for (int i = 1; i < N; i++) {
#pragma unroll
            for (int j = 0; j < i; j++) {
                const T held = a[i][j];
                a[i][j] = a[j][i];
                a[j][i] = held;
            }
        }
    }

    /* Returns whether to go on. A bad pivot of LU shows on the diagonal. */
    FLAG_DEVICE bool factor(const Plan<T> &plan, FLAG_Dim member, int column)
    {
        if (plan.kind == OP_CHOL) {
            const int bad = tiny::Chol::factor(a, N, N, false, x);
            if (bad != 0 && column == 0)
                plan.report.member(member, tiny::Chol::FAILURE, bad);
            return bad == 0;
        }
        if (plan.kind == OP_LU) {
            transpose();
            tiny::Lu::factor(a, N, N, true, partners);
            transpose();
#pragma unroll
            for (int i = 0; i < N; i++)
                if (i == column)
                    plan.pivots(member, i, 0) = partners[i];
        }
        return true;
    }

    FLAG_DEVICE void check(const flag_sweep_rules &rules)
    {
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
    if (works && j == 0 && plan.restarted != nullptr)
        plan.restarted[member] = {};
    __syncthreads();
    if (!works || !column.factor(plan, member, j))
        return;
    column.check(rules);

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

template <class T, size_t... K>
auto kernels_of(std::index_sequence<K...>)
{
    return std::array{tiny_sweeps_kernel<T, K + 1>...};
}

constexpr int largest_order(size_t element_bytes)
{
    return element_bytes < sizeof(Z) ? TINY_ORDER : TINY_DOUBLE_COMPLEX_ORDER;
}

} // namespace
} // namespace flag

using namespace flag;

bool flag_gpu_tiny_sweeps_fit(const flag_sweeps *job)
{
    return !job->rules.multiplies && job->op.c.m <= largest_order(flag_type_size(job->op.c.type)) &&
           job->op.c.n <= THREADS;
}

FLAG_Error flag_gpu_tiny_sweeps(flag_device *device, const flag_sweeps *job)
{
    const flag_op &op = job->op;
    return with_type(op.c.type, [&](auto t) {
        using T = decltype(t);
        const int columns = op.c.n, members = THREADS / columns;
        const Plan<T> plan = {op.c.count,
                              op.kind,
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
                              report_of(device, op),
                              flag_sweeps_factor(job) ? op.failures : nullptr};
        const auto kernels = kernels_of<T>(std::make_index_sequence<largest_order(sizeof(T))>());
        return launch_kernel(device, kernels[op.c.m - 1], pieces(op.c.count, members), THREADS,
                             plan);
    });
}
