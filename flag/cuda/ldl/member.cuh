/* L D L' of one member in shared memory, right-looking. A group of lanes shares out its
   rows. If that is a whole warp, others may help it with the updates, between two barriers.

   The groups of a warp go through the columns in step. So a block of D of order 2 makes two updates
   of rank 1, and its group sits out the search in its second column. */
#pragma once

#include "job.cuh"

namespace flag::ldl
{

__host__ __device__ constexpr int triangle(int n)
{
    return unsigned(n * (n + 1)) / 2;
}

/* Two columns of W = L D, conjugated, and then the triangle by columns.
   As the columns of W get shorter, they make room for e and p. */
template <class T>
struct Packed {
    T *data;
    int n;

    __host__ __device__ static constexpr int elements(int n)
    {
        return 2 * n + triangle(n);
    }

    FLAG_DEVICE T *w(int j) const
    {
        return data + (j & 1) * n;
    }

    FLAG_DEVICE T &e(int j) const
    {
        return w(0)[j];
    }

    /* In the type of the elements */
    FLAG_DEVICE T &p(int j) const
    {
        return w(1)[j];
    }

    /* With the row as its index */
    FLAG_DEVICE T *column(int j) const
    {
        constexpr int HALF = sizeof(T) / 2;
        return reinterpret_cast<T *>(reinterpret_cast<char *>(data + 2 * n) +
                                     j * ((2 * n - 1) * HALF - j * HALF));
    }

    FLAG_DEVICE T &stored(int i, int j) const
    {
        return column(min(i, j))[max(i, j)];
    }
};

/* Sizes compare as their bits do. */
FLAG_DEVICE float largest_of_warp(float size)
{
    return __int_as_float(__reduce_max_sync(~0U, __float_as_int(size)));
}

FLAG_DEVICE double largest_of_warp(double size)
{
    const int high = __reduce_max_sync(~0U, __double2hiint(size));
    const unsigned low = high == __double2hiint(size) ? __double2loint(size) : 0;
    return __hiloint2double(high, __reduce_max_sync(~0U, low));
}

/* A thread's part in a member */
template <class T, bool IS_WARP>
class Member
{
    static constexpr int BATCH = 4;

    struct Column {
        int index, largest_at;
        flag_ldl_sizes sizes;
    };

    const Packed<T> a;
    const bool hermitian, is_rook;
    const int n = a.n, lanes, rank = threadIdx.x & (lanes - 1);
    const int warps, slice = IS_WARP ? __shfl_sync(~0U, warp(), 0) : 0;

    bool continues = false; /* a block of D, in this column */
    int distance = 0;       /* of the last exchange */
    int failure = 0;

    /* This lane's, from the last one up to row `top` */
    template <class F>
    FLAG_DEVICE void for_each_row(int top, F f) const
    {
#pragma unroll 1
        for (int i = n - 1 - rank; i >= top; i -= lanes)
            f(i);
    }

    FLAG_DEVICE static bool any_group(bool holds)
    {
        return IS_WARP ? holds : __any_sync(~0U, holds);
    }

    FLAG_DEVICE Column examine(int j, int c) const
    {
        const Real<T> diagonal = size_of(real_if(hermitian, a.column(c)[c]));
        Real<T> largest = 0;
        int at = c;
        for_each_row(j, [&](int i) {
            const Real<T> size = size_of(a.stored(i, c));
            const bool wins = (size >= largest) & (i != c);
            at = wins ? i : at;
            largest = wins ? size : largest;
        });
        if (IS_WARP) {
            const Real<T> own = largest;
            largest = largest_of_warp(own);
            at = __reduce_min_sync(~0U, own == largest ? at : n);
        }
#pragma unroll 1
        for (int apart = lanes / 2; !IS_WARP && apart > 0; apart /= 2) {
            const Real<T> size = __shfl_xor_sync(~0U, largest, apart);
            const int i = __shfl_xor_sync(~0U, at, apart);
            const bool wins = (size > largest) | ((size == largest) & (i < at));
            at = wins ? i : at;
            largest = wins ? size : largest;
        }
        return {c, at, {diagonal, largest}};
    }

