/* OP_HEVD and OP_SVD. A thread group reduces a member in shared memory. Then one thread runs the QR
   iteration, while the group forms the unitary factors in place, as Z or as U on top of V, and
   applies the rotations to their rows.

   The threads that iterate for a block's members are lanes of one warp, so they share the cost of
   the scalar work. They fill one of two buffers with the rotations of a few sweeps, and a barrier
   of the whole block hands it over. Values alone are mostly found by multisection instead. */
#include "kernels.h"
#include "small.h"
#include "small_iterate.cuh"
#include "small_plan.cuh"
#include "small_reduce.cuh"
#include "sturm.cuh"

namespace flag
{
namespace
{

constexpr int THREADS = SMALL_WORKERS + WARP;

/* What is negligible, in epsilons. A bidiagonal sweep leaves more noise within a cluster. */
template <bool IS_SVD>
constexpr float ROUNDINGS = IS_SVD ? 2 : 0.5F;

/* The blocks whose registers must fit in a multiprocessor */
template <class T>
constexpr int BLOCKS = sizeof(T) < sizeof(Z) ? 5 : 3;

/* Up to this order, multisection wins only if each value has several lanes. */
constexpr int MOST_UNBISECTED_ORDER = 16;

/* Beyond these bounds on m, m n and m n^2, the way through the reductions is faster. */
constexpr int MOST_ROWS = 7 << 10, MOST_ELEMENTS = 1 << 13, MOST_WORK = 1 << 16;

struct Job {
    Stored a, u, v;
    flag_view values;
    SmallPlan plan;
    bool bisects;
    Report report;
};

template <class T, bool IS_SVD>
struct Member {
    using R = Real<T>;
    static constexpr int SIDES = IS_SVD ? 2 : 1;

    const Job &job;
    char *memory;
    int m, n;
    FLAG_Dim number; /* which may be beyond the batch */

    FLAG_DEVICE Member(const Job &job, int slot)
        : job(job), memory(&shared_as<char>() + slot * job.plan.bytes), m(int(job.a.view.m)),
          n(int(job.a.view.n)), number(FLAG_Dim(blockIdx.x) * job.plan.members() + slot)
    {
    }

    FLAG_DEVICE SmallProgress<T> &progress() const
    {
        return *reinterpret_cast<SmallProgress<T> *>(memory);
    }
    FLAG_DEVICE Householder<T> *reflectors(int side) const
    {
        return reinterpret_cast<Householder<T> *>(memory + job.plan.buffers[1]) + side * n;
    }
    FLAG_DEVICE Givens<R> *rotations(int buffer, int sweep, int side) const
    {
        return reinterpret_cast<Givens<R> *>(memory + job.plan.buffers[buffer]) +
               (sweep * SIDES + side) * n;
    }
    /* A sweep has at most n - 1 rotations, and keeps its span behind them. */
    FLAG_DEVICE Span &span_of(int buffer, int sweep) const
    {
        return reinterpret_cast<Span &>(rotations(buffer, sweep, 0)[n - 1]);
    }
    FLAG_DEVICE R *d() const
    {
        return reinterpret_cast<R *>(memory + job.plan.diagonals);
    }
    FLAG_DEVICE R *e() const
    {
        return d() + n + 1;
    }
    FLAG_DEVICE Submatrix<T> vectors() const
    {
        return {reinterpret_cast<T *>(memory + job.plan.matrix), 1, job.plan.cs};
    }
    FLAG_DEVICE bool has_u() const
    {
        return job.u.view.data != nullptr;
    }
    FLAG_DEVICE bool has_v() const
    {
        return IS_SVD && job.v.view.data != nullptr;
    }

    /* A Hermitian matrix lies a column to the right, so that reflector j is in column j of Z. */
    FLAG_DEVICE void reduce(Workers group) const
    {
        const Submatrix<T> a = vectors().from(0, IS_SVD ? 0 : 1);
        if (group.rank == 0)
            progress() = {};
        group.sync();
        load_scaled<!IS_SVD>(group, job.a, flag_min(number, flag_member_count(job.values) - 1), a,
                             progress().scaling);
        if constexpr (IS_SVD)
            bidiagonalize(group, a, m, n, reflectors(0), reflectors(1), d(), e());
        else
            tridiagonalize(group, a, n, reflectors(0), d(), e());
    }

