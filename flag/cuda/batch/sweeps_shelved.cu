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

/* A block has up to `members`, and of each one of the `chunks` of up to `columns`. */
struct Plan {
    int members, columns, chunks;
};

template <class T>
struct Shelves {
    Shelf a, x, small;

    __host__ __device__ Shelves(const flag_sweeps &job, int columns)
        : a(job.op.c.m, job.passes > 0 ? job.op.c.m : 0), x(job.op.c.m, columns, false),
          small(job.op.c.m, 1)
    {
    }

    /* For one member, with the shifts of its diagonal, its pivots and its fault */
    size_t bytes() const
    {
        return (a.ms + x.ms) * sizeof(T) + small.ms * (sizeof(Real<T>) + sizeof(int)) +
               sizeof(Fault);
    }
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
        for (int step = 0; step < count; step++) {
            const int i = reversed ? count - 1 - step : step, partner = partners[i];
            const T held = x[i];
            x[i] = x[partner];
            x[partner] = held;
        }
    }

    /* Returns whether anything is left of the column. */
    FLAG_DEVICE bool start(const flag_op &op, FLAG_Dim member, int j) const
    {
        if (op.b.data == nullptr)
            for (int i = 0; i < n; i++)
                x[i] = make<T>(i == j);
        if (flag_scalar_is(op.alpha, 1.0))
            return true;
        const T alpha = value_for<T>(op.alpha, member);
        for (int i = 0; i < n; i++)
            x[i] = is_zero(alpha) ? T{} : scaled(alpha, x[i]);
        return !is_zero(alpha);
    }
};

template <class T>
__global__ void __launch_bounds__(STAGING_THREADS)
    shelved_sweeps_kernel(const __grid_constant__ flag_sweeps job, Plan plan, Report report)
{
    const flag_op &op = job.op;
    const unsigned group = blockIdx.x / plan.chunks;
    const FLAG_Dim first = FLAG_Dim(group) * plan.members;
    const FLAG_Dim left = FLAG_Dim(blockIdx.x - group * plan.chunks) * plan.columns;
    const int n = op.c.m, count = flag_min(plan.members, op.c.count - first);
    const int exchanges = job.pivots.m;
    const Share share = {first, left, count, int(flag_min(plan.columns, op.c.n - left))};

    const Shelves<T> shelves(job, plan.columns);
    T *const a = &shared_as<T>(), *const x = a + plan.members * shelves.a.ms;
    auto *const shifts = reinterpret_cast<Real<T> *>(x + plan.members * shelves.x.ms);
    auto *const partners = reinterpret_cast<int *>(shifts + plan.members * shelves.small.ms);
    auto *const faults = reinterpret_cast<Fault *>(partners + plan.members * shelves.small.ms);

    if (job.passes > 0)
        shelve(op.a, {first, 0, count, n}, op.region, a, shelves.a);
    if (op.b.data != nullptr)
        shelve(op.b, share, job.part, x, shelves.x);
    if (exchanges > 0)
        shelve(job.pivots, {first, 0, count, 1}, REGION_ALL, partners, shelves.small);
    commit_copies();
    if (threadIdx.x < count)
        faults[threadIdx.x].word = Fault::NONE;
    await_copies<0>();

    const bool divides =
        job.passes > 0 && !job.multiplies && !(job.pass[0].unit && job.pass[job.passes - 1].unit);
    for (int e = threadIdx.x; e < count * n; e += STAGING_THREADS) {
        const int k = small_quotient(e, n), i = e - k * n, place = k * shelves.small.ms + i;
        if (i < exchanges)
            partners[place] = faults[k].partner(job, i, partners[place]);
        if (divides) {
            T &diagonal = a[k * shelves.a.ms + i * (shelves.a.cs + 1)];
            faults[k].check_diagonal(job, diagonal, i);
            const auto reciprocal = Reciprocal<T>::of(diagonal);
            diagonal = reciprocal.inverse;
            shifts[place] = reciprocal.shift;
        }
    }
    __syncthreads();

    const int k = small_quotient(threadIdx.x, share.n), j = threadIdx.x - k * share.n;
    const Column<T> column = {a + k * shelves.a.ms, shifts + k * shelves.small.ms,
                              x + k * shelves.x.ms + j * shelves.x.cs, n};
    if (k < count && column.start(op, first + k, j)) {
#pragma unroll 1
        for (int p = 0; p <= job.passes; p++) {
            if (p == (op.reversed ? job.passes : 0))
                column.exchange(partners + k * shelves.small.ms, exchanges, op.reversed);
            if (p == job.passes)
                break;
            const Lower<int> l(job.pass[p], n, 1, shelves.a.cs, op.a.conj);
            job.multiplies ? column.multiply(l) : column.solve(l);
        }
        if (op.hermitian)
            column.x[j] = make<T>(real(column.x[j]));
        if (job.checks == CHECKS_ALL)
            for (int i = job.part == REGION_ALL ? 0 : j; i < n; i++)
                faults[k].check_result(column.x[i]);
    }
    __syncthreads();

    unshelve(op.c, share, job.part, x, shelves.x);
    if (job.checks != CHECKS_NOTHING && threadIdx.x < count)
        faults[threadIdx.x].tell(job, report, first + threadIdx.x);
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
        if (Shelves<T>(job, columns).bytes() <= most_shared_bytes(device))
            return is_in_place && columns < n ? 0 : columns;
    }
    return 0;
}

} // namespace
} // namespace flag

using namespace flag;

bool flag_gpu_shelved_sweeps_fit(const flag_device *device, const flag_sweeps *job)
{
    return with_type_of(*job,
                        [&](auto t) { return columns_per_block<decltype(t)>(device, *job) > 0; });
}

FLAG_Error flag_gpu_shelved_sweeps(flag_device *device, const flag_sweeps *job)
{
    const flag_view c = job->op.c;
    return with_type_of(*job, [&](auto t) {
        using T = decltype(t);
        const int columns = columns_per_block<T>(device, *job);
        const size_t bytes = Shelves<T>(*job, columns).bytes();
        const Plan plan = {members_per_block(device, c.count, bytes, columns), columns,
                           int(pieces(c.n, columns))};
        return launch_shared(device, shelved_sweeps_kernel<T>,
                             pieces(c.count, plan.members) * plan.chunks, STAGING_THREADS,
                             plan.members * bytes, *job, plan, report_of(device, job->op));
    });
}
