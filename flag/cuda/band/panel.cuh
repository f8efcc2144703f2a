/* The first eight columns of a stretch, factored by one warp in registers, as by LAPACK's gbtf2 or
   pbtf2. A lane has ROWS rows. A row stays in the slot into which it was loaded, and an exchange
   alters only the place where it belongs. Steps beyond the matrix meet zeros, and do no harm. */
#pragma once

#include "cuda/batch/scalars.cuh"
#include "stretch.cuh"

namespace flag
{

constexpr int BAND_PANEL = 8;

/* What the warp leaves for the block */
template <class T, int ROWS>
struct alignas(16) Posted {
    T multipliers[BAND_PANEL][ROWS * WARP]; /* by slot; zero in rows that the step does not alter */
    T upper[BAND_PANEL][BAND_PANEL];        /* the panel's own rows of U */
    int pivot_slots[BAND_PANEL];
    short places[BAND_PANEL][ROWS * WARP]; /* of the slots, after each step */
};

template <class R>
FLAG_DEVICE unsigned leading_bits(R x)
{
    return is_single<R> ? __float_as_int(x) : __double2hiint(x);
}

/* Two ways to find the pivot among the rows that stand, and the multipliers. This one is exact. */
template <class T, int ROWS>
struct CarefulSteps {
    T pivot;
    unsigned bad = 0; /* a bit for each bad pivot */

    FLAG_DEVICE int search(const T (&x)[ROWS], const bool (&stands)[ROWS],
                           const int (&places)[ROWS], int step, bool)
    {
        Candidate best;
        int own = 0;
#pragma unroll
        for (int q = 0; q < ROWS; q++)
            if (const Candidate next = candidate(x[q], stands[q] ? places[q] : NOWHERE);
                next.beats(best)) {
                best = next;
                own = slot(q);
            }
        const int found = __shfl_sync(~0U, own, best.best_lane());
        pivot = from_slot(x, found);
        bad |= is_bad_pivot(pivot) << step;
        return found;
    }

    FLAG_DEVICE T multiplier(T x) const
    {
        return is_zero(x) ? x : quotient(x, pivot);
    }

    /* A NaN in u stays out of the rows that have no multiplier. */
    FLAG_DEVICE static T updated(T x, T l, T u)
    {
        return is_zero(l) ? x : less_multiple(x, l, u);
    }
};

/* This one has no branch. It compares the leading bits of the sizes in one reduction, while each
   lane inverts its own best. Afterwards it tells whether those bits decided, and inverses served.
 */
template <class T, int ROWS>
struct QuickSteps {
    static constexpr unsigned SLOT_BITS = (ROWS <= 2 ? ROWS : 8) * WARP - 1;

    /* The keys of 2^-60 and 2^60, or of 2^-500 and 2^500, as for is_moderate */
    static constexpr unsigned LEAST = is_single<T> ? (127 - 60) << 23 : (1023 - 500) << 20;
    static constexpr unsigned MOST = is_single<T> ? (127 + 60) << 23 : (1023 + 500) << 20;

    T scale;
    unsigned nearest_rival = UINT_MAX, farthest_pivot = 0;

    FLAG_DEVICE int search(const T (&x)[ROWS], const bool (&stands)[ROWS], const int (&)[ROWS], int,
                           bool counts)
    {
        unsigned keys[ROWS], own_key = 0;
        T own = x[0];
#pragma unroll
        for (int q = 0; q < ROWS; q++) {
            const Real<T> size = is_complex<T> ? size_of(x[q]) : real(x[q]);
            keys[q] = (leading_bits(size) & (stands[q] ? INT_MAX - SLOT_BITS : 0)) | slot(q);
            own = keys[q] > own_key ? x[q] : own;
            own_key = max(own_key, keys[q]);
        }
        const unsigned best = __reduce_max_sync(~0U, own_key), judged = counts ? best : LEAST;
        scale = from_lane(inverse(own), best);
        farthest_pivot = max(farthest_pivot, judged - LEAST);
#pragma unroll
        for (int q = 0; q < ROWS; q++)
            nearest_rival = min(nearest_rival, (keys[q] ^ judged) - 1);
        return best & SLOT_BITS;
    }

