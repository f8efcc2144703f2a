/* Products of small members. A block lays the three operands of several in shared memory. After one
   barrier each thread computes up to 4 x 4 elements of a result there, and after another the
   results go back. */
#include "staging.cuh"

namespace flag
{
namespace
{

constexpr int OWNED = 4;

struct Shelves {
    Shelf a, b, c;

    __host__ __device__ explicit Shelves(const flag_op &op)
        : a(op.a.m, op.a.n), b(op.b.m, op.b.n), c(op.c.m, op.c.n)
    {
    }
};

/* The whole of a, from its lower triangle */
template <class T>
FLAG_DEVICE void mirror(T *a, Shelf shelf, int n, int count, bool hermitian)
{
    for (int line = threadIdx.x; line < n * count; line += STAGING_THREADS) {
        const int k = small_quotient(line, n), i = line - k * n;
        T *const row = a + k * shelf.ms + i, *const column = a + k * shelf.ms + i * shelf.cs;
        for (int j = 0; j < i; j++)
            column[j] = conj_if(hermitian, row[j * shelf.cs]);
        if (hermitian)
            column[i] = make<T>(real(column[i]));
    }
    __syncthreads();
}

/* A thread's rows are `down` apart, and its columns `across`. Beyond the edge it repeats the last.
 */
template <class T>
FLAG_DEVICE void multiply(const flag_op &op, FLAG_Dim member, const Shelves &shelves, const T *a,
                          const T *b, T *c, int top, int left, int down, int across)
{
    const int m = op.c.m, n = op.c.n, depth = op.a.n;
    const T *rows[OWNED], *columns[OWNED];
#pragma unroll
    for (int p = 0; p < OWNED; p++) {
        rows[p] = a + min(top + p * down, m - 1);
        columns[p] = b + min(left + p * across, n - 1) * shelves.b.cs;
    }
    T sums[OWNED][OWNED] = {};
#pragma unroll 2
    for (int k = 0; k < depth; k++) {
#pragma unroll
        for (int e = 0; e < OWNED * OWNED; e++) {
            const int p = e % OWNED, q = e / OWNED;
            sums[p][q] = plus_multiple(sums[p][q], conj_if(op.a.conj, rows[p][k * shelves.a.cs]),
                                       conj_if(op.b.conj, columns[q][k]));
        }
    }

    const T alpha = value_for<T>(op.alpha, member), beta = value_for<T>(op.beta, member);
    const bool has_real_diagonal = is_complex<T> && op.hermitian && op.kind != OP_SYMM;
#pragma unroll
    for (int e = 0; e < OWNED * OWNED; e++) {
        const int p = e % OWNED, q = e / OWNED, i = top + p * down, j = left + q * across;
        if (i < m && j < n) {
            T &result = c[i + j * shelves.c.cs];
            result = blend(alpha, sums[p][q], beta, result, has_real_diagonal && i == j);
        }
    }
}

template <class T>
__global__ void __launch_bounds__(STAGING_THREADS)
    shelved_product_kernel(const __grid_constant__ flag_op op, int members)
{
    const Shelves shelves(op);
    T *const a = &shared_as<T>(), *const b = a + members * shelves.a.ms;
    T *const c = b + members * shelves.b.ms;
    const FLAG_Dim first = FLAG_Dim(blockIdx.x) * members;
    const int count = flag_min(members, op.c.count - first);
    const Share share = {first, 0, count, int(op.c.n)};

    shelve(op.a, {first, 0, count, int(op.a.n)}, op.kind == OP_SYMM ? REGION_LOWER : REGION_ALL, a,
           shelves.a);
    shelve(op.b, share, REGION_ALL, b, shelves.b);
    if (!flag_scalar_is(op.beta, 0.0))
        shelve(op.c, share, op.region, c, shelves.c);
    commit_copies();
    await_copies<0>();
    if (op.kind == OP_SYMM)
        mirror(a, shelves.a, op.a.m, count, op.hermitian);

    const int down = (int(op.c.m) + OWNED - 1) / OWNED, across = (share.n + OWNED - 1) / OWNED;
    for (int job = threadIdx.x; job < count * across * down; job += STAGING_THREADS) {
        const int line = small_quotient(job, down), k = small_quotient(line, across);
        multiply(op, first + k, shelves, a + k * shelves.a.ms, b + k * shelves.b.ms,
                 c + k * shelves.c.ms, job - line * down, line - k * across, down, across);
    }
    __syncthreads();
    unshelve(op.c, share, op.region, c, shelves.c);
}

} // namespace
} // namespace flag

using namespace flag;

size_t flag_gpu_shelved_product_bytes(const flag_op *op)
{
    constexpr FLAG_Dim LONGEST = 1 << 14;
    if (flag_max(flag_max(op->c.m, op->c.n), op->a.n) > LONGEST)
        return SIZE_MAX;
    const Shelves shelves(*op);
    return (shelves.a.ms + shelves.b.ms + shelves.c.ms) * flag_type_size(op->c.type);
}

FLAG_Error flag_gpu_shelved_product(flag_device *device, const flag_op *op)
{
    const size_t bytes = flag_gpu_shelved_product_bytes(op);
    const int members = members_per_block(device, op->c.count, bytes,
                                          pieces(op->c.m, OWNED) * pieces(op->c.n, OWNED));
    return with_type(op->c.type, [&](auto t) {
        return launch_shared(device, shelved_product_kernel<decltype(t)>,
                             pieces(op->c.count, members), STAGING_THREADS, members * bytes, *op,
                             members);
    });
}
