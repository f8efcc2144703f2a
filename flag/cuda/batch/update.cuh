/* The products that bring the trailing matrix of a member in shared memory up to date with the
   panel at column k. Each has a plain form, and one for the tensor cores.

   That one works on transposes, 16 columns and 8 rows at a time, with the columns and the depth
   renumbered. A lane's elements then are neighbours, and the banks have no conflicts. */
#pragma once

#include "panel.cuh"

namespace flag
{

/* How a group's warps share a grid of tasks: along the first dimension as far as that goes. */
struct Tasks {
    int first[2] = {0, 0}, step[2] = {1, 1};

    FLAG_DEVICE Tasks(int warps, int count)
    {
        if (warps == 1)
            return;
        step[0] = max(1, min(warps, count));
        step[1] = small_quotient(warps, step[0]);
        first[1] = small_quotient(warp(), step[0]);
        first[0] = first[1] < step[1] ? warp() - first[1] * step[0] : count;
    }

    FLAG_DEVICE static int small_quotient(int x, int y)
    {
        return int(__fdividef(float(x) + 0.5F, float(y)));
    }
};

/* The first of this lane's two columns in a step, and of its two rows. */
FLAG_DEVICE int own_column()
{
    return lane() / 8 + lane() / 4 % 2 * 4;
}

FLAG_DEVICE int own_row()
{
    return lane() % 4 * 2;
}

/* From row `top` down, each column j beyond the panel loses the panel's product with `factors(j)`.
   A thread keeps two rows of the panel. */
template <class T, int LANES, class Factors>
FLAG_DEVICE void update_by_threads(const Group<LANES> &group, const Rectangle<T> &c, int k, int top,
                                   Factors factors)
{
    constexpr int ROWS = 2, COLUMNS = 2, HEIGHT = ROWS * LANES;
    const Tasks tasks(group.warps(), (c.m - top + HEIGHT - 1) / HEIGHT);
#pragma unroll 1
    for (int i = top + tasks.first[0] * HEIGHT + group.rank % WARP; i < c.m;
         i += tasks.step[0] * HEIGHT) {
        const int rows[ROWS] = {i, i + LANES};
        Strip<T> l[ROWS];
#pragma unroll
        for (int p = 0; p < ROWS; p++)
#pragma unroll
            for (int q = 0; q < NB<T>; q++)
                l[p][q] = rows[p] < c.m ? c(rows[p], k + q) : T{};
#pragma unroll 1
        for (int j = k + NB<T> + tasks.first[1] * COLUMNS; j < c.n; j += tasks.step[1] * COLUMNS) {
            const int columns[COLUMNS] = {j, min(j + 1, c.n - 1)};
            T x[COLUMNS][ROWS];
#pragma unroll
            for (int r = 0; r < COLUMNS; r++) {
                const Strip<T> u = factors(columns[r]);
#pragma unroll
                for (int p = 0; p < ROWS; p++) {
                    x[r][p] = rows[p] < c.m ? c(rows[p], columns[r]) : T{};
#pragma unroll
                    for (int q = 0; q < NB<T>; q++)
                        x[r][p] = less_multiple(x[r][p], l[p][q], u[q]);
                }
            }
#pragma unroll
            for (int r = 0; r < COLUMNS; r++)
#pragma unroll
                for (int p = 0; p < ROWS; p++)
                    if (rows[p] < c.m)
                        c(rows[p], columns[r]) = x[r][p];
        }
    }
}

template <class Factors>
FLAG_DEVICE void update_by_warps(const Group<WARP> &group, const Rectangle<double> &c, int k,
                                 int top, Factors factors)
{
    constexpr int STEPS = 2; /* at a time */
    const int left = k + NB<double>;
    const Tasks tasks(group.warps(), (c.n - left + MMA_M - 1) / MMA_M);
#pragma unroll 1
    for (int j = left + uniform(tasks.first[0]) * MMA_M; j < c.n; j += tasks.step[0] * MMA_M) {
        const int columns[2] = {j + own_column(), j + own_column() + 8};
        double u[4];
#pragma unroll
        for (int r = 0; r < 2; r++) {
            const Pair x = Pair::at(factors(min(columns[r], c.n - 1))[own_row()]);
            u[r] = negated(x[0]);
            u[r + 2] = negated(x[1]);
        }
#pragma unroll 1
        for (int i = top + uniform(tasks.first[1]) * STEPS * MMA_N; i < c.m;
             i += tasks.step[1] * STEPS * MMA_N) {
            double x[STEPS][4] = {};
            const auto for_each_pair = [&](int s, auto visit) {
#pragma unroll
                for (int r = 0; r < 2; r++)
                    if (columns[r] < c.n && i + s * MMA_N < c.m)
                        visit(x[s][2 * r], x[s][2 * r + 1],
                              Pair::at(c(i + s * MMA_N + own_row(), columns[r])));
            };
#pragma unroll
            for (int s = 0; s < STEPS; s++) {
                const int row = (i + s * MMA_N < c.m ? i + s * MMA_N : i) + lane() / 4;
                for_each_pair(
                    s, [](double &x0, double &x1, const Pair from) { x0 = from[0], x1 = from[1]; });
                mma<IS_HOPPER>(x[s], u, {c(row, k + own_row()), c(row, k + own_row() + 1)});
            }
#pragma unroll
            for (int s = 0; s < STEPS; s++)
                for_each_pair(s, [](double x0, double x1, Pair &to) { to = {x0, x1}; });
        }
    }
}

template <class T, int LANES, class Factors>
FLAG_DEVICE void update_trailing(const Group<LANES> &group, const Rectangle<T> &c, int k, int top,
                                 Factors factors)
{
    if constexpr (takes_tensor_cores<T, LANES> && !is_complex<T>)
        update_by_warps(group, c, k, top, factors);
    else
        update_by_threads(group, c, k, top, factors);
}

/* Calls keep(q, j, x) with the product x of column k + q, conjugated, and column k + j, from row k
   down. The padding must be zero. Neighbouring lanes share a column if there are few. */
template <class T, int LANES, class Keep>
FLAG_DEVICE void project_by_threads(const Group<LANES> &group, const Rectangle<T> &c, int k,
                                    Keep keep)
{
    using Vector = Strip<T, VECTOR<T>>;
    const int columns = c.n - k;
    int log = 0;
    while (2 << log <= LANES && columns << (log + 1) <= group.size)
        log++;
    const int slice = group.rank & ((1 << log) - 1);
#pragma unroll 1
    for (int first = 0; first < columns; first += group.size >> log) {
        const int j = first + (group.rank >> log);
        T sums[NB<T>] = {};
#pragma unroll 1
        for (int i = k + slice * VECTOR<T>; i < c.m && j < columns; i += VECTOR<T> << log) {
            const Vector x = Vector::at(c(i, k + j));
#pragma unroll
            for (int q = 0; q < NB<T>; q++) {
                const Vector v = Vector::at(c(i, k + q));
#pragma unroll
                for (int e = 0; e < VECTOR<T>; e++)
                    sums[q] = plus_dot(sums[q], v[e], x[e]);
            }
        }
        sum_over_lanes<1>(sums, 0, 1 << log);
#pragma unroll
        for (int q = 0; q < NB<T>; q++)
            if (slice == 0 && j < columns)
                keep(q, j, sums[q]);
    }
}

template <class Keep>
FLAG_DEVICE void project_by_warps(const Group<WARP> &group, const Rectangle<double> &c, int k,
                                  Keep keep)
{
    const int columns = c.n - k;
#pragma unroll 1
    for (int first = uniform(group.rank / WARP) * MMA_M; first < columns;
         first += group.warps() * MMA_M) {
        const int j = first + own_column();
        double sums[4] = {};
#pragma unroll 4
        for (int top = k; top < c.m; top += MMA_K) {
            const int i = top + own_row();
            const Pair x = Pair::at(c(i, k + min(j, columns - 1)));
            const Pair y = Pair::at(c(i, k + min(j + 8, columns - 1)));
            const Pair v = Pair::at(c(i, k + own_column()));
            mma<IS_HOPPER>(sums, {x[0], y[0], x[1], y[1]}, v.x);
        }
#pragma unroll
        for (int e = 0; e < 4; e++)
            if (j + e / 2 * 8 < columns)
                keep(lane() % 4 + e % 2 * 4, j + e / 2 * 8, sums[e]);
    }
}

template <class T, int LANES, class Keep>
FLAG_DEVICE void project(const Group<LANES> &group, const Rectangle<T> &c, int k, Keep keep)
{
    if constexpr (takes_tensor_cores<T, LANES> && !is_complex<T>)
        project_by_warps(group, c, k, keep);
    else
        project_by_threads(group, c, k, keep);
}

} // namespace flag