    FLAG_DEVICE T multiplier(T x) const
    {
        return x * scale;
    }

    FLAG_DEVICE static T updated(T x, T l, T u)
    {
        return less_multiple(x, l, u);
    }

    FLAG_DEVICE bool were_right() const
    {
        return __all_sync(~0U, (nearest_rival >= SLOT_BITS) & (farthest_pivot < MOST - LEAST));
    }
};

template <class T, int ROWS>
struct BandPanel {
    const Stretch<T> &a;
    Posted<T, ROWS> &posted;
    T x[BAND_PANEL][ROWS];

    FLAG_DEVICE BandPanel(const Stretch<T> &a, Posted<T, ROWS> &posted) : a(a), posted(posted)
    {
#pragma unroll
        for (int c = 0; c < BAND_PANEL; c++)
#pragma unroll
            for (int q = 0; q < ROWS; q++)
                x[c][q] = a.get(slot(q), c);
    }

    template <class Steps>
    FLAG_DEVICE void eliminate(Steps &steps)
    {
        bool stands[ROWS];
        int places[ROWS];
#pragma unroll
        for (int q = 0; q < ROWS; q++) {
            stands[q] = slot(q) <= a.below;
            places[q] = slot(q);
        }
#pragma unroll
        for (int s = 0; s < BAND_PANEL; s++) {
            const int p = steps.search(x[s], stands, places, s, s < a.steps);
            T u[BAND_PANEL];
#pragma unroll
            for (int c = s + 1; c < BAND_PANEL; c++)
                u[c] = from_slot(x[c], p);
            const int partner = from_slot(places, p);
#pragma unroll
            for (int q = 0; q < ROWS; q++) {
                const bool is_below = stands[q] & (slot(q) != p);
                const T multiplier = steps.multiplier(x[s][q]);
                const T l = is_below & (slot(q) < a.rows) ? multiplier : T{};
#pragma unroll
                for (int c = s + 1; c < BAND_PANEL; c++)
                    x[c][q] = steps.updated(x[c][q], l, u[c]);
                stands[q] = is_below | (slot(q) - a.below == s + 1);
                places[q] = places[q] == s ? partner : places[q];
                places[q] = slot(q) == p ? s : places[q];
                posted.multipliers[s][slot(q)] = l;
                posted.places[s][slot(q)] = places[q];
            }
        }
#pragma unroll
        for (int q = 0; q < ROWS; q++)
            if (places[q] < BAND_PANEL) {
                posted.pivot_slots[places[q]] = slot(q);
#pragma unroll
                for (int c = 0; c < BAND_PANEL; c++)
                    posted.upper[places[q]][c] = x[c][q];
            }
    }

    /* Every lane works out the next pivot for itself. What the rows above the diagonal come to hold
       is never stored. It gives a bit for each bad pivot. */
    FLAG_DEVICE unsigned take_roots()
    {
        Real<T> pivot = from_lane(real(x[0][0]), 0), own_pivot = 1;
#pragma unroll
        for (int s = 0; s < BAND_PANEL; s++) {
            const Real<T> scale = reciprocal_root(pivot);
            own_pivot = lane() == s ? pivot : own_pivot;
#pragma unroll
            for (int c = s + 1; c < BAND_PANEL; c++) {
                const T mirrored = from_lane(x[s][0], c) * scale;
                if (c == s + 1) {
                    const T next = make<T>(from_lane(real(x[c][0]), c));
                    pivot = real(less_product(next, mirrored, mirrored));
                }
#pragma unroll
                for (int q = 0; q < ROWS; q++)
                    x[c][q] = less_product(x[c][q], x[s][q] * scale, mirrored);
            }
#pragma unroll
            for (int q = 0; q < ROWS; q++)
                posted.multipliers[s][slot(q)] =
                    slot(q) == s ? make<T>(own_pivot) : x[s][q] * scale;
        }
        return __ballot_sync(~0U, !(own_pivot > 0));
    }
};

} // namespace flag
