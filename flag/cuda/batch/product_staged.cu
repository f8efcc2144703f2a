/* Products of small members. A block lays the three operands of several in shared memory. After one
   barrier each thread computes up to 4 x 4 elements of a result there, and after another the
   results go back. */
#include "staging.cuh"

namespace flag
{
namespace
{

constexpr int OWNED = 4;

/* A b that is the transpose of a takes no room. */
struct Buffers {
    bool shares_a;
    Pitches a, b, c;

    explicit Buffers(const flag_op &op)
        : shares_a(op.kind == OP_GEMM && flag_is_same(op.a, flag_transposed(op.b))),
          a(op.a.m, op.a.n), b(op.b.m, shares_a ? 0 : op.b.n), c(op.c.m, op.c.n)
    {
    }
};

/* A thread's rows are `down` apart, and its columns `across`. */
template <class T>
struct Plan {
    Buffers buffers;
    FLAG_Dim count;
    int members, m, n, depth, down, across;
    Divisor by_down, by_across, by_rows;
    flag_op_kind kind;
    bool conj_a, conj_b, hermitian, reads_c;
    Route a, b, c;
    Coefficient<T> alpha, beta;
};

/* The whole of a, from its lower triangle */
template <class T>
FLAG_DEVICE void mirror(const Plan<T> &plan, T *a, int count)
{
    const Pitches layout = plan.buffers.a;
    for (int line = threadIdx.x; line < plan.m * count; line += STAGING_THREADS) {
        const int k = plan.by_rows.into(line), i = line - k * plan.m;
        T *const row = a + k * layout.ms + i, *const column = a + k * layout.ms + i * layout.cs;
#pragma unroll 2
        for (int j = 0; j < i; j++)
            column[j] = conj_if(plan.hermitian, row[j * layout.cs]);
        if (plan.hermitian)
            column[i] = make<T>(real(column[i]));
    }
    __syncthreads();
}

/* The rows of a left factor, or the columns of a right one */
template <class T>
struct Lines {
    const T *data;
    int apart, along;
    bool conjugate;
};

/* Beyond the edge, a thread repeats the last row or column. */
template <class T>
FLAG_DEVICE void add_product(const Plan<T> &plan, Lines<T> x, Lines<T> y, int top, int left,
                             T (&sums)[OWNED][OWNED])
{
    const T *rows[OWNED], *columns[OWNED];
#pragma unroll
    for (int p = 0; p < OWNED; p++) {
        rows[p] = x.data + min(top + p * plan.down, plan.m - 1) * x.apart;
        columns[p] = y.data + min(left + p * plan.across, plan.n - 1) * y.apart;
    }
#pragma unroll 2
    for (int k = 0; k < plan.depth; k++) {
#pragma unroll
        for (int e = 0; e < OWNED * OWNED; e++) {
            const int p = e % OWNED, q = e / OWNED;
            sums[p][q] = plus_multiple(sums[p][q], conj_if(x.conjugate, rows[p][k * x.along]),
                                       conj_if(y.conjugate, columns[q][k * y.along]));
        }
    }
}

template <class T>
FLAG_DEVICE void multiply(const Plan<T> &plan, FLAG_Dim member, const T *a, const T *b, T *c,
                          int top, int left)
{
    Lines<T> x = {a, 1, plan.buffers.a.cs, plan.conj_a}, y = {b, plan.buffers.b.cs, 1, plan.conj_b};
    if (plan.buffers.shares_a)
        y = {a, x.apart, x.along, plan.conj_b};
    T sums[OWNED][OWNED] = {};
#pragma unroll 1
    for (int terms = plan.kind == OP_SYR2K ? 2 : 1; terms > 0; terms--) {
        add_product(plan, x, y, top, left, sums);
        const Lines<T> was = x;
        x = {y.data, y.apart, y.along, y.conjugate != plan.hermitian};
        y = {was.data, was.apart, was.along, was.conjugate != plan.hermitian};
    }

    const T alpha = plan.alpha.of(member), beta = plan.beta.of(member);
    const bool has_real_diagonal = is_complex<T> && plan.hermitian && plan.kind != OP_SYMM;
#pragma unroll
    for (int e = 0; e < OWNED * OWNED; e++) {
        const int p = e % OWNED, q = e / OWNED, i = top + p * plan.down, j = left + q * plan.across;
        if (i < plan.m && j < plan.n) {
            T &result = c[i + j * plan.buffers.c.cs];
            result = blend(alpha, sums[p][q], beta, result, has_real_diagonal && i == j);
        }
    }
}

template <class T>
__global__ void __launch_bounds__(STAGING_THREADS)
    staged_product_kernel(const __grid_constant__ Plan<T> plan)
{
    const Buffers &buffers = plan.buffers;
    T *const a = &shared_as<T>(), *const b = a + plan.members * buffers.a.ms;
    T *const c = b + plan.members * buffers.b.ms;
    const FLAG_Dim first = FLAG_Dim(blockIdx.x) * plan.members;
    const int count = flag_min(plan.members, plan.count - first);
    const Share share = {first, 0, count, plan.n};

    plan.a.copy_in({first, 0, count, plan.depth}, a);
    if (!buffers.shares_a)
        plan.b.copy_in(share, b);
    if (plan.reads_c)
        plan.c.copy_in(share, c);
    commit_copies();
    await_copies<0>();
    if (plan.kind == OP_SYMM)
        mirror(plan, a, count);

#pragma unroll 1
    for (int job = threadIdx.x; job < count * plan.across * plan.down; job += STAGING_THREADS) {
        const int line = plan.by_down.into(job), k = plan.by_across.into(line);
        multiply(plan, first + k, a + k * buffers.a.ms, b + k * buffers.b.ms, c + k * buffers.c.ms,
                 job - line * plan.down, line - k * plan.across);
    }
    __syncthreads();
    plan.c.copy_out(share, c);
}

template <class T>
FLAG_Error launch(flag_device *device, const flag_op &op)
{
    const Buffers buffers(op);
    const size_t bytes = flag_gpu_staged_product_bytes(&op);
    const int m = op.c.m, n = op.c.n, depth = op.a.n;
    const int down = pieces(m, OWNED), across = pieces(n, OWNED);
    const int members = members_per_block<T>(device, op.c.count, bytes, down * across);
    const Plan<T> plan = {
        buffers,
        op.c.count,
        members,
        m,
        n,
        depth,
        down,
        across,
        Divisor(down),
        Divisor(across),
        Divisor(m),
        op.kind,
        op.a.conj,
        op.b.conj,
        op.hermitian,
        !flag_scalar_is(op.beta, 0.0),
        Route(op.a, op.kind == OP_SYMM ? REGION_LOWER : REGION_ALL, depth, members, buffers.a),
        Route(op.b, REGION_ALL, n, members, buffers.b),
        Route(op.c, op.region, n, members, buffers.c),
        Coefficient<T>(op.alpha),
        Coefficient<T>(op.beta)};
    return launch_shared(device, staged_product_kernel<T>, pieces(op.c.count, members),
                         STAGING_THREADS, members * bytes, plan);
}

} // namespace
} // namespace flag

using namespace flag;

size_t flag_gpu_staged_product_bytes(const flag_op *op)
{
    constexpr FLAG_Dim LONGEST = 1 << 12;
    if (flag_max(flag_max(op->c.m, op->c.n), op->a.n) > LONGEST)
        return SIZE_MAX;
    const Buffers buffers(*op);
    return (buffers.a.ms + buffers.b.ms + buffers.c.ms) * flag_type_size(op->c.type);
}

FLAG_Error flag_gpu_staged_product(flag_device *device, const flag_op *op)
{
    return with_type(op->c.type, [&](auto t) { return launch<decltype(t)>(device, *op); });
}
