/* Solves, products and inverses with small triangles. A block lays those of several members in
   shared memory, with some columns of each. After a barrier it turns the diagonals into their
   reciprocals. After a second, each thread takes one column through all passes, eight rows at a
   time in registers. After a third, the columns go to c. */
#include "sweeps.cuh"

namespace flag
{
namespace
{

constexpr int ROWS = 8;

struct Buffers {
    Pitches a, x, small;

    Buffers(const flag_sweeps &job, int columns)
        : a(job.op.c.m, job.rules.passes > 0 ? job.op.c.m : 0), x(job.op.c.m, columns, false),
          small(job.op.c.m, 1)
    {
    }

    /* For one member, with the shifts of its diagonal, its pivots and its fault */
    template <class T>
    size_t bytes() const
    {
        return (a.ms + x.ms) * sizeof(T) + small.ms * (sizeof(Real<T>) + sizeof(int)) +
               sizeof(Fault);
    }
};

/* Of `count` members with `width` columns, a block has up to `members`, and of each one of the
   `chunks` of up to `columns`. */
template <class T>
struct Plan {
    Buffers buffers;
    FLAG_Dim count, width;
    int members, columns, chunks, n, exchanges;
    Divisor by_rows, by_columns;
    bool conjugate, divides;
    flag_sweep_rules rules;
    Route a, b, c;
    Coefficient<T> alpha;
    Route pivots;
    Report report;
};

template <class T>
struct Column {
    const T *a;
    const Real<T> *shifts;
    T *x;
    int n;

    FLAG_DEVICE T entry(const Lower<int> &l, int i, int j) const
    {
        return conj_if(l.conjugate, a[l.at(i, j)]);
    }

    /* Takes the products with all earlier rows off a whole block of rows. */
    FLAG_DEVICE void subtract_earlier(const Lower<int> &l, int top, T (&sums)[ROWS]) const
    {
#pragma unroll 2
        for (int k = 0; k < top; k++) {
            const T known = x[l.row(k)];
#pragma unroll
            for (int r = 0; r < ROWS; r++)
                sums[r] = less_multiple(sums[r], entry(l, top + r, k), known);
        }
    }

    /* The first block is the one that may be short. */
    FLAG_DEVICE void solve(const Lower<int> &l) const
    {
#pragma unroll 1
        for (int top = 0, rows = (n - 1) % ROWS + 1; top < n; top += rows, rows = ROWS) {
            T sums[ROWS];
#pragma unroll
            for (int r = 0; r < ROWS; r++)
                sums[r] = r < rows ? x[l.row(top + r)] : T{};
            subtract_earlier(l, top, sums);
#pragma unroll
            for (int r = 0; r < ROWS; r++) {
                if (r == ROWS / 2 && rows <= r)
                    break;
                const int i = top + min(r, rows - 1);
#pragma unroll
                for (int k = 0; k < r; k++)
                    sums[r] = less_multiple(sums[r], entry(l, i, min(top + k, i)), sums[k]);
                if (!l.unit)
                    sums[r] = Reciprocal<T>{entry(l, i, i), shifts[l.row(i)]}.divide(sums[r]);
            }
#pragma unroll
            for (int r = 0; r < ROWS; r++)
                if (r < rows)
                    x[l.row(top + r)] = sums[r];
        }
    }

    /* From the last rows up, since each needs the old values above it. */
    FLAG_DEVICE void multiply(const Lower<int> &l) const
    {
#pragma unroll 1
        for (int end = n; end > 0; end -= ROWS) {
            const int top = max(end - ROWS, 0);
            T sums[ROWS] = {};
            subtract_earlier(l, top, sums);
#pragma unroll 1
            for (int k = top; k < end; k++) {
                const T old = x[l.row(k)];
#pragma unroll
                for (int r = 0; r < ROWS; r++) {
                    if (top + r == k && l.unit)
                        sums[r] = sums[r] - old;
                    else if (top + r >= k && top + r < end)
                        sums[r] = less_multiple(sums[r], entry(l, top + r, k), old);
                }
            }
#pragma unroll
            for (int r = 0; r < ROWS; r++)
                if (top + r < end)
                    x[l.row(top + r)] = T{} - sums[r];
        }
    }

    FLAG_DEVICE void exchange(const int *partners, int count, bool reversed) const
    {
#pragma unroll 1
        for (int step = 0; step < count; step++) {
            const int i = reversed ? count - 1 - step : step, partner = partners[i];
            const T held = x[i];
            x[i] = x[partner];
            x[partner] = held;
        }
    }

    /* Returns whether anything is left of the column. */
    FLAG_DEVICE bool scale(T alpha) const
    {
        if (real(alpha) != 1 || imag(alpha) != 0) {
#pragma unroll 1
            for (int i = 0; i < n; i++)
                x[i] = is_zero(alpha) ? T{} : scaled(alpha, x[i]);
        }
        return !is_zero(alpha);
    }

