/* Multisection for a scaled matrix in shared memory. A few lanes look for each value. In a round
   they count the eigenvalues below evenly spaced places of its interval, and keep one of the parts.
   Values that share an interval try the same places, so they come out in order even where rounding
   makes the counts stumble. */
#pragma once

#include "backend/sturm.h"
#include "cuda/common/kernel.cuh"

namespace flag
{

/* Rows are counted in stretches, and the matrix is padded to a whole number of them. */
constexpr int STURM_STRETCH = 16;

__host__ __device__ constexpr int padded_sturm_rows(FLAG_Dim order)
{
    return int(pieces(order, STURM_STRETCH)) * STURM_STRETCH;
}

/* Row i of the matrix with the elements d(k) and e(k), and the square of that before its diagonal.
   Rows beyond the matrix have positive pivots. */
template <bool IS_BIDIAGONAL>
struct alignas(16) SturmRow {
    double diagonal, square;

    template <class D, class E>
    FLAG_DEVICE static SturmRow of(int order, int i, D d, E e)
    {
        const double beside = i > 0 && i < order ? e(i - 1) : 0.0;
        return {i < order ? d(i) : 2 * STURM_BOUND, beside * beside};
    }
    FLAG_DEVICE double shifted(double x) const
    {
        return diagonal - x;
    }
};

/* The Golub-Kahan form is padded with zeros instead, which are below its singular values. */
template <>
struct SturmRow<true> {
    double square;

    template <class D, class E>
    FLAG_DEVICE static SturmRow of(int order, int i, D d, E e)
    {
        const double beside = i == 0 || i >= order ? 0.0 : i % 2 == 1 ? d(i / 2) : e(i / 2 - 1);
        return {beside * beside};
    }
    FLAG_DEVICE double shifted(double x) const
    {
        return -x;
    }
};

/* The negative pivots so far for the shift x, and the last one */
struct SturmCount {
    double x, pivot = 1.0;
    int negative = 0;

    /* Pivots are the quotients of successive minors, whose recurrence has one dependent operation
       for each row. It starts high, since minors grow slowly and may shrink fast. If they leave the
       range, or die out at a zero, the stretch is done again by divisions. */
    template <class Row>
    FLAG_DEVICE void add(const Row *rows, int count)
    {
        constexpr int AHEAD = 4;
        Row loaded[AHEAD] = {rows[0], rows[1], rows[2], rows[3]};
#pragma unroll 1
        for (int left = count; left > 0; left -= STURM_STRETCH, rows += STURM_STRETCH) {
            const Row *const following = left > STURM_STRETCH ? rows + STURM_STRETCH : rows;
            double before = 0x1p800, minor = pivot * before;
            unsigned signs = unsigned(__double2hiint(pivot)) >> 31;
#pragma unroll
            for (int i = 0; i < STURM_STRETCH; i++) {
                const Row row = loaded[i % AHEAD];
                loaded[i % AHEAD] =
                    (i + AHEAD < STURM_STRETCH ? rows : following)[(i + AHEAD) % STURM_STRETCH];
                const double next = fma(row.shifted(x), minor, -row.square * before);
                before = minor;
                minor = next;
                signs = __funnelshift_l(__double2hiint(next), signs, 1);
            }
            const double last = minor * reciprocal(before);
            if (__builtin_expect(is_in_range(before, last), true)) {
                pivot = last;
                negative += __popc((signs ^ signs >> 1) & ((1U << STURM_STRETCH) - 1));
            } else {
                divide_through(rows);
            }
        }
    }

private:
    FLAG_DEVICE static bool is_in_range(double before, double last)
    {
        return (fabs(before) > STURM_LEAST_PIVOT) & (fabs(last) > STURM_LEAST_PIVOT) &
               (fabs(last) < 1 / STURM_LEAST_PIVOT);
    }

    template <class Row>
    FLAG_DEVICE void divide_through(const Row *rows)
    {
#pragma unroll 2
        for (int i = 0; i < STURM_STRETCH; i++) {
            pivot = flag_sturm_pivot(fma(-rows[i].square, reciprocal(pivot), rows[i].shifted(x)));
            negative += pivot < 0;
        }
    }
};

/* Value j, for all lanes of a warp, in groups of a power of two. A value in the lowest binades is
   taken for zero, which spares the others a wait for its divisions. */
template <class F>
FLAG_DEVICE double multisect(flag_sturm sturm, FLAG_Dim j, int lanes, F add_all_rows)
{
    constexpr int VANISHING_BINADES = 8;
    const int rank = lane() & (lanes - 1);
    const unsigned group = ~0U >> (WARP - lanes) << (lane() - rank);
    const uint64_t inverse = UINT64_MAX / (lanes + 1);
    sturm.order = padded_sturm_rows(sturm.order);
    const int index = flag_sturm_index(sturm, j);
    int64_t low = flag_sturm_first_place(sturm), high = flag_sturm_last_place(sturm);
    const auto vanishes = [&] {
        return max(-low, high) <= int64_t(VANISHING_BINADES) << sturm.digits;
    };
    for (int64_t step = high - low; step > 1;) {
        step = int64_t(__umul64hi(step, inverse)) + 1; /* the quotient, rounded up */
        const int64_t place = min(low + (rank + 1) * step, high);
        SturmCount count = {vanishes() ? STURM_BOUND : flag_sturm_number_at(sturm, place)};
        add_all_rows(count);
        low += step * __popc(__ballot_sync(~0U, count.negative <= index && place < high) & group);
        high = min(low + step, high);
    }
    return vanishes() ? 0.0 : flag_sturm_number_at(sturm, low);
}

} // namespace flag
