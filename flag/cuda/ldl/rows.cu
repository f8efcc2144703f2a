/* L D L' of members with up to a warp of rows, right-looking. A lane has a whole row of the Schur
   complement in its registers. No row moves: each notes its position, and goes there at the end.

   For each pivot the lanes put their rows into shared memory, where any of them serves as a column.
   The pivots' rows then give way to their columns of L. A warp barrier parts reading from writing.
   An element and its mirror image differ by rounding, but both factors of an update come from one
   row, and so that difference does not grow. */
#include "job.cuh"

namespace flag::ldl
{
namespace
{

FLAG_DEVICE unsigned leading_bits(float size)
{
    return __float_as_uint(size);
}

FLAG_DEVICE unsigned leading_bits(double size)
{
    return __double2hiint(size);
}

/* A member of order up to N, with a group of lanes */
template <class T, int N>
class Rows
{
public:
    static constexpr int LANES = N <= 2 ? N : N <= 4 ? 4 : N <= 8 ? 8 : N <= 16 ? 16 : WARP;
    static constexpr int THREADS = N <= 2 ? 256 : N <= 8 ? 128 : 64;

    /* An odd number of pieces in a row spreads the rows over the banks. */
    static constexpr int LENGTH = N * sizeof(T) < 16 ? N : 16 / sizeof(T), PIECES = N / LENGTH;
    struct alignas(LENGTH * sizeof(T)) Piece {
        T of[LENGTH];
    };
    using Square = Piece[N][PIECES | 1];

private:
    struct Column {
        int origin, largest_at;
        Real<T> diagonal, largest;

        FLAG_DEVICE flag_ldl_sizes sizes() const
        {
            return {diagonal, largest};
        }
    };

    const Job &job;
    const int n = N <= 2 ? N : job.n, origin = threadIdx.x & (LANES - 1);
    const bool hermitian = is_complex<T> && job.hermitian;
    Square &square = (&pinned_shared<Square>())[threadIdx.x / LANES];

    Piece row[PIECES];
    int position = origin < n ? origin : -1;

    /* Of the step with this lane's number: the origin of its pivot, and its e and p */
    int taken = 0, p = 0;
    T e = {};

    /* Of the group: the origin of the next step's row, and the first column that failed */
    int next = 0, failure = 0;

    FLAG_DEVICE T &element(int k)
    {
        return row[k / LENGTH].of[k % LENGTH];
    }

    FLAG_DEVICE T &at(int i, int j) const
    {
        return reinterpret_cast<T *>(square[i])[j];
    }

    FLAG_DEVICE T diagonal(int c) const
    {
        return real_if(hermitian, at(c, c));
    }

    template <class X>
    FLAG_DEVICE static X from_row(X x, int origin)
    {
        return __shfl_sync(~0U, x, origin, LANES);
    }

    FLAG_DEVICE static unsigned largest(unsigned x)
    {
        if constexpr (LANES == WARP) {
            return __reduce_max_sync(~0U, x);
        } else if constexpr (2 * LANES == WARP) {
            const unsigned low = __reduce_max_sync(~0U, lane() < LANES ? x : 0);
            const unsigned high = __reduce_max_sync(~0U, lane() < LANES ? 0 : x);
            return lane() < LANES ? low : high;
        } else {
#pragma unroll
            for (int apart = LANES / 2; apart > 0; apart /= 2)
                x = max(x, __shfl_xor_sync(~0U, x, apart));
            return x;
        }
    }

    /* Of the rows that stand, the first with the largest size. The leading bits nearly always
       decide, so the origins travel in the place of the others. */
    FLAG_DEVICE int best_row(Real<T> size, bool stands) const
    {
        constexpr unsigned ORIGIN = LANES - 1;
        const unsigned key = stands ? (leading_bits(size) & ~ORIGIN) | origin : 0;
        const unsigned best = largest(key);
        if (__builtin_expect(!__any_sync(~0U, stands & (key != best) & ((key ^ best) < LANES)),
                             true))
            return best & ORIGIN;
        const unsigned high = __double2hiint(size), low = __double2loint(size);
        stands &= high == largest(stands ? high : 0);
        stands &= low == largest(stands ? low : 0);
        return largest(stands ? (N - position) * LANES + origin : 0) & ORIGIN;
    }