    FLAG_DEVICE void sweep(const Plan<T> &plan, const int *partners) const
    {
        const flag_sweep_rules &rules = plan.rules;
#pragma unroll 1
        for (int p = 0; p <= rules.passes; p++) {
            if (p == (rules.reversed ? rules.passes : 0))
                exchange(partners, plan.exchanges, rules.reversed);
            if (p == rules.passes)
                break;
            const Lower<int> l(rules.pass[p], n, 1, plan.buffers.a.cs, plan.conjugate);
            rules.multiplies ? multiply(l) : solve(l);
        }
    }
};

template <class T>
__global__ void __launch_bounds__(STAGING_THREADS)
    staged_sweeps_kernel(const __grid_constant__ Plan<T> plan)
{
    const flag_sweep_rules &rules = plan.rules;
    const Buffers &buffers = plan.buffers;
    const unsigned group = plan.chunks > 1 ? blockIdx.x / plan.chunks : blockIdx.x;
    const FLAG_Dim first = FLAG_Dim(group) * plan.members;
    const FLAG_Dim left = FLAG_Dim(blockIdx.x - group * plan.chunks) * plan.columns;
    const int n = plan.n, count = flag_min(plan.members, plan.count - first);
    const Share share = {first, left, count, int(flag_min(plan.columns, plan.width - left))};

    T *const a = &shared_as<T>(), *const x = a + plan.members * buffers.a.ms;
    auto *const shifts = reinterpret_cast<Real<T> *>(x + plan.members * buffers.x.ms);
    auto *const partners = reinterpret_cast<int *>(shifts + plan.members * buffers.small.ms);
    auto *const faults = reinterpret_cast<Fault *>(partners + plan.members * buffers.small.ms);
    plan.a.copy_in({first, 0, count, n}, a);
    plan.b.copy_in(share, x);
    if (plan.exchanges > 0)
        plan.pivots.copy_in({first, 0, count, 1}, partners);
    commit_copies();

    const int own = plan.by_columns.into(threadIdx.x), j = threadIdx.x - own * plan.columns;
    const bool works = own < count && j < share.n;
    const Column<T> column = {a + own * buffers.a.ms, shifts + own * buffers.small.ms,
                              x + threadIdx.x * buffers.x.cs, n};
    if (works && !plan.b.exists()) {
#pragma unroll 2
        for (int i = 0; i < n; i++)
            column.x[i] = make<T>(i == j);
    }
    if (threadIdx.x < count)
        faults[threadIdx.x].word = Fault::NONE;
    await_copies<0>();

#pragma unroll 1
    for (int e = threadIdx.x; e < count * n; e += STAGING_THREADS) {
        const int k = plan.by_rows.into(e), i = e - k * n, place = k * buffers.small.ms + i;
        if (i < plan.exchanges)
            partners[place] = faults[k].partner(rules, n, i, partners[place]);
        if (plan.divides) {
            T &diagonal = a[k * buffers.a.ms + i * (buffers.a.cs + 1)];
            faults[k].check_diagonal(rules, diagonal, i);
            const auto reciprocal = Reciprocal<T>::of(diagonal);
            diagonal = reciprocal.inverse;
            shifts[place] = reciprocal.shift;
        }
    }
    __syncthreads();

    if (works && column.scale(plan.alpha.of(first + own))) {
        column.sweep(plan, partners + own * buffers.small.ms);
        if (is_complex<T> && rules.real_diagonal)
            column.x[j] = make<T>(real(column.x[j]));
        if (rules.checks == CHECKS_ALL)
            faults[own].check_results(column.x, rules.part == REGION_ALL ? 0 : j, n);
    }
    __syncthreads();

    plan.c.copy_out(share, x);
    if (rules.checks != CHECKS_NOTHING && threadIdx.x < count)
        faults[threadIdx.x].tell(rules, plan.report, first + threadIdx.x);
}

/* Integers are only moved, as floats. */
template <class F>
auto with_type_of(const flag_sweeps &job, F f)
{
    return with_type(job.op.c.type == FLAG_INT ? FLAG_FLOAT : job.op.c.type, f);
}

/* The columns of a block, or 0 if too few fit */
template <class T>
int columns_per_block(const flag_device *device, const flag_sweeps &job)
{
    const FLAG_Dim n = job.op.c.n;
    const bool is_in_place = job.op.a.data == job.op.c.data;
    for (int most = STAGING_THREADS; most >= WARP && job.op.c.m <= STAGING_THREADS; most /= 2) {
        const int columns = pieces(n, pieces(n, most));
        if (Buffers(job, columns).bytes<T>() <= most_shared_bytes(device))
            return is_in_place && columns < n ? 0 : columns;
    }
    return 0;
}

template <class T>
FLAG_Error launch(flag_device *device, const flag_sweeps &job)
{
    const flag_op &op = job.op;
    const flag_sweep_rules &rules = job.rules;
    const int n = op.c.m, columns = columns_per_block<T>(device, job);
    const Buffers buffers(job, columns);
    const size_t bytes = buffers.bytes<T>();
    const int members = members_per_block<T>(device, op.c.count, bytes, columns);
    const Plan<T> plan = {buffers,
                          op.c.count,
                          op.c.n,
                          members,
                          columns,
                          int(pieces(op.c.n, columns)),
                          n,
                          int(job.pivots.m),
                          Divisor(n),
                          Divisor(columns),
                          op.a.conj,
                          divides(rules),
                          rules,
                          Route(op.a, op.region, n, members, buffers.a),
                          Route(op.b, rules.part, columns, members, buffers.x),
                          Route(op.c, rules.part, columns, members, buffers.x),
                          Coefficient<T>(op.alpha),
                          Route(job.pivots, REGION_ALL, 1, members, buffers.small),
                          report_of(device, op)};
    return launch_shared(device, staged_sweeps_kernel<T>, pieces(plan.count, members) * plan.chunks,
                         STAGING_THREADS, members * bytes, plan);
}

} // namespace
} // namespace flag

using namespace flag;

bool flag_gpu_staged_sweeps_fit(const flag_device *device, const flag_sweeps *job)
{
    return with_type_of(*job,
                        [&](auto t) { return columns_per_block<decltype(t)>(device, *job) > 0; });
}

FLAG_Error flag_gpu_staged_sweeps(flag_device *device, const flag_sweeps *job)
{
    return with_type_of(*job, [&](auto t) { return launch<decltype(t)>(device, *job); });
}