    FLAG_DEVICE void form(Workers group) const
    {
        if (has_v()) {
            for (int i = group.rank; i < n; i += group.size)
                for (int j = 1; j < i; j++)
                    vectors()(m + i, j) = vectors()(j - 1, i);
            group.sync();
        }
#pragma unroll 1
        for (int side = has_u() ? 0 : 1; side < (has_v() ? 2 : 1); side++)
            form_in_place(group, vectors().from(side * m, 0), side == 0 ? m : n, n,
                          IS_SVD ? side : 1, reflectors(side));
    }

    /* The norm of a scaled member is below 2^10. */
    FLAG_DEVICE void bisect(Workers group) const
    {
        constexpr double SHRINKING = 0x1p-8;
        const flag_sturm sturm = flag_sturm_of(job.values, IS_SVD);
        const int count = padded_sturm_rows(sturm.order);
        auto *const rows = reinterpret_cast<SturmRow<IS_SVD> *>(memory + job.plan.buffers[0]);
        for (int i = group.rank; i < count; i += group.size)
            rows[i] = SturmRow<IS_SVD>::of(
                sturm.order, i, [&](int k) { return SHRINKING * d()[k]; },
                [&](int k) { return SHRINKING * e()[k]; });
        if (group.rank == 0)
            progress().has_converged = true;
        group.sync();
        const int shift = group.lanes_for_each_of(n);
        for (int first = 0; first < n; first += group.size >> shift) {
            const int j = first + (group.rank >> shift);
            const double value = multisect(sturm, min(j, n - 1), 1 << shift,
                                           [&](SturmCount &below) { below.add(rows, count); });
            if (j < n && group.rank % (1 << shift) == 0)
                d()[j] = R(value / SHRINKING);
        }
        group.sync();
    }

    /* Returns the number of sweeps. An empty span follows the last of all. */
    FLAG_DEVICE int fill(Iteration<R> &iteration, int buffer) const
    {
        for (int k = 0; k < job.plan.sweeps; k++) {
            const Span span = span_of(buffer, k) = iteration.take_span();
            if (span.first == span.last) {
                progress().has_converged = iteration.has_converged();
                return k;
            }
            if constexpr (IS_SVD)
                iteration.sweep_bidiagonal(span, rotations(buffer, k, 0), rotations(buffer, k, 1));
            else
                iteration.sweep_tridiagonal(span, rotations(buffer, k, 0));
        }
        return job.plan.sweeps;
    }

    /* Returns whether this thread has rows, and the buffer was full. */
    FLAG_DEVICE bool rotate(Workers group, int buffer) const
    {
        int k = 0;
        for (int i = (has_u() ? 0 : m) + group.rank; i < (has_v() ? m + n : m); i += group.size)
            for (k = 0; k < job.plan.sweeps; k++) {
                const Span span = span_of(buffer, k);
                if (span.first == span.last)
                    break;
                rotate_row(span, rotations(buffer, k, i >= m), vectors().from(i, 0));
            }
        return k == job.plan.sweeps;
    }