    /* A column agrees with the one `before` it on the element that they share. */
    FLAG_DEVICE Column examine(int step, int c, Column before = {-1}) const
    {
        const bool stands = (position >= step) & (origin != c);
        const Real<T> size =
            origin == before.origin ? before.largest : size_of(stands ? at(c, origin) : T{});
        const Real<T> own = size_of(diagonal(c));
        const int best = N == 2 ? 1 - c : best_row(size, stands);
        return {c, best, own, from_row(size, best)};
    }

    FLAG_DEVICE int origin_at(int step) const
    {
        const unsigned all = __ballot_sync(~0U, position == step);
        const unsigned own = all >> (lane() - origin) & ~0U >> (WARP - LANES);
        return WARP - 1 - __clz(own | 1);
    }

    FLAG_DEVICE void exchange(int step, int c, bool is_wanted)
    {
        const int from = from_row(position, c);
        if (is_wanted & (origin == step)) {
            taken = c;
            p = from - step;
        }
        position = !is_wanted ? position : origin == c ? step : position == step ? from : position;
    }

    FLAG_DEVICE void update(T l, int c)
    {
#pragma unroll
        for (int k = 0; k < PIECES; k++) {
            const Piece w = square[c][k];
#pragma unroll
            for (int v = 0; v < LENGTH; v++)
                row[k].of[v] = less_multiple(row[k].of[v], l, w.of[v]);
        }
    }

    /* Gives this row's elements of L. */
    FLAG_DEVICE void eliminate(int step, int first, int second, bool is_pair, T (&l)[2])
    {
        const int own = min(origin, N - 1);
        const T x = conj_if(hermitian, at(first, own)), pivot = diagonal(first);
        if (is_pair) {
            const T y = conj_if(hermitian, at(second, own));
            const T below = conj_if(hermitian, at(first, second));
            Inverse<T, T> inverses[2];
            Inverse<T, T>::pair(hermitian, pivot, below, diagonal(second), inverses);
            l[0] = origin == second ? T{} : inverses[0].of(x, y);
            l[1] = inverses[1].of(y, x);
            e = origin == step ? below : e;
            if (N > 2)
                update(l[1], second);
        } else {
            l[0] = Inverse<T, T>::single(pivot).of(x, {});
        }
        update(l[0], first);
    }

    /* Gives the order of the pivot. A group that has none left to search for just keeps step. */
    FLAG_DEVICE int take_step(int step)
    {
        const bool works = step + 1 < n;
        Column first = examine(step, next);
        int second = first.origin;
        flag_ldl_choice choice =
            !works || flag_ldl_suffices(first.sizes()) ? TAKE_FIRST : SEARCH_ON;
        while (__any_sync(~0U, choice == SEARCH_ON)) {
            const Column column = examine(step, first.largest_at, first);
            if (choice == SEARCH_ON) {
                choice = flag_ldl_choose(job.is_rook, first.sizes(), column.sizes());
                second = column.origin;
                first = replaces_first(choice) ? column : first;
            }
        }
        const bool is_pair = choice == TAKE_BOTH;
        if (works & !is_pair & (failure == 0) & flag_ldl_fails(first.sizes()))
            failure = step + 1;
        exchange(step, first.origin, works);
        exchange(step + 1, second, is_pair);
        next = origin_at(step + works + is_pair);

        T l[2] = {};
        eliminate(step, first.origin, second, is_pair, l);
        __syncwarp();
        if (works & (position > step))
            at(first.origin, origin) = l[0];
        if (is_pair & (position > step + 1))
            at(second, origin) = l[1];
        return works + is_pair;
    }

public:
    FLAG_DEVICE Rows(const Job &job, FLAG_Dim member) : job(job)
    {
        const Matrix<const T> a(job.a, member);
        const int i = min(origin, n - 1);
        const T *given = &a(i, 0);
#pragma unroll
        for (int k = 0; k < N; given += k < i ? a.cs : a.rs, k++) {
            const T x = k < n ? *given : T{};
            element(k) = conj_if(hermitian && k > origin, x);
        }
    }

