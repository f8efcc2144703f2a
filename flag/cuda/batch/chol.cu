/* The Cholesky factors of members, as LAPACK's potrf. A thread group has one triangle in shared
   memory, and goes through it by panels, left-looking, with a row of the panel in each thread.

   The rows are brought up to date, and those of the diagonal block laid aside in shared
   memory. After a barrier every thread factors that block for itself, which needs no exchange, and
   solves for its row on the way. A second barrier ends the panel. */
#include "group.cuh"

namespace flag
{
namespace
{

/* The panels one after the other, each by columns from its diagonal block down. A pitch is an odd
   number of vectors. The diagonal block that is being factored comes first. */
template <class T>
struct Triangle {
    static constexpr int B = NB<T>;

    Strip<T> *diagonal;
    int n;

    __host__ __device__ static int pitch(int n, int k)
    {
        return rounded_up(n, B) - k + VECTOR<T>;
    }
    /* The elements before the panel at k. */
    __host__ __device__ static int before(int n, int k)
    {
        return B * B + k * (pitch(n, 0) - (k - B) / 2);
    }
    static int bytes(int n)
    {
        return before(n, rounded_up(n, B)) * int(sizeof(T));
    }

    FLAG_DEVICE Triangle(T *memory, const flag_view &c)
        : diagonal(&Strip<T>::at(*memory)), n(int(c.n))
    {
    }
    FLAG_DEVICE T &operator()(int i, int j) const
    {
        const int k = j & -B;
        return reinterpret_cast<T *>(diagonal)[before(n, k) + (j - k) * pitch(n, k) + i - k];
    }

