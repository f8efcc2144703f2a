/* l X + X r^T = C for one tile in shared memory.

   The squares of an anti-diagonal are independent, so each has a warp, and a barrier leads to the
   next anti-diagonal. The warp first subtracts the products with the earlier squares. It then goes
   along the anti-diagonals of its square, with a lane for each row and one for each column. A lane
   holds the sums for the rest of its line in registers. Where a row meets a column, their lanes
   exchange their sums and both have that element of X. */
#pragma once

#include "shape.cuh"

namespace flag::sylvester
{

/* The two diagonal blocks. Their strict triangles share a square, with r turned by half a circle.
 */
template <class S>
struct Triangles {
    using T = typename S::T;
    static constexpr int PITCH = S::PITCH;

    T square[PANEL + S::SIZE * PITCH + PANEL]; /* a lane reads past the end of its column */
    T diagonals[2][S::SIZE];                   /* times the unit */

    FLAG_DEVICE Strided<T, 1, PITCH> l()
    {
        return {square + PANEL};
    }
    FLAG_DEVICE Strided<T, -1, -PITCH> r()
    {
        return {&l()(S::SIZE - 1, S::SIZE - 1)};
    }

    /* A lane that has yet to start multiplies what it reads by zero, so all must be finite. */
    FLAG_DEVICE void clear()
    {
        for (int k = threadIdx.x; k < int(sizeof square / sizeof(T)); k += S::THREADS)
            square[k] = T{};
    }

    template <class To>
    FLAG_DEVICE static void load(const Window<T> &from, bool conj, Real<T> sign, Real<T> unit,
                                 To to, T *diagonal)
    {
        S::for_each(from, [&](int i, int j) {
            const T x = i >= j && i < from.m ? conj_if(conj, from(i, j)) * sign : T{};
            if (i >= j)
                (i == j ? diagonal[i] : to(i, j)) = i == j ? x * unit : x;
        });
    }
};

/* For a d between epsilon squared and a few. */
template <class T>
FLAG_DEVICE T inverse_of(T d)
{
    if constexpr (is_complex<T>)
        return conj_if(true, d) * reciprocal(square(d));
    else
        return reciprocal(d);
}

/* The square at (top, left) of an m x n tile. Returns whether this lane has met no overflow. */
template <class S, class X>
FLAG_DEVICE bool solve_square(Triangles<S> &triangles, X x, int top, int left, int m, int n,
                              Real<typename S::T> unit)
{
    using T = typename S::T;
    const int rows = min(PANEL, m - top), columns = min(PANEL, n - left);
    const bool has_row = lane() < PANEL;
    const int line = lane() % PANEL, direction = has_row ? -1 : 1;
    const unsigned length = line >= (has_row ? rows : columns) ? 0 : has_row ? columns : rows;
    const T own =
        has_row ? triangles.diagonals[0][top + line] : triangles.diagonals[1][left + line];
    const T *others = has_row ? triangles.diagonals[1] + left : triangles.diagonals[0] + top;
    const T *corner = has_row ? &triangles.r()(left, left) : &triangles.l()(top, top);

    T sums[PANEL] = {}; /* from the lane's place on */
    bool is_sound = true;
    T inverse = inverse_of(own + others[0]);
#pragma unroll 1
    for (int step = 0; step < rows + columns - 1; step++) {
        const unsigned ahead = step - line;
        const int place = ahead % PANEL;
        const T *column = corner + direction * place * (S::PITCH + 1);
        T multipliers[PANEL];
#pragma unroll
        for (int k = 1; k < PANEL; k++)
            multipliers[k] = column[direction * k];
        const T next_inverse = inverse_of(own + others[(place + 1) % PANEL]);
        T &element = x(top + line, left + place);
        const T mine = has_row ? sums[0] + element : sums[0];
        const T both = mine + from_lane(mine, has_row ? PANEL + place : place);
        const T solved = ahead < length ? both * unit * inverse : T{};
        inverse = next_inverse;
#pragma unroll
        for (int k = 1; k < PANEL; k++)
            sums[k - 1] = less_multiple(sums[k], multipliers[k], solved);
        if (has_row && ahead < length)
            element = solved;
        is_sound &= is_finite(solved);
    }
    return is_sound;
}

/* Returns to all threads whether the m x n solution is finite. It starts and ends with a barrier.
 */
template <class S, class X>
FLAG_DEVICE bool substitute(Triangles<S> &triangles, X x, int m, int n, Real<typename S::T> unit)
{
    using T = typename S::T;
    bool is_sound = true;
    const int top = warp() * PANEL, last = (m - 1) / PANEL * PANEL + (n - 1) / PANEL * PANEL;
    for (int left = -top; top + left <= last; left += PANEL) {
        __syncthreads();
        if (top >= m || left < 0 || left >= n)
            continue;
        if constexpr (S::SIZE > PANEL) {
            WarpSums<T, PANEL> sums;
#pragma unroll 1
            for (int k = 0; k < top; k += PANEL)
                sums.add(triangles.l().from(top, k), x.from(k, left).transposed());
#pragma unroll 1
            for (int k = 0; k < left; k += PANEL)
                sums.add(x.from(top, k), triangles.r().from(left, k));
            sums.for_each(
                [&](T sum, int i, int j) { x(top + i, left + j) = x(top + i, left + j) - sum; });
            __syncwarp();
        }
        is_sound &= solve_square(triangles, x, top, left, m, n, unit);
    }
    return __syncthreads_and(is_sound);
}

} // namespace flag::sylvester
