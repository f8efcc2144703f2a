/* OP_HEVD and OP_SVD. A thread group reduces a member in shared memory, and forms the unitary
   factors in its place: Z, or U on top of V. Then one thread runs the QR iteration, and the group
   applies the rotations of each sweep to its rows while that thread is at the next.

   The threads that iterate for a block's members are lanes of one warp, so they share the cost of
   the scalar work. A barrier of the whole block hands over the rotations, which have two buffers.
 */
#include "cuda/batch/report.cuh"
#include "cuda/batch/staging.cuh"
#include "kernels.h"
#include "small.h"
#include "small_iterate.cuh"
#include "small_reduce.cuh"

namespace flag
{
namespace
{

constexpr int THREADS = SMALL_WORKERS + WARP, FEWEST_WORKERS = SMALL_WORKERS / WARP;

/* Groups grow until a block needs no more than this, and until there are so many blocks. */
constexpr int GOOD_BLOCK_BYTES = 44 << 10, GOOD_BLOCKS_PER_MULTIPROCESSOR = 2;

constexpr int MOST_ELEMENTS = (1 << 15) - 1; /* for a Divisor */

template <class T>
struct alignas(16) Progress {
    Exponent<T> largest;
    bool has_converged;
    Span spans[2];
};

/* The places in a member's shared memory, in bytes. Rotations take the place of the reflectors. */
struct Places {
    int cs, rotations, diagonals, matrix, end;
};

Places places_of(const flag_op &op)
{
    const flag_view &a = op.alpha.stored;
    const int m = int(a.m), n = int(a.n), sides = op.kind == OP_SVD ? 2 : 1;
    const int size = int(flag_type_size(a.type)), part = int(flag_type_size(op.c.type));
    Places at;
    at.cs = (m + int(op.b.m)) | 1;
    at.rotations = sizeof(Progress<Z>);
    at.diagonals = at.rotations + 2 * sides * n * 2 * part;
    at.matrix = at.diagonals + int(pieces((2 * n + 1) * part, size)) * size;
    at.end = at.matrix + at.cs * (op.kind == OP_SVD ? n : n + 1) * size;
    return at;
}

struct Job {
    Stored a, u, v;
    flag_view values;
    Places at;
    int group_shift, member_bytes;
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
        : job(job), memory(&shared_as<char>() + slot * job.member_bytes), m(int(job.a.view.m)),
          n(int(job.a.view.n)),
          number(FLAG_Dim(blockIdx.x) * (SMALL_WORKERS >> job.group_shift) + slot)
    {
    }

    FLAG_DEVICE Progress<T> &progress() const
    {
        return *reinterpret_cast<Progress<T> *>(memory);
    }
    FLAG_DEVICE Householder<T> *reflectors(int side) const
    {
        return reinterpret_cast<Householder<T> *>(memory + job.at.rotations) + side * n;
    }
    FLAG_DEVICE Givens<R> *rotations(int buffer, int side) const
    {
        return reinterpret_cast<Givens<R> *>(memory + job.at.rotations) +
               (buffer * SIDES + side) * n;
    }
    FLAG_DEVICE R *d() const
    {
        return reinterpret_cast<R *>(memory + job.at.diagonals);
    }
    FLAG_DEVICE R *e() const
    {
        return d() + n + 1;
    }
    FLAG_DEVICE Submatrix<T> vectors() const
    {
        return {reinterpret_cast<T *>(memory + job.at.matrix), 1, job.at.cs};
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
        const Submatrix<T> a = vectors().from(0, IS_SVD ? 0 : 1), v = vectors().from(m, 0);
        if (group.rank == 0)
            progress() = {};
        group.sync();
        load_scaled<!IS_SVD>(group, job.a, flag_min(number, flag_member_count(job.values) - 1), a,
                             progress().largest);
        if constexpr (IS_SVD)
            bidiagonalize(group, a, m, n, reflectors(0), reflectors(1), d(), e());
        else
            tridiagonalize(group, a, n, reflectors(0), d(), e());
        if (has_v()) {
            for (int i = group.rank; i < n; i += group.size)
                for (int j = 1; j < i; j++)
                    v(i, j) = a(j - 1, i);
            group.sync();
        }
#pragma unroll 1
        for (int side = has_u() ? 0 : 1; side < (has_v() ? 2 : 1); side++)
            form_in_place(group, vectors().from(side * m, 0), side == 0 ? m : n, n,
                          IS_SVD ? side : 1, reflectors(side));
    }

    /* For the lanes of the last warp, of which only some have a member. */
    FLAG_DEVICE void iterate(bool exists) const
    {
        Iteration<R> iteration(d(), e(), exists ? n : 0, IS_SVD ? 2 : R(0.5));
        for (int buffer = 0;; buffer ^= 1) {
            const Span span = iteration.take_span();
            const bool sweeps = span.first < span.last;
            if (sweeps && IS_SVD)
                iteration.sweep_bidiagonal(span, rotations(buffer, 0), rotations(buffer, 1));
            else if (sweeps)
                iteration.sweep_tridiagonal(span, rotations(buffer, 0));
            if (exists) {
                progress().spans[buffer] = span;
                progress().has_converged = iteration.has_converged();
            }
            if (!meet_block(sweeps))
                return;
        }
    }