    /* A thread takes a row of each panel, or if c lies by rows, a part of a column. */
    template <class F>
    FLAG_DEVICE void walk(const Group<> &group, T *first, const flag_view &c, F visit) const
    {
        const bool by_rows = runs_along_rows(c);
        const int row = by_rows ? group.rank / B : group.rank,
                  column = by_rows ? group.rank % B : 0;
        const int down = by_rows ? group.size / B : 0, right = !by_rows;
        const FLAG_Dim stride = down * c.rs + right * c.cs;
#pragma unroll 1
        for (int k = 0; k + row < n; k += B) {
            T *element = first + (k + row) * c.rs + (k + column) * c.cs;
            T *place = &(*this)(k + row, k + column);
#pragma unroll
            for (int s = 0; s < B; s++, element += stride, place += down + right * pitch(n, k))
                if (k + row + s * down < n && row + s * down >= column + s * right)
                    visit(place, element);
        }
    }
};

template <class T>
FLAG_DEVICE Strip<T> row_of_panel(const Triangle<T> &c, int i, int k)
{
    Strip<T> row;
#pragma unroll
    for (int q = 0; q < NB<T>; q++)
        row[q] = (&c(i, k))[q * c.pitch(c.n, k)];
    return row;
}

/* Row i of the panel at k, less what the earlier panels take from it. */
template <class T>
FLAG_DEVICE Strip<T> updated_row(const Triangle<T> &c, int i, int k)
{
    Strip<T> row = row_of_panel(c, i, k);
    T *column = &c(0, 0);
#pragma unroll 1
    for (int earlier = 0; earlier < k; earlier += NB<T>, column -= NB<T>) {
#pragma unroll
        for (int e = 0; e < NB<T>; e++, column += c.pitch(c.n, earlier)) {
            const Strip<T> above = Strip<T>::at(column[k]);
#pragma unroll
            for (int q = 0; q < NB<T>; q++)
                row[q] = less_product(row[q], column[i], above[q]);
        }
    }
    return row;
}

/* The same for the whole panel, in place, on the tensor cores. A warp takes 16 rows at a time. The
   rows and the depth are renumbered, so that a lane's rows are neighbours. */
FLAG_DEVICE void update_panel(const Group<WARP> &group, const Triangle<double> &c, int k)
{
    const int own = lane() % 4 * 2, last_pair = (c.n - 1) & ~1;
#pragma unroll 1
    for (int top = k + uniform(group.rank / WARP) * MMA_M; top < c.n;
         top += group.warps() * MMA_M) {
        const int i = top + lane() / 4 * 2, row = min(i, last_pair);
        double sums[4] = {};
        double *panel = &c(0, 0);
#pragma unroll 2
        for (int earlier = 0; earlier < k; earlier += MMA_K) {
            const int pitch = c.pitch(c.n, earlier);
            double *const left = panel + own * pitch, *const right = left + pitch;
            const Pair x = Pair::at(left[row]), y = Pair::at(right[row]);
            mma<IS_HOPPER>(sums, {x[0], x[1], y[0], y[1]},
                           {left[k + lane() / 4], right[k + lane() / 4]});
            panel += MMA_K * (pitch - 1);
        }
#pragma unroll
        for (int e = 0; e < 2; e++) {
            if (i >= c.n)
                break;
            Pair &place = Pair::at(c(i, k + own + e));
            const Pair old = place, x = {old[0] - sums[e], old[1] - sums[e + 2]};
            place = x;
            if (i < k + NB<double>)
                c.diagonal[i - k][own + e] = x[0], c.diagonal[i - k + 1][own + e] = x[1];
        }
    }
}

/* A step of the tensor cores takes the real form of 4 x 4 complex numbers. */
FLAG_DEVICE void update_panel(const Group<WARP> &group, const Triangle<Z> &c, int k)
{
    const int own = lane() % 4, last = c.n - 1;
    const bool is_imaginary = lane() / 4 % 2;
#pragma unroll 1
    for (int top = k + uniform(group.rank / WARP) * MMA_M; top < c.n;
         top += group.warps() * MMA_M) {
        const int i = top + lane() / 8 + is_imaginary * 4;
        double sums[4] = {};
        const Z *panel = &c(0, 0);
#pragma unroll 2
        for (int earlier = 0; earlier < k; earlier += NB<Z>) {
            const int pitch = c.pitch(c.n, earlier);
            const Z *const column = panel + own * pitch;
            const Z x = column[min(i, last)], y = column[min(i + 8, last)],
                    u = column[k + lane() / 8];
            mma<IS_HOPPER>(sums, {x.re, y.re, x.im, y.im},
                           {is_imaginary ? negated(u.im) : u.re, is_imaginary ? u.re : u.im});
            panel += NB<Z> * (pitch - 1);
        }
#pragma unroll
        for (int e = 0; e < 2; e++) {
            const int row = i + 8 * e;
            if (row > last)
                break;
            const Z x = c(row, k + own) = c(row, k + own) - Z{sums[2 * e], sums[2 * e + 1]};
            if (row < k + NB<Z>)
                c.diagonal[row - k][own] = x;
        }
    }
}

/* Solves for the row at `place` in the panel. If that is in the diagonal block, it keeps its pivot,
   whose root is taken at the end. Returns a bit for each pivot that has none. */
template <class T>
FLAG_DEVICE unsigned finish_row(Strip<T> &row, int place, const Strip<T> *diagonal, int steps)
{
    Strip<T> d[NB<T>]; /* by rows */
#pragma unroll
    for (int r = 0; r < NB<T>; r++)
        d[r] = diagonal[r];
    unsigned failed = 0;
#pragma unroll
    for (int q = 0; q < NB<T>; q++) {
        if (q == NB<T> / 2 && q >= steps)
            break;
        const Real<T> pivot = real(d[q][q]), scale = reciprocal_root(pivot);
        failed |= pivot > 0 || q >= steps ? 0 : 1U << q;
        row[q] = place == q ? make<T>(pivot) : row[q] * scale;
#pragma unroll
        for (int r = q + 1; r < NB<T>; r++) {
            d[r][q] = d[r][q] * scale;
            row[r] = less_product(row[r], row[q], d[r][q]);
#pragma unroll
            for (int s = q + 1; s <= r; s++)
                d[r][s] = less_product(d[r][s], d[r][q], d[s][q]);
        }
    }
    return failed;
}

template <class T, int LANES>
__global__ void __launch_bounds__(MOST_GROUP_THREADS)
    chol_kernel(const __grid_constant__ flag_op op, const Groups groups, const Report report)
{
    const Group<LANES> group(groups);
    const Triangle<T> c(group.template memory<T>(), op.c);
    load_members<T, Triangle<T>>(groups, op.c);

    int bad = 0; /* from 1 */
#pragma unroll 1
    for (int k = 0; k < c.n; k += NB<T>) {
        const int i = k + group.rank;
        Strip<T> row = {};
        if constexpr (takes_tensor_cores<T, LANES>) {
            update_panel(group, c, k);
        } else {
            if (i < c.n)
                row = updated_row(c, i, k);
            if (group.rank < NB<T>)
                c.diagonal[group.rank] = row;
        }
        group.sync();
        if (i < c.n) {
            if (takes_tensor_cores<T, LANES>)
                row = row_of_panel(c, i, k);
            const unsigned failed = finish_row(row, group.rank, c.diagonal, c.n - k);
            bad = bad == 0 && failed != 0 ? k + __ffs(failed) : bad;
#pragma unroll
            for (int q = 0; q < NB<T>; q++)
                (&c(i, k))[q * c.pitch(c.n, k)] = row[q];
        }
        group.sync();
    }
    if (group.rank < c.n && real(c(group.rank, group.rank)) > 0)
        c(group.rank, group.rank) = make<T>(sqrt(real(c(group.rank, group.rank))));
    store_members<T, Triangle<T>>(groups, op.c);
    if (group.rank == 0 && group.member < op.c.count)
        report.member(group.member, bad != 0 ? FLAG_ERROR_NOT_POSITIVE_DEFINITE : FLAG_SUCCESS,
                      op.first_column + bad);
}

} // namespace
} // namespace flag

using namespace flag;

FLAG_Dim flag_gpu_widest_batch_chol(flag_view c, size_t shared_bytes)
{
    return with_type(c.type, [&](auto t) {
        using T = decltype(t);
        int n = NB<T>;
        while (size_t(Triangle<T>::bytes(n + NB<T>)) <= shared_bytes)
            n += NB<T>;
        return n;
    });
}

FLAG_Error flag_gpu_batch_chol(flag_device *device, const flag_op *op)
{
    return with_type(op->c.type, [&](auto t) {
        using T = decltype(t);
        const int n = int(op->c.n);
        const Groups groups =
            Groups::of<T>(device, op->c.count, rounded_up(n, NB<T>), Triangle<T>::bytes(n));
        constexpr int WHOLE = takes_tensor_cores<T, WARP> ? WARP : 0;
        return groups.launch(device,
                             groups.size >= WARP ? chol_kernel<T, WHOLE> : chol_kernel<T, 0>, *op);
    });
}
