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

/* The diagonal blocks of l and r. */
template <class S>
struct Triangles {
    using T = typename S::T;
    static constexpr int LAST = S::SIZE - PANEL; /* the first row of the last square */
    enum Which { L, R };

    /* A column of a square on the diagonal: the diagonal element times the unit, those below it,
       and then zeros. The padding avoids bank conflicts. */
    struct alignas(16) Column {
        T at[PANEL + 16 / sizeof(T)];
    } columns[2][S::SIZE];

    /* The other squares. Those of r fill the space above those of l, in the opposite order. */
    T rectangle[LAST > 0 ? LAST *S::PITCH : 1];

    FLAG_DEVICE Strided<T, 1, S::PITCH> square(Which which, int top, int left)
    {
        const Strided<T, 1, S::PITCH> all = {rectangle};
        return which == L ? all.from(top, left) : all.from(LAST - top, LAST - PANEL - left);
    }

    FLAG_DEVICE void load(Which which, const Window<T> &from, bool conj, Real<T> sign, Real<T> unit)
    {
        S::read(from, true, [&](int i, int j, T x) {
            const int top = i & -PANEL, left = j & -PANEL;
            x = i >= j && i < from.m ? conj_if(conj, x) * (i == j ? sign * unit : sign) : T{};
            if (top == left)
                columns[which][j].at[(i - j) & (PANEL - 1)] = x;
            if (top > left)
                square(which, top, left)(i - top, j - left) = x;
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

/* The square at (top, left) of an m x n tile. */
template <class S, class X>
FLAG_DEVICE void solve_square(const Triangles<S> &triangles, X x, int top, int left, int m, int n,
                              Real<typename S::T> unit)
{
    using T = typename S::T;
    const int rows = min(PANEL, m - top), columns = min(PANEL, n - left);
    const bool has_row = lane() < PANEL;
    const int line = lane() % PANEL;
    const unsigned length = line >= (has_row ? rows : columns) ? 0 : has_row ? columns : rows;
    const auto *of_l = &triangles.columns[triangles.L][top];
    const auto *of_r = &triangles.columns[triangles.R][left];
    const auto *along = has_row ? of_r : of_l;
    const T own = (has_row ? of_l : of_r)[line].at[0];

    T sums[PANEL] = {}; /* from the lane's place on */
    T inverse = inverse_of(own + along[0].at[0]);
    if (lane() == 0)
        sums[0] = x(top, left);
#pragma unroll 2
    for (int step = 0; step < rows + columns - 1; step++) {
        const unsigned ahead = step - line, place = ahead % PANEL, next = (ahead + 1) % PANEL;
        const T crossing = from_lane(sums[0], has_row ? PANEL + place : place);
        const T next_diagonal = along[next].at[0];
        const T next_given = has_row && ahead + 1 < length ? x(top + line, left + next) : T{};
        const auto column = along[place];
        const T solved = ahead < length ? (sums[0] + crossing) * unit * inverse : T{};
        sums[1] = sums[1] + next_given;
#pragma unroll
        for (int k = 1; k < PANEL; k++)
            sums[k - 1] = less_multiple(sums[k], column.at[k], solved);
        inverse = inverse_of(own + next_diagonal);
        if (has_row && ahead < length)
            x(top + line, left + place) = solved;
    }
}

/* Returns to all threads whether the m x n solution is finite. Any element that is not spreads to
   the last one, even through zeros. It starts and ends with a barrier. */
template <class S, class X>
FLAG_DEVICE bool substitute(Triangles<S> &triangles, X x, int m, int n, Real<typename S::T> unit)
{
    using T = typename S::T;
    const int top = warp() * PANEL, last = (m - 1) / PANEL * PANEL + (n - 1) / PANEL * PANEL;
    for (int left = -top; top + left <= last; left += PANEL) {
        __syncthreads();
        if (top >= m || left < 0 || left >= n)
            continue;
        if constexpr (S::SIZE > PANEL) {
            WarpSums<T, PANEL> sums;
#pragma unroll 1
            for (int k = 0; k < top; k += PANEL)
                sums.add(triangles.square(triangles.L, top, k), x.from(k, left).transposed());
#pragma unroll 1
            for (int k = 0; k < left; k += PANEL)
                sums.add(x.from(top, k), triangles.square(triangles.R, left, k));
            sums.for_each([&](T &sum, int i, int j) { sum = x(top + i, left + j) - sum; });
            sums.for_each([&](T sum, int i, int j) { x(top + i, left + j) = sum; });
            __syncwarp();
        }
        solve_square(triangles, x, top, left, m, n, unit);
    }
    __syncthreads();
    return is_finite(x(m - 1, n - 1));
}

} // namespace flag::sylvester
