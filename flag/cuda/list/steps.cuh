/* The small operations, each by one whole block. Operands stay in global memory, where the L1 cache
   holds them. The caller puts a barrier after each, which also frees the shared memory. */
#pragma once

#include "backend/band_shape.h"
#include "backend/list.h"
#include "cuda/blas/map.cuh"
#include "cuda/blas/reduce.cuh"
#include "cuda/common/async_copy.cuh"
#include "cuda/common/column.cuh"
#include "cuda/common/launch.cuh"

namespace flag
{

/* More threads would spend longer on each entry's set-up, and have too few registers. */
constexpr int LIST_LEVELS = 9, LIST_THREADS = 1 << LIST_LEVELS, WARP_LEVELS = 5;

/* Threads that walk along a row together read at least whole sectors. */
constexpr int SECTOR_LEVELS = 3;

template <class T>
constexpr int LOADS_IN_FLIGHT = 8 / PARTS<T>;

static_assert(2 * MOST_SMALL_WORK <= LIST_THREADS * LIST_THREADS, "a thread to a triangle's row");

/* The least k with 2^k >= count, which is positive. */
FLAG_DEVICE int levels_for(int count)
{
    return 32 - __clz(count - 1);
}

/* The block as a grid of threads, with 2^levels neighbours along x. */
struct ThreadGrid {
    int x, y, along_x, along_y;

