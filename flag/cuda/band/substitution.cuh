/* Solving with the lower triangle of a stretch, as the BLAS's tbsv, and applying the L of its LU,
   as in LAPACK's gbtrs. A warp has one right-hand side, and holds in registers the rows of 32 steps
   and the 32 REACH that those reach. A step then costs a shuffle and a product. The next rows are
   already on their way. */
#pragma once

#include "cuda/batch/scalars.cuh"
#include "cuda/common/exponent.cuh"
#include "stretch.cuh"

namespace flag
{

template <class T>
FLAG_PHASE T slowly_divided(T x, T d)
{
    return divided(x, d);
}

/* Column `to` := what the steps of a stretch make of column `from`, which may be the same. Both
   have the rows of the stretch. That has a multiple of 32 steps, or ends the matrix. */
template <class T, int REACH>
struct Substitution {
    const flag_view from, to;
    const bool conj;      /* of the factors */
    bool is_sound = true; /* whether this lane's rows of the solution are finite */
    T x[1 + REACH];

    FLAG_DEVICE Substitution(const flag_view &from, const flag_view &to, bool conj)
        : from(from), to(to), conj(conj)
    {
#pragma unroll
        for (int q = 0; q <= REACH; q++)
            x[q] = row(slot(q));
    }

    FLAG_DEVICE void eliminate(const Stretch<T> &whole, const flag_view &pivots)
    {
        const auto pivot = [&](const Stretch<T> &a, int i) {
            return i < a.steps ? element<int32_t>(pivots, a.left + i, 0) : 0;
        };
        int next = pivot(whole, lane());
        in_turns(whole, [&](const Stretch<T> &a) {
            const int own = lane() + max(0, min(next, min(a.below, a.rows - 1 - lane())));
            next = pivot(a, slot(1));
            sweep(a, [&](int s) {
                const int partner = __shfl_sync(~0U, own, s);
                const T solved = from_slot(x, partner), old = from_lane(x[0], s);
#pragma unroll
                for (int q = 0; q <= REACH; q++)
                    x[q] = slot(q) == partner ? old : x[q];
                x[0] = lane() == s ? solved : x[0];
                return solved;
            });
        });
    }

    template <class S>
    FLAG_DEVICE void substitute(const S &whole, bool is_unit)
    {
        in_turns(whole, [&](const S &a) {
            const T d =
                is_unit || lane() >= a.steps ? make<T>(1) : conj_if(conj, a.at(lane(), lane()));
            if (__all_sync(~0U, is_moderate(d))) {
                const T scale = inverse(d);
                sweep(a, [&](int s) { return from_lane(x[0] * scale, s); });
                x[0] = x[0] * scale;
            } else {
                sweep(a, [&](int s) { return from_lane(slowly_divided(x[0], d), s); });
                x[0] = slowly_divided(x[0], d);
            }
        });
    }

private:
    FLAG_DEVICE T row(int i) const
    {
        return i < from.m ? conj_if(from.conj, element<T>(from, i, 0)) : T{};
    }

    /* Calls f on what is left of the stretch, to finish its first 32 rows. */
    template <class S, class F>
    FLAG_DEVICE void in_turns(S a, F f)
    {
        int top = 0;
        for (; a.steps > 0; a = a.after(WARP), top += WARP) {
            const T next = row(top + slot(1 + REACH));
            f(a);
            if (lane() < a.steps) {
                element<T>(to, top + lane(), 0) = x[0];
                is_sound &= is_finite(x[0]);
            }
#pragma unroll
            for (int q = 0; q < REACH; q++)
                x[q] = x[q + 1];
            x[REACH] = next;
        }
#pragma unroll
        for (int q = 0; q < REACH; q++)
            if (top + slot(q) < to.m)
                element<T>(to, top + slot(q), 0) = x[q];
    }

    /* `solve(s)` gives the finished row of step s in every lane. */
    template <class S, class F>
    FLAG_DEVICE void sweep(const S &a, F solve)
    {
        constexpr int UNROLLED = 8;
        for (int first = 0; first < min(WARP, a.steps); first += UNROLLED)
#pragma unroll
            for (int k = 0; k < UNROLLED; k++) {
                const int s = first + k;
                const T solved = solve(s);
#pragma unroll
                for (int q = 0; q <= REACH; q++) {
                    const T l = conj_if(conj, a.get(slot(q), s));
                    if (slot(q) > s && a.holds(slot(q), s))
                        x[q] = less_multiple(x[q], l, solved);
                }
            }
    }
};

} // namespace flag
