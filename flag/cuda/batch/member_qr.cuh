/* The steps of Householder QR on one member of a batch, in the precision of its elements.

   A member has a group of threads: a part of a warp, or a block. A few neighbouring lanes share
   each column. They reflect it, and sum the squares of what is left in the same pass, so every norm
   is fresh. A step starts with a barrier. All threads then make the reflector, and after a second
   barrier the other columns take it.

   The groups of a warp stay in step until the last has stopped, so that shuffles need no masks. */
#pragma once

#include "scalars.cuh"
#include "staging.cuh"

namespace flag
{

/* A member that stays in global memory has fewer threads, which hold more rows of their column. */
template <bool IS_COPIED>
constexpr int MEMBER_THREADS = IS_COPIED ? 1024 : 512;
template <class T, bool IS_COPIED>
constexpr int HELD_ROWS = IS_COPIED       ? 4 / PARTS<T>
                          : sizeof(T) > 8 ? 8
                                          : 16;

/* What is left of a column, from the row of the next pivot on. */
template <class T>
struct ColumnRest {
    T head;
    Real<T> norm, whole;     /* the second is the norm before any step */
    Real<T> factor, squares; /* the sum is of the rows below the head, times the factor */
};

/* How members of one shape are shared out. Both numbers of threads are powers of two. */
struct MemberPlan {
    int m, n;
    int sharers, threads; /* of a column, and of a member */
    int pitch;            /* in shared memory, or 0 if the member stays where it is */
    int bytes;            /* of a member's ColumnRests and its copy */

    /* The members of a block. */
    int groups() const
    {
        return threads > WARP ? 1 : 4 * WARP / threads;
    }
};

inline int power_of_two_from(FLAG_Dim least, int most)
{
    int power = 1;
    while (power < least && power < most)
        power *= 2;
    return power;
}

/* The pitch is an odd multiple of the sharers, so that their columns lie in different banks. In a
   narrow member a thread takes two columns, or most would soon be idle. If `count` members would
   not fill the GPU, they get more sharers, and so other rounding errors. */
template <class T>
MemberPlan plan_members(const flag_device *device, flag_view a, FLAG_Dim count = INT32_MAX)
{
    constexpr int MOST_ROWS_PER_THREAD = 32, LEAST_ROWS_PER_THREAD = 4, SHARERS_ALONG_ROWS = 4;
    const FLAG_Dim filling = flag_gpu_of(device)->has.multiprocessors * MEMBER_THREADS<true> / 2;
    const FLAG_Dim spare = flag_min(filling / count, MEMBER_THREADS<true>) / a.n;
    const int most_sharers = power_of_two_from(a.m / LEAST_ROWS_PER_THREAD, WARP);
    MemberPlan plan = {};
    plan.m = a.m;
    plan.n = a.n;
    plan.sharers =
        power_of_two_from(flag_max(pieces(a.m, MOST_ROWS_PER_THREAD), spare / 2), most_sharers);
    plan.pitch = (pieces(a.m, plan.sharers) | 1) * plan.sharers;
    const size_t rests = a.n * sizeof(ColumnRest<T>), all = rests + a.n * plan.pitch * sizeof(T);
    const FLAG_Dim columns = plan.sharers * a.n <= WARP / 2 ? pieces(a.n, 2) : a.n;
    plan.threads = power_of_two_from(plan.sharers * columns, MEMBER_THREADS<true>);
    plan.bytes = all;
    if (all * plan.groups() <= most_shared_bytes(device))
        return plan;

    constexpr int THREADS = MEMBER_THREADS<false>;
    const FLAG_Dim holding =
        runs_along_rows(a) ? SHARERS_ALONG_ROWS : pieces(a.m, HELD_ROWS<T, false>);
    plan.sharers = power_of_two_from(flag_max(THREADS / a.n, holding), most_sharers);
    plan.threads = power_of_two_from(flag_max(plan.sharers * a.n, 2 * WARP), THREADS);
    plan.pitch = 0;
    plan.bytes = rests;
    return plan;
}

template <class T, bool IS_COPIED>
struct MemberQR {
    using R = Real<T>;
    using Offset = std::conditional_t<IS_COPIED, int, FLAG_Dim>;