    /* The order of the columns takes the place of e. What lies below U is the conjugate of V. */
    FLAG_DEVICE void finish(Workers group) const
    {
        const auto key = [&](int j) { return IS_SVD ? -fabs(d()[j]) : d()[j]; };
        const auto value = [&](int j) {
            return progress().scaling.undone(IS_SVD ? -key(j) : key(j));
        };
        int *const order = reinterpret_cast<int *>(e());
        for (int j = group.rank; j < n; j += group.size) {
            const R own = key(j);
            int place = 0;
            for (int k = 0; k < n; k++)
                place += k < j ? key(k) <= own : key(k) < own;
            order[place] = j;
        }
        group.sync();
        if (number >= flag_member_count(job.values))
            return;

        const bool is_finite = progress().scaling.is_finite() && isfinite(value(order[0])) &&
                               isfinite(value(order[n - 1]));
        const bool is_good = is_finite && progress().has_converged;
        const T spoiled = make<T>(NAN, NAN);
        for (int j = group.rank; j < n; j += group.size)
            element<R>(flag_member(job.values, number), j, 0) = is_good ? value(order[j]) : NAN;
        if (has_u())
            job.u.template for_each<T>(group, number, [&](int i, int j, T &to) {
                to = is_good ? vectors()(i, order[j]) : spoiled;
            });
        if (has_v())
            job.v.template for_each<T>(group, number, [&](int i, int j, T &to) {
                const T x = conj_if(true, vectors()(m + i, order[j]));
                to = !is_good ? spoiled : d()[order[j]] < 0 ? negated(x) : x;
            });
        if (group.rank == 0)
            job.report.member(number, flag_gpu_small_outcome(is_finite, progress().has_converged),
                              0);
    }
};

template <class T, bool IS_SVD>
__global__ void __launch_bounds__(THREADS, BLOCKS<T>) small_kernel(const __grid_constant__ Job job)
{
    const bool works = threadIdx.x < SMALL_WORKERS;
    const bool iterates = !works && lane() < job.plan.members();
    const Workers group = {1 << job.plan.group_shift,
                           int(threadIdx.x) & ((1 << job.plan.group_shift) - 1)};
    const Member<T, IS_SVD> member(job, iterates ? lane() : threadIdx.x >> job.plan.group_shift);
    if (works)
        member.reduce(group);
    if (job.bisects) {
        member.bisect(group);
    } else {
        __syncthreads();
        Iteration<Real<T>> iteration(member.d(), member.e(), iterates ? member.n : 0,
                                     ROUNDINGS<IS_SVD>);
        if (works)
            member.form(group);
        bool fills = iterates, rotates = works;
        for (int buffer = 0;; buffer ^= 1) {
            const int sweeps = fills ? member.fill(iteration, buffer) : 0;
            fills = sweeps == job.plan.sweeps;
            __syncthreads(); /* racecheck does not take the vote alone for the hand-over */
            if (!__syncthreads_or(sweeps > 0))
                break;
            rotates = rotates && member.rotate(group, buffer);
        }
    }
    if (works)
        member.finish(group);
}

bool may_bisect(const flag_device *device, const flag_op &op)
{
    return !wants_vectors(op) && flag_gpu_of(device)->has.fast_double;
}

template <bool IS_SVD>
FLAG_Error decompose(flag_device *device, const flag_op &op)
{
    if (op.alpha.stored.m <= MOST_JACOBI_ROWS)
        return flag_gpu_tiny_jacobi(device, &op);
    const SmallPlan plan = plan_for(device, op);
    const bool bisects = may_bisect(device, op) &&
                         (op.c.m > MOST_UNBISECTED_ORDER || 1 << plan.group_shift >= 2 * op.c.m);
    const Job job = {Stored(op.alpha.stored), Stored(op.a), Stored(op.b), op.c, plan, bisects,
                     report_of(device, op)};
    return with_type(job.a.view.type, [&](auto t) {
        return launch_shared(device, small_kernel<decltype(t), IS_SVD>,
                             pieces(flag_member_count(op.c), plan.members()),
                             bisects ? SMALL_WORKERS : THREADS, size_t(plan.members()) * plan.bytes,
                             job);
    });
}

} // namespace
} // namespace flag

using namespace flag;

FLAG_Error flag_gpu_small_hevd(flag_device *device, const flag_op *op)
{
    return decompose<false>(device, *op);
}

FLAG_Error flag_gpu_small_svd(flag_device *device, const flag_op *op)
{
    return decompose<true>(device, *op);
}

bool flag_gpu_decomposes_on_chip(const flag_device *device, const flag_op *op)
{
    const flag_view &a = op->alpha.stored;
    return (a.n <= MOST_ITERATED_ORDER || may_bisect(device, *op)) && a.m <= MOST_ROWS &&
           a.m * a.n * a.n <= MOST_WORK && (a.n <= 2 || a.m * a.n <= MOST_ELEMENTS) &&
           size_t(SmallPlan(*op, SMALL_WORKERS, 1).bytes) <= most_shared_bytes(device);
}