    FLAG_DEVICE void rotate(Workers group) const
    {
        constexpr int AT_ONCE = 4;
        const int top = has_u() ? 0 : m, bottom = has_v() ? m + n : m;
        for (int buffer = 0; meet_block(false); buffer ^= 1) {
            const Span span = progress().spans[buffer];
            for (int i = top + group.rank; i < bottom; i += group.size) {
                const Givens<R> *const all = rotations(buffer, i >= m);
                const Submatrix<T> row = vectors().from(i, 0);
                T x = row(0, span.first);
#pragma unroll 1
                for (int j = span.first; j < span.last; j += AT_ONCE) {
                    Givens<R> q[AT_ONCE];
                    T y[AT_ONCE];
#pragma unroll
                    for (int k = 0; k < AT_ONCE; k++)
                        if (j + k < span.last) {
                            q[k] = all[j + k];
                            y[k] = row(0, j + k + 1);
                        }
#pragma unroll
                    for (int k = 0; k < AT_ONCE; k++)
                        if (j + k < span.last) {
                            row(0, j + k) = x * q[k].c + y[k] * q[k].s;
                            x = y[k] * q[k].c - x * q[k].s;
                        }
                }
                row(0, span.last) = x;
            }
        }
    }

    /* The order of the columns takes the place of e. What lies below U is the conjugate of V. */
    FLAG_DEVICE void finish(Workers group) const
    {
        const auto key = [&](int j) { return IS_SVD ? -fabs(d()[j]) : d()[j]; };
        const auto value = [&](int j) {
            return (IS_SVD ? -key(j) : key(j)) / progress().largest.scale();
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

        const bool is_finite = progress().largest.is_finite() && isfinite(value(order[0])) &&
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
__global__ void __launch_bounds__(THREADS) small_kernel(const __grid_constant__ Job job)
{
    if (threadIdx.x >= SMALL_WORKERS) {
        const bool exists = lane() < SMALL_WORKERS >> job.group_shift;
        meet_block(false);
        Member<T, IS_SVD>(job, exists ? lane() : 0).iterate(exists);
    } else {
        const int size = 1 << job.group_shift;
        const Workers group = {size, int(threadIdx.x) & (size - 1)};
        const Member<T, IS_SVD> member(job, threadIdx.x >> job.group_shift);
        member.reduce(group);
        meet_block(false);
        member.rotate(group);
        member.finish(group);
    }
}

/* The groups of a warp, and the lanes that iterate, start in different banks. */
int member_bytes(const flag_op &op, int workers)
{
    constexpr int BANK_BYTES = 128, ALIGNMENT = alignof(Progress<Z>);
    const int skew = workers * int(flag_type_size(op.alpha.stored.type)) % BANK_BYTES;
    return int(pieces(places_of(op).end, BANK_BYTES)) * BANK_BYTES + max(skew, ALIGNMENT);
}

int workers_per_member(const flag_device *device, const flag_op &op)
{
    const FLAG_Dim blocks =
        GOOD_BLOCKS_PER_MULTIPROCESSOR * flag_gpu_of(device)->has.multiprocessors;
    int workers = FEWEST_WORKERS;
    while (workers < SMALL_WORKERS &&
           (SMALL_WORKERS / workers * member_bytes(op, workers) > GOOD_BLOCK_BYTES ||
            flag_member_count(op.c) * workers < blocks * SMALL_WORKERS))
        workers *= 2;
    return workers;
}

template <bool IS_SVD>
FLAG_Error decompose(flag_device *device, const flag_op &op)
{
    if (op.alpha.stored.m <= MOST_JACOBI_ROWS)
        return flag_gpu_tiny_jacobi(device, &op);
    const int workers = workers_per_member(device, op), members = SMALL_WORKERS / workers;
    const Job job = {Stored(op.alpha.stored),
                     Stored(op.a),
                     Stored(op.b),
                     op.c,
                     places_of(op),
                     __builtin_ctz(workers),
                     member_bytes(op, workers),
                     report_of(device, op)};
    return with_type(job.a.view.type, [&](auto t) {
        return launch_shared(device, small_kernel<decltype(t), IS_SVD>,
                             pieces(flag_member_count(op.c), members), THREADS,
                             size_t(members) * job.member_bytes, job);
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
    return a.n <= MOST_ITERATED_ORDER && a.m <= MOST_ELEMENTS / a.n &&
           size_t(member_bytes(*op, SMALL_WORKERS)) <= most_shared_bytes(device);
}