    const int m, n, threads, sharers;
    const int me = threadIdx.x & (threads - 1), share = me & (sharers - 1);
    ColumnRest<T> *const columns;
    T *const data;
    const Offset rs, cs;

    R negligible = 0; /* a column is cleared once no more than this part of it is left */
    bool is_active;

    /* `room` has the plan's bytes. */
    FLAG_DEVICE MemberQR(MemberPlan plan, const flag_view &a, char *room, bool exists)
        : m(plan.m), n(plan.n), threads(plan.threads), sharers(plan.sharers),
          columns(reinterpret_cast<ColumnRest<T> *>(room)),
          data(IS_COPIED ? reinterpret_cast<T *>(columns + n) : static_cast<T *>(a.data)), rs(a.rs),
          cs(IS_COPIED ? plan.pitch : a.cs), is_active(exists)
    {
    }

    FLAG_DEVICE T &at(int i, int j) const
    {
        return data[(IS_COPIED ? i : i * rs) + j * cs];
    }

    FLAG_DEVICE void meet() const
    {
        if (threads > WARP)
            __syncthreads();
        else
            __syncwarp();
    }

    template <class W>
    FLAG_DEVICE W sum_of_shares(W x) const
    {
        for (int distance = sharers / 2; distance > 0; distance /= 2)
            x = x + from_lane(x, lane() ^ distance);
        return x;
    }

    /* Calls f(i, j) for the thread's elements of v, in the order of its memory. */
    template <class F>
    FLAG_DEVICE void for_elements(const flag_view &v, F f) const
    {
        const bool by_rows = runs_along_rows(v);
        const int along = by_rows ? v.n : v.m, count = v.m * v.n;
#pragma unroll 2
        for (int e = me; e < count; e += threads) {
            const int y = unsigned(e) / along, x = e - y * along;
            f(by_rows ? y : x, by_rows ? x : y);
        }
    }

    /* Queues the copy of v to the columns from `left` on. */
    FLAG_DEVICE void fetch(const flag_view &v, int left) const
    {
        for_elements(v, [&](int i, int j) {
            copy_async<sizeof(T)>(&at(i, left + j), &element<T>(v, i, j), true);
        });
    }

    /* Calls f(j, exists) for the thread's columns from `first` on, as often in every lane. */
    template <class F>
    FLAG_DEVICE void for_columns(int first, F f) const
    {
        const int shift = __ffs(sharers) - 1;
        for (int left = first; left < n; left += threads >> shift) {
            const int j = left + (me >> shift);
            f(j, is_active && j < n);
        }
    }

    /* Measures the columns, once the copies have come. */
    FLAG_DEVICE void start() const
    {
        commit_copies();
        await_own_copies();
        meet();
        for_columns(0, [&](int j, bool exists) {
            measure(0, j, exists, exists ? at(0, j) : T{}, squares_below(0, j, exists, 1));
        });
    }

    /* After a barrier: exchanges columns k and p, reflects the later ones, and gives tau. */
    FLAG_DEVICE T step(int k, int p) const
    {
        const T tau = is_active ? bring_forward(k, p) : T{};
        meet();
        for_columns(k + 1, [&](int j, bool exists) { reflect(k, tau, j, exists); });
        return tau;
    }

private:
    /* The rows whose loads go out together. */
    static constexpr int AHEAD = HELD_ROWS<T, IS_COPIED>;

    FLAG_DEVICE R squares_below(int top, int j, bool exists, R factor) const
    {
        R sum = 0;
#pragma unroll 4
        for (int i = top + 1 + share; i < (exists ? m : 0); i += sharers)
            sum += square(at(i, j) * factor);
        return sum_of_shares(sum);
    }