    /* Gives the column of the first failure, or 0. */
    FLAG_DEVICE int factor()
    {
        int step = 0;
        bool has_changed = true;
#pragma unroll(N <= 2 ? N : 1)
        for (int turn = 1;; turn++) {
#pragma unroll
            for (int k = 0; k < PIECES; k++)
                if (has_changed & (position >= step))
                    square[origin][k] = row[k];
            __syncwarp();
            if (N <= 2 ? turn == N : !__any_sync(~0U, step + 1 < n))
                break;
            const int order = take_step(step);
            has_changed = order > 0;
            step += order;
        }
        taken = origin == step && step < n ? next : taken;
        const bool fails = flag_ldl_fails({size_of(diagonal(next)), 0.0});
        return failure == 0 && step < n && fails ? n : failure;
    }

    /* The lanes of a group write along the lines of the memory. */
    FLAG_DEVICE void store(FLAG_Dim member, bool exists)
    {
        const bool by_rows = job.by_rows, has_row = exists && origin < n;
        const Matrix<T> a(job.a, member);
        T *given = by_rows ? &a(0, origin) : &a(origin, 0);
        const T *const held = by_rows ? &at(taken, 0) : &at(0, taken);
        const int pitch = by_rows ? 1 : (PIECES | 1) * LENGTH, least = by_rows ? origin : 0;
        const unsigned length = !has_row ? 0 : by_rows ? n - origin : origin + 1;
#pragma unroll
        for (int k = 0; k < N; k++)
            element(k) = held[from_row(taken, k) * pitch];
        __syncwarp(); /* which keeps the loads ahead of the stores */
#pragma unroll
        for (int k = 0; k < N; k++, given += by_rows ? a.rs : a.cs)
            if (unsigned(k - least) < length)
                *given = real_if(hermitian && k == origin, element(k));
        if (has_row) {
            Matrix<T>(job.e, member)(origin) = e;
            Matrix<int32_t>(job.p, member)(origin) = p;
        }
    }
};

/* A group beyond the batch gets the last member, so that it has numbers to work on. */
template <class T, int N>
__global__ void __launch_bounds__(Rows<T, N>::THREADS) rows_kernel(const __grid_constant__ Job job)
{
    using M = Rows<T, N>;
    const FLAG_Dim k = FLAG_Dim(blockIdx.x) * (M::THREADS / M::LANES) + threadIdx.x / M::LANES;
    const FLAG_Dim count = job.count;
    M member(job, flag_min(k, count - 1));
    const int failure = member.factor();
    member.store(k, k < count);
    if (k < count && threadIdx.x % M::LANES == 0)
        job.conclude(k, failure);
}

/* With the first of the orders that suffices */
template <class T, int N, int... LARGER>
FLAG_Error launch(flag_device *device, const Job &job)
{
    if constexpr (sizeof...(LARGER) > 0)
        if (job.n > N)
            return launch<T, LARGER...>(device, job);
    using M = Rows<T, N>;
    constexpr int MEMBERS = M::THREADS / M::LANES;
    const Grid grid = {pieces(job.count, MEMBERS), M::THREADS, MEMBERS * sizeof(typename M::Square),
                       0, true};
    return launch_grid(device, rows_kernel<T, N>, grid, job);
}

} // namespace
} // namespace flag::ldl

FLAG_Error flag_gpu_ldl_rows(flag_device *device, const flag_op *op)
{
    return flag::with_type(op->c.type, [&](auto t) {
        return flag::ldl::launch<decltype(t), 1, 2, 4, 8, 12, 16, 20, 24, 28, MOST_LDL_ROWS>(
            device, {device, *op});
    });
}
