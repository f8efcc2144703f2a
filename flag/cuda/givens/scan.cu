/* OP_GIVENS_COLUMNS, in a launch for each column, for a matrix or a few members.

   Merging two rows by a rotation into the one that keeps their elements of column l is associative.
   So a scan gives what row l of S has become when it meets each row of P, and with that each
   rotation. A block does so for one later column, a row to a thread, in shared memory, with a
   barrier on each side of a level's writes. Column l stays as it is while others read it. In the
   last launch each column takes its own rotations, and stores them. */
#include "rotation.cuh"

namespace flag
{
namespace
{

constexpr int THREADS = 512;

/* Below that of any number. */
constexpr int EXPONENT_OF_ZERO = -4096;

template <class W>
FLAG_DEVICE W times_power(W x, int exponent)
{
    return make<W>(ldexp(real(x), exponent), ldexp(imag(x), exponent));
}

/* Two elements of a row. That of column l has an exponent of its own, since the scan would not be
   associative if it were rounded to a subnormal number. */
template <class W>
struct Row {
    W head, tail;
    int exponent;
};

template <class W>
FLAG_DEVICE Row<W> row_of(W head, W tail)
{
    int exponent;
    frexp(fmax(fabs(real(head)), fabs(imag(head))), &exponent);
    return {times_power(head, -exponent), tail, is_zero(head) ? EXPONENT_OF_ZERO : exponent};
}

/* Rotates b into a. */
template <class W>
FLAG_DEVICE Rotation<W> merge(Row<W> &a, Row<W> b)
{
    const int exponent = max(a.exponent, b.exponent);
    const W x = times_power(a.head, a.exponent - exponent);
    const W y = times_power(b.head, b.exponent - exponent);
    const Rotation<W> g = rotation_of(x, y);
    a = {make<W>(real(g.first(x, y))), g.first(a.tail, b.tail), exponent};
    return g;
}

/* rows[t] := rows 0 to t, merged. */
template <class W>
FLAG_DEVICE void scan(Row<W> *rows, int count)
{
    const int t = threadIdx.x;
    for (int distance = 1; distance < count; distance *= 2) {
        const bool merges = t >= distance && t < count;
        Row<W> merged = rows[merges ? t - distance : t];
        if (merges)
            merge(merged, rows[t]);
        __syncthreads();
        rows[t] = merged;
        __syncthreads();
    }
}

/* For the columns from `first` on, by the rotations of the one before, or each by its own. */
template <class T>
__global__ void __launch_bounds__(THREADS)
    columns_kernel(const flag_view members, const flag_view tables, FLAG_Dim first)
{
    using W = Wide<T>;
    const flag_view c = flag_member(members, blockIdx.y), table = flag_member(tables, blockIdx.y);
    __shared__ Row<W> rows[THREADS + 1];
    const FLAG_Dim n = table.m, j = first + blockIdx.x, l = first > 0 ? first - 1 : j;
    const int t = threadIdx.x;

    if (t == 0)
        rows[0] = row_of(load<T>(c, n + l, l), load<T>(c, n + l, j));
    for (FLAG_Dim end = n; end > 0; end -= THREADS) {
        const FLAG_Dim i = end - 1 - t;
        const int count = flag_min(end, THREADS);
        const Row<W> own = i >= 0 ? row_of(load<T>(c, i, l), load<T>(c, i, j)) : Row<W>{};
        rows[t + 1] = own;
        __syncthreads();
        scan(rows, count);

        Row<W> merged = rows[t];
        __syncthreads();
        if (i < 0)
            break;
        const W tail = merged.tail;
        const Rotation<W> g = merge(merged, own);
        store<T>(c, i, j, j == l ? W{} : g.second(tail, own.tail));
        if (j == l)
            store_rotation<T>(table, i, l, g.from_below());
        if (i == 0)
            store<T>(c, n + l, j, j == l ? make<W>(real(merged.tail)) : merged.tail);
        if (t == THREADS - 1)
            rows[0] = merged;
    }
}

} // namespace
} // namespace flag

FLAG_Error flag_gpu_givens_columns(flag_device *device, const flag_op *op)
{
    using namespace flag;
    if (rotates_by_lanes(device, *op, op->a.m))
        return rotate_by_lanes(device, *op);
    const FLAG_Dim k = op->c.n, count = flag_member_count(op->c);
    return with_type(op->c.type, [&](auto t) {
        FLAG_Error error = FLAG_SUCCESS;
        for (FLAG_Dim step = 1; step <= k && error == FLAG_SUCCESS; step++)
            error = launch_kernel(device, columns_kernel<decltype(t)>, dim3(k - step % k, count),
                                  THREADS, op->c, op->a, step % k);
        return error;
    });
}