    FLAG_DEVICE explicit ThreadGrid(int levels)
        : x(threadIdx.x & ((1 << levels) - 1)), y(threadIdx.x >> levels), along_x(1 << levels),
          along_y(LIST_THREADS >> levels)
    {
    }
};

/* Warps go down the columns, and several share one if those are few. */
FLAG_DEVICE ThreadGrid grid_over(int m, int n)
{
    return ThreadGrid(max(min(levels_for(m), WARP_LEVELS), LIST_LEVELS - levels_for(n)));
}

template <class T>
FLAG_DEVICE void map_elements(const flag_op &op)
{
    const int m = op.c.m, n = op.c.n;
    const ThreadGrid grid = grid_over(m, n);
    if (grid.x >= m)
        return;
    const Wide<T> alpha = value_of<Wide<T>>(op.alpha);
    for (int j = grid.y; j < n; j += grid.along_y)
        for (int i = grid.x; i < m; i += grid.along_x)
            if (flag_region_holds(op.region, i, j))
                Map<T>::write(op, alpha, {}, Map<T>::read(op, i, j), i, j);
}

/* `region` of c := c + alpha a b, for a column a. A thread keeps a few adjacent elements of b, and
   goes down those rows of their columns that the region reaches. */
template <class T>
FLAG_DEVICE void add_rank_one(const flag_op &op)
{
    using W = Wide<T>;
    constexpr int HELD = LOADS_IN_FLIGHT<T>;
    const int m = op.c.m, n = op.c.n;
    const ThreadGrid grid = grid_over(m, pieces(n, HELD));
    const W alpha = value_of<W>(op.alpha);
    const flag_widths widths = flag_mapped_widths(&op);
    const int kl = widths.kl, ku = widths.ku;
    for (int left = grid.y * HELD; left < n && !is_zero(alpha); left += HELD * grid.along_y) {
        const int top = max(left - ku, 0) + grid.x, bottom = min(left + HELD + kl, m);
        Cursor<T> bs(op.b, 0, left, 0, 1), as(op.a, top, 0, grid.along_x, 0);
        Cursor<T> rows(op.c, top, left, grid.along_x, 0);
        W b[HELD];
#pragma unroll
        for (int k = 0; k < HELD; k++)
            b[k] = conj_if(op.b.conj, widen(bs.next_or_zero(left + k < n)));
#pragma unroll 1
        for (int i = top; i < bottom; i += grid.along_x) {
            const int first = min(max(i - kl - left, 0), HELD),
                      end = min(min(n, i + ku + 1) - left, HELD);
            const unsigned counted = ((1U << end) - 1) >> first << first;
            const W a = conj_if(op.a.conj, widen(as.next()));
            T *const row = &rows.next();
            T c[HELD] = {};
#pragma unroll
            for (int k = 0; k < HELD; k++)
                if (counted >> k & 1)
                    c[k] = row[k * op.c.cs];
#pragma unroll
            for (int k = 0; k < HELD; k++) {
                if (counted >> k & 1) {
                    const W sum = widen(c[k]) + scaled(alpha, a * b[k]);
                    row[k * op.c.cs] =
                        narrow<T>(op.hermitian && left + k == i ? make<W>(real(sum)) : sum);
                }
            }
        }
    }
}

/* Applies a rule of reduce.cuh. */
template <class Rule>
FLAG_DEVICE void reduce_elements(const flag_op &op)
{
    const unsigned m = op.a.m, count = m * unsigned(op.a.n);
    typename Rule::Value value{};
    for (unsigned k = threadIdx.x; k < count && threadIdx.x < FOLD_THREADS; k += FOLD_THREADS)
        value = Rule::merge(value, Rule::of(op, k % m, k / m));
    value = fold_threads<Rule>(value);
    if (threadIdx.x == 0)
        Rule::finish(op, value);
}

/* A value for each thread. */
template <class W>
FLAG_DEVICE W *shared_values()
{
    __shared__ W values[LIST_THREADS];
    return values;
}

/* c := alpha a b + beta c for a column c, or OP_TRMM with a lower triangle, where b is c and
   beta zero. Several threads share a row. If its elements are adjacent they are neighbours and
   add up by shuffles, and otherwise they meet in shared memory. Both make one pass over the rows of
   a triangle, with a barrier before the first store. */
template <class T, bool IS_TRIANGLE>
FLAG_DEVICE void multiply_column(const flag_op &op)
{
    using W = Wide<T>;
    constexpr int HELD = LOADS_IN_FLIGHT<T>;
    const flag_view &a = op.a, &b = IS_TRIANGLE ? op.c : op.b;
    const int m = a.m, depth = a.n, row_levels = min(levels_for(m), LIST_LEVELS);
    const bool by_rows = m < HELD || runs_along_rows(a);
    const int most_sharers = max(LIST_LEVELS - row_levels, IS_TRIANGLE ? 0 : SECTOR_LEVELS);
    const ThreadGrid grid(by_rows ? min(most_sharers, levels_for(pieces(depth, HELD)))
                                  : max(row_levels, WARP_LEVELS));
    const int share = by_rows ? grid.x : grid.y, sharers = by_rows ? grid.along_x : grid.along_y;
    const int row = by_rows ? grid.y : grid.x, rows = by_rows ? grid.along_y : grid.along_x;

    for (int top = 0; top < m; top += rows) {
        const int i = top + row;
        const bool stores = i < m && share == 0;
        const int end = i >= m ? 0 : IS_TRIANGLE ? i + !op.unit_diagonal : depth;
        const T old = stores ? element<T>(op.c, i, 0) : T{};
        W sum = IS_TRIANGLE && op.unit_diagonal ? widen(old) : W{};
        Cursor<T> as(a, i, share, 0, sharers), bs(b, share, 0, sharers, 0);
        for (int rest = end - share; rest > 0; rest -= HELD * sharers) {
            T held[HELD][2];
#pragma unroll
            for (int k = 0; k < HELD; k++) {
                held[k][0] = as.next_or_zero(k * sharers < rest);
                held[k][1] = bs.next_or_zero(k * sharers < rest);
            }
#pragma unroll
            for (int k = 0; k < HELD; k++)
                sum = plus_multiple(sum, conj_if(a.conj, widen(held[k][0])),
                                    conj_if(b.conj, widen(held[k][1])));
        }

        if (by_rows) {
            sum = column_sum(sum, sharers);
        } else if (sharers > 1) { /* and so this is the only pass */
            W *const sums = shared_values<W>();
            sums[threadIdx.x] = sum;
            __syncthreads();
            for (int k = 1; k < sharers && stores; k++)
                sum = sum + sums[k * rows + row];
        }
        if (IS_TRIANGLE)
            __syncthreads();
        if (stores)
            store<T>(op.c, i, 0,
                     blend(value_of<W>(op.alpha), sum, IS_TRIANGLE ? W{} : value_of<W>(op.beta),
                           widen(old), op.hermitian));
    }
}

template <class T>
constexpr int SOLVE_STRIP = WARP / PARTS<T> / PARTS<T>;

/* The dynamic shared memory of a list with a solve. Other lists leave that room to the L1 cache. */
template <class T>
using Fetched = T[2][SOLVE_STRIP<T>][WARP];

/* OP_TRSM with a lower triangle and one column, a row to a thread. The triangle goes through
   registers in strips of columns, each element loaded as its predecessor is used. The warp that has
   a strip's diagonal solves it, two columns to a round of shuffles, and passes that on through
   shared memory and a barrier. The next such warp could not wait for its loads, so it fetches to
   shared memory a strip ahead. */
template <class T>
FLAG_DEVICE void solve_column(const flag_op &op)
{
    using W = Wide<T>;
    constexpr int STRIP = SOLVE_STRIP<T>, LEAST_STEPS = 8;
    W *const solved = shared_values<W>();
    const int m = op.a.m, i = threadIdx.x, top = i - lane();
    const int end = i < m ? i : 0; /* of the row, without the diagonal */

    Cursor<T> row(op.a, i, 0, 0, 1);
    T held[STRIP] = {};
    W alpha = {}, x = {}, inverse = {}, solution = {};
    double shift = 1.0;
    if (i < m) {
        const W diagonal = op.unit_diagonal ? make<W>(1.0) : load<T>(op.a, i, i);
        x = load<T>(op.c, i, 0);
#pragma unroll
        for (int k = 0; k < STRIP; k++)
            held[k] = row.next_or_zero(k < end);
        alpha = value_of<W>(op.alpha);
        x = scaled(alpha, x);
        shift = range_shift<T>(diagonal);
        inverse = make<W>(1.0) / (diagonal * shift);
    }
    const bool is_shifted = __any_sync(~0U, shift != 1.0);

    for (int left = 0; left < m; left += STRIP) {
        const auto eliminate = [&](int k, W known, bool goes_on) {
            x = less_multiple(x, conj_if(op.a.conj, widen(held[k])), known);
            if (goes_on)
                held[k] = row.next_or_zero(STRIP + k < end - left);
        };
        const auto solve_strip = [&](bool shifts) {
#pragma unroll
            for (int k = 0; k < STRIP; k += 2) {
                if (k % LEAST_STEPS == 0 && left + k >= m)
                    break;
                const int next = left % WARP + k + 1;
                const W between = conj_if(op.a.conj, from_lane(widen(held[k]), next));
                const W next_inverse = from_lane(inverse, next), next_x = from_lane(x, next);
                const W first = from_lane(scaled(inverse, shifts ? x * shift : x), next - 1);
                const W rest = less_multiple(next_x, between, first);
                const W second =
                    scaled(next_inverse, shifts ? rest * from_lane(shift, next) : rest);
                solution = left + k == i ? first : left + k + 1 == i ? second : solution;
                eliminate(k, first, STRIP < WARP);
                eliminate(k + 1, second, STRIP < WARP);
            }
            if (i >= left && i < left + STRIP)
                solved[i] = solution;
        };
        const bool has_diagonal = left / WARP == warp();
        const bool is_next = left + STRIP == top && top < m;
        auto &diagonal = shared_as<Fetched<T>>()[warp() % 2];
        if (is_next) {
#pragma unroll
            for (int k = 0; k < STRIP; k++)
                copy_async<sizeof(T)>(&diagonal[k][lane()], &row.next(), top + k < end);
            commit_copies();
        } else if (has_diagonal && is_shifted)
            solve_strip(true);
        else if (has_diagonal)
            solve_strip(false);
        __syncthreads();
        if (is_next) {
            await_own_copies<0>();
            W sums[4] = {x}; /* one would be a long chain */
#pragma unroll
            for (int k = 0; k < STRIP; k++) {
                sums[k % 4] = less_multiple(sums[k % 4], conj_if(op.a.conj, widen(held[k])),
                                            solved[left + k]);
                held[k] = diagonal[k][lane()];
            }
            x = (sums[0] + sums[1]) + (sums[2] + sums[3]);
        } else if (left < top && top < m) {
#pragma unroll
            for (int k = 0; k < STRIP; k++)
                eliminate(k, solved[left + k], true);
        }
    }
    if (i < m)
        store<T>(op.c, i, 0, is_zero(alpha) ? W{} : solution);
}

/* OP_PERMUTE with one pivot. */
template <class T>
FLAG_DEVICE void exchange_rows(const flag_op &op, flag_failure *failure)
{
    const int offset = element<int32_t>(op.a, 0, 0);
    const bool stray = offset < 0 || offset >= op.c.m;
    if (stray && threadIdx.x == 0)
        record(failure, FLAG_ERROR_ARGUMENT, 1);
    for (int j = threadIdx.x; j < op.c.n && !stray && offset > 0; j += LIST_THREADS) {
        const T first = element<T>(op.c, 0, j), other = element<T>(op.c, offset, j);
        element<T>(op.c, 0, j) = other;
        element<T>(op.c, offset, j) = first;
    }
}

/* OP_REFLECT with one reflector. */
template <class T>
FLAG_DEVICE void reflect_columns(const flag_op &op)
{
    const int least = runs_along_rows(op.c) ? 0 : SECTOR_LEVELS;
    const ThreadGrid grid(max(LIST_LEVELS - levels_for(op.c.n), least));
    const Wide<T> tau = conj_if(!op.reversed, load<T>(op.b, 0, 0));
    for (int left = 0; left < op.c.n; left += grid.along_y)
        reflect_column<T, LOADS_IN_FLIGHT<T>>(op.a, tau, op.c, left + grid.y, grid.along_x);
}

/* The kinds that take one element, and one thread. */
template <class T>
FLAG_DEVICE void update_scalar(const flag_op &op, flag_failure *failure)
{
    if (op.kind == OP_SQRT) {
        take_root<T>(op.c, op.first_column, failure);
        return;
    }
    if (op.kind != OP_TTMM && is_bad_pivot(load<T>(op.c, 0, 0)))
        record(failure, FLAG_ERROR_SINGULAR, op.first_column + 1);
    if (op.kind != OP_CHECK)
        invert_or_square<T>(op.c, op.kind == OP_TRINV);
}

} // namespace flag
