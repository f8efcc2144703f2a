/* The plane rotations for many members, in the precision of their elements. A thread takes a column
   of a member down or up its rows, and holds that column of a few other rows in registers.

   Where rotations are made, a member has a group of up to 32 lanes, which takes its columns a strip
   at a time. On the diagonal the lanes shuffle their pivots. The table passes from strip to strip,
   or from lane to lane, through global memory, with a barrier of the warp in between. */
#include "rotation.cuh"

namespace flag
{
namespace
{

constexpr int THREADS = 128;

/* The other rows of one pass, and the rows of c whose loads go out together. */
constexpr int HELD = 4, AHEAD = 4;

/* The lanes for so many columns. */
int group_for(FLAG_Dim columns)
{
    int lanes = 1;
    while (lanes < flag_min(columns, WARP))
        lanes *= 2;
    return lanes;
}

FLAG_DEVICE FLAG_Dim thread_number()
{
    return FLAG_Dim(blockIdx.x) * THREADS + threadIdx.x;
}

/* Column j of some other rows, from row `first` on. */
template <class T>
struct Others {
    T w[HELD];
    int first, count;

    FLAG_DEVICE Others(const flag_view &rows, int first, FLAG_Dim j)
        : first(first), count(flag_min(HELD, rows.m - first))
    {
#pragma unroll
        for (int h = 0; h < HELD; h++)
            w[h] = h < count ? conj_if(rows.conj, element<T>(rows, first + h, j)) : T{};
    }

    FLAG_DEVICE void store_to(const flag_view &rows, FLAG_Dim j) const
    {
#pragma unroll
        for (int h = 0; h < HELD; h++)
            if (h < count)
                element<T>(rows, first + h, j) = w[h];
    }