    /* Describes column j from row `top` on, given that row and the squares below it, or clears it.
     */
    FLAG_DEVICE void measure(int top, int j, bool exists, T head, R squares) const
    {
        const Rescaling<T> scale(exists && top < m ? squares + square(head) : 1);
        if (__any_sync(~0U, scale.factor != 1)) {
            const R again = squares_below(top, j, exists && scale.factor != 1, scale.factor);
            squares = scale.factor != 1 ? again : squares;
        }
        const R norm = sqrt(squares + square(head * scale.factor)) * scale.undo;
        const R whole = top > 0 && exists ? columns[j].whole : norm;
        const bool is_cleared = norm <= negligible * whole && isfinite(norm);
        __syncwarp();
        for (int i = top + share; i < m && exists && is_cleared; i += sharers)
            at(i, j) = T{};
        if (exists && share == 0)
            columns[j] = is_cleared ? ColumnRest<T>{T{}, 0, whole, 1, 0}
                                    : ColumnRest<T>{head, norm, whole, scale.factor, squares};
    }

    FLAG_DEVICE T bring_forward(int k, int p) const
    {
        const R factor = columns[p].factor;
        const Reflector<T> h(columns[p].head * factor, columns[p].squares);
        for (int i = me; i < m; i += threads) {
            const T x = at(i, p);
            at(i, p) = at(i, k);
            at(i, k) = i < k    ? x
                       : i == k ? make<T>(factor == 1 ? h.beta : h.beta / factor)
                                : x * factor * h.scale;
        }
        if (me == 0)
            columns[p].whole = columns[k].whole;
        return h.tau;
    }

    /* How far a thread's rows lie from each other. */
    FLAG_DEVICE Offset apart() const
    {
        return IS_COPIED ? sharers : sharers * rs;
    }

    /* The thread's rows of column j from `top` on, as many as it holds, or zeros. The latest stands
       in for those beyond the last, so that no branch keeps the loads apart. */
    FLAG_DEVICE void load(T (&x)[AHEAD], int top, int j) const
    {
        const T *next = &at(top, j);
#pragma unroll
        for (int q = 0, i = top; q < AHEAD; q++, i += sharers) {
            const T found = *next;
            x[q] = i < m ? found : T{};
            next += i + sharers < m ? apart() : 0;
        }
    }

    /* The first of its rows stay in registers between the product and the update. An overflow in
       row k shows in the norm. */
    FLAG_DEVICE void reflect(int k, T tau, int j, bool exists) const
    {
        const int start = k + 1 + share, end = exists ? m : 0, batch = AHEAD * sharers;
        const T first = exists ? at(k, j) : T{};
        T x[AHEAD] = {}, v[AHEAD] = {}, product = {};
        for (int top = start + ((end - start - 1) & -batch); top >= start; top -= batch) {
            load(x, top, j);
            load(v, top, k);
#pragma unroll
            for (int q = 0; q < AHEAD; q++)
                product = plus_dot(product, v[q], x[q]);
        }
        const T part = conj_if(true, tau) * (first + sum_of_shares(product)), result = first - part;

        T head = {};
        R squares = isfinite(real(result)) && isfinite(imag(result)) ? 0 : R(NAN);
        for (int top = start; top < end; top += batch) {
            if (top > start) {
                load(x, top, j);
                load(v, top, k);
            }
            T *next = &at(top, j);
#pragma unroll
            for (int q = 0, i = top; q < AHEAD; q++, i += sharers, next += apart()) {
                x[q] = less_multiple(x[q], v[q], part);
                if (i < m)
                    *next = x[q];
                squares += i > k + 1 ? square(x[q]) : 0;
            }
            head = top == k + 1 ? x[0] : head;
        }
        __syncwarp();
        if (exists && share == 0)
            at(k, j) = result;
        measure(k + 1, j, exists, from_lane(head, lane() - share), sum_of_shares(squares));
    }
};

} // namespace flag