    /* Rows and columns j and q, for q >= j */
    FLAG_DEVICE void exchange(int j, int q) const
    {
        __syncwarp();
        if (q == j)
            return;
        for_each_row(0, [&](int i) {
            T &x = a.stored(i, j), &y = a.stored(i == j ? q : i == q ? j : i, q);
            const bool crosses = hermitian && j < i && i <= q;
            const T held = conj_if(crosses, x);
            x = conj_if(crosses, y);
            y = held;
        });
    }

    /* Finds the pivot for column j, and brings it there. Gives its last column. */
    FLAG_DEVICE int take_pivot(int j)
    {
        Column first = {j, j, {}};
        int second = j;
        flag_ldl_choice choice = continues ? TAKE_FIRST : SEARCH_ON;
#pragma unroll 1
        for (bool is_first = true; any_group(choice == SEARCH_ON); is_first = false) {
            const Column column = examine(j, first.largest_at);
            if (choice != SEARCH_ON)
                continue;
            choice = choice_after(is_first, is_rook, first.sizes, column.sizes);
            second = column.index;
            if (replaces_first(choice))
                first = column;
        }
        const bool is_pair = choice == TAKE_BOTH;
        const int last = j + is_pair, from = !is_pair || second == j ? first.index : second;
        if (!continues && !is_pair && failure == 0 && flag_ldl_fails(first.sizes))
            failure = j + 1;
        if (is_rook)
            exchange(j, is_pair ? first.index : j);
        exchange(last, from);
        if (rank == 0)
            a.p(j) = make<T>(continues ? distance : first.index - j);
        distance = from - last;
        return last;
    }

    /* Turns the columns from j to `last` into those of L, and keeps them as those of W. */
    FLAG_DEVICE void divide(int j, int last) const
    {
        T *const left = a.column(j), *const right = a.column(last);
        __syncwarp();
        const T first = real_if(hermitian, left[j]), second = real_if(hermitian, right[last]);
        const T below = last > j ? left[last] : T{};
        __syncwarp();
        if (rank == 0) {
            if (last > j)
                a.w(j)[last] = left[last] = {};
            a.e(j) = below;
            left[j] = first;
        }
        if (continues || j + 1 == n)
            return;
        Inverse<T, T> inverses[2] = {};
        if (last > j)
            Inverse<T, T>::pair(hermitian, first, below, second, inverses);
        else
            inverses[0] = Inverse<T, T>::single(first);
        for_each_row(last + 1, [&](int i) {
            const T x = left[i], y = right[i];
            a.w(j)[i] = conj_if(hermitian, x);
            left[i] = inverses[0].of(x, y);
            if (last > j) {
                a.w(last)[i] = conj_if(hermitian, y);
                right[i] = inverses[1].of(y, x);
            }
        });
    }

    /* A few elements of row i, from column c on. To need no branch, those beyond the diagonal fall
       on it, and are stored before its true value. */
    FLAG_DEVICE void update_batch(int i, int c, T l, const T *w) const
    {
        T *at[BATCH], sums[BATCH];
#pragma unroll
        for (int u = 0; u < BATCH; u++) {
            at[u] = a.column(u == 0 ? c : min(c + u, i)) + i;
            sums[u] = less_multiple(*at[u], l, w[c + u]);
        }
#pragma unroll
        for (int u = BATCH - 1; u >= 0; u--)
            *at[u] = sums[u];
    }

    /* With column j of L and of W. The warps take the batches in turn. */
    FLAG_DEVICE void update(int j) const
    {
        for_each_row(j + 1, [&](int i) {
            const T l = a.column(j)[i];
#pragma unroll 1
            for (int c = j + 1 + slice * BATCH; c <= i; c += warps * BATCH)
                update_batch(i, c, l, a.w(j));
        });
    }

    FLAG_DEVICE void meet() const
    {
        if (warps > 1)
            __syncthreads();
        else
            __syncwarp();
    }

public:
    FLAG_DEVICE Member(const Job &job, Packed<T> a, int lanes, int warps)
        : a(a), hermitian(is_complex<T> && job.hermitian), is_rook(job.is_rook), lanes(lanes),
          warps(warps)
    {
    }

    /* Gives the group the column of its failure, or 0. */
    FLAG_DEVICE int factor()
    {
#pragma unroll 1
        for (int j = 0; j < n; j++) {
            if (slice == 0) {
                const int last = take_pivot(j);
                divide(j, last);
                continues = last > j;
            }
            meet();
            update(j);
            meet();
        }
        return failure;
    }
};

} // namespace flag::ldl