    /* Rotates them with the first m rows of that column of c. */
    FLAG_DEVICE void sweep(const flag_view &table, const flag_view &c, int m, FLAG_Dim j,
                           bool upward)
    {
        for (int done = 0; done < m; done += AHEAD) {
            const auto row = [&](int q) {
                const int step = min(done + q, m - 1);
                return upward ? m - 1 - step : step;
            };
            T x[AHEAD];
#pragma unroll
            for (int q = 0; q < AHEAD; q++)
                x[q] = element<T>(c, row(q), j);
#pragma unroll
            for (int h = 0; h < HELD && h < count; h++) {
                Rotation<T> g[AHEAD];
#pragma unroll
                for (int q = 0; q < AHEAD; q++)
                    g[q] = load_rotation<T>(table, row(q), first + h);
#pragma unroll
                for (int q = 0; q < AHEAD; q++)
                    if (done + q < m)
                        split(g[q]).apply(x[q], w[h]);
            }
#pragma unroll
            for (int q = 0; q < AHEAD; q++)
                if (done + q < m)
                    element<T>(c, row(q), j) = x[q];
        }
    }
};

template <class T>
__global__ void __launch_bounds__(THREADS) apply_kernel(const flag_op batch)
{
    const FLAG_Dim member = thread_number() / batch.c.n, j = thread_number() % batch.c.n;
    if (member >= batch.c.count)
        return;
    const flag_op op = flag_member_op(&batch, member);
    const int m = op.region == REGION_UPPER ? flag_min(op.c.m, j + 1) : op.c.m;
    for (int l = 0; l < op.a.m; l += HELD) {
        Others<T> others(op.a, l, j);
        others.sweep(op.b, op.c, m, j, op.reversed);
        others.store_to(op.a, j);
    }
}

/* The strip's triangle takes in some other rows. Lanes without a column read the last one. */
template <class T>
FLAG_DEVICE void take_in(const flag_op &op, int left, int lanes, bool has_column, Others<T> &others,
                         Pivot<T> &pivot)
{
    const int j = min(left + lane() % lanes, int(op.c.n) - 1), end = flag_min(left + lanes, op.c.n);
    const auto above = [&](int i) { return i < j && has_column ? element<T>(op.c, i, j) : T{}; };
    T ahead = above(left);
    for (int i = left; i < end; i++) {
        const int owner = lane() / lanes * lanes + i - left;
        T x = ahead;
        ahead = above(i + 1);
#pragma unroll
        for (int h = 0; h < HELD && h < others.count; h++) {
            const T cleared = from_lane(others.w[h], owner);
            const Rotation<T> g = rotation_of(from_lane(pivot.value, owner), cleared);
            split(g).apply(x, others.w[h]);
            if (i == j && has_column) {
                store_rotation<T>(op.a, i, others.first + h, g);
                pivot.take_in(g, cleared);
            }
        }
        if (i < j && has_column)
            element<T>(op.c, i, j) = x;
    }
}

template <class T>
__global__ void __launch_bounds__(THREADS) rows_kernel(const flag_op batch, int lanes)
{
    const FLAG_Dim member = thread_number() / lanes;
    const flag_op op = flag_member_op(&batch, flag_min(member, batch.c.count - 1));
    for (int left = 0; left < op.c.n; left += lanes) {
        const int j = left + lane() % lanes;
        const bool has_column = j < op.c.n && member < batch.c.count;
        Pivot<T> pivot(has_column ? element<T>(op.c, j, j) : T{});
        for (int l = 0; l < op.b.m; l += HELD) {
            Others<T> others(op.b, l, flag_min(j, op.c.n - 1));
            if (has_column)
                others.sweep(op.a, op.c, left, j, false);
            __syncwarp();
            take_in(op, left, lanes, has_column, others, pivot);
        }
        if (has_column)
            element<T>(op.c, j, j) = pivot.value;
        __syncwarp();
    }
}

/* One lane folds column l into its pivot. */
template <class T>
FLAG_DEVICE void fold_column(const flag_view &c, const flag_view &table, int l)
{
    const int n = table.m;
    Pivot<T> pivot(element<T>(c, n + l, l));
    T ahead = element<T>(c, n - 1, l);
    for (int i = n - 1; i >= 0; i--) {
        const T x = ahead;
        ahead = element<T>(c, max(i - 1, 0), l);
        const Rotation<T> g = rotation_of(pivot.value, x);
        pivot.take_in(g, x);
        store_rotation<T>(table, i, l, g.from_below());
        element<T>(c, i, l) = T{};
    }
    element<T>(c, n + l, l) = pivot.value;
}

template <class T>
__global__ void __launch_bounds__(THREADS) columns_kernel(const flag_op batch, int lanes)
{
    const FLAG_Dim member = thread_number() / lanes;
    const bool exists = member < batch.c.count;
    const flag_op op = flag_member_op(&batch, exists ? member : 0);
    const int n = op.a.m, k = op.c.n;
    for (int l = 0; l < k; l++) {
        if (exists && lane() % lanes == 0)
            fold_column<T>(op.c, op.a, l);
        __syncwarp();
        for (int j = l + 1 + lane() % lanes; j < k && exists; j += lanes) {
            const flag_view s = flag_block(op.c, n, 0, l + 1, k);
            Others<T> row(s, l, j);
            row.sweep(op.a, op.c, n, j, true);
            row.store_to(s, j);
        }
        __syncwarp();
    }
}

} // namespace

/* Otherwise the members are so few that a warp for each would leave the GPU idle. */
bool rotates_by_lanes(const flag_device *device, const flag_op &op, FLAG_Dim n)
{
    const bool stays_single =
        device->advice.has_slow_double && flag_type_real(op.c.type) == FLAG_FLOAT;
    return flag_is_batch(op.c) && (n <= WARP || op.c.count >= n || stays_single);
}

FLAG_Error rotate_by_lanes(flag_device *device, const flag_op &op)
{
    return with_type(op.c.type, [&](auto t) {
        using T = decltype(t);
        if (op.kind == OP_GIVENS_APPLY)
            return launch_kernel(device, apply_kernel<T>, pieces(op.c.count * op.c.n, THREADS),
                                 THREADS, op);
        const bool is_rows = op.kind == OP_GIVENS_ROWS;
        const int lanes = group_for(is_rows ? op.c.n : op.c.n - 1);
        return launch_kernel(device, is_rows ? rows_kernel<T> : columns_kernel<T>,
                             pieces(op.c.count * lanes, THREADS), THREADS, op, lanes);
    });
}

} // namespace flag
