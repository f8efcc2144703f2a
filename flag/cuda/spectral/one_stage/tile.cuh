/* A warp's part of the matrix. */
#pragma once

#include "sums.cuh"

namespace flag::one_stage
{

/* Calls f(k) with a constant k, as registers take no other index. The empty statements differ, so
   the compiler does not merge the cases again. */
template <int N, int K = 0, class F>
FLAG_DEVICE void with_constant(int k, F f)
{
    if constexpr (N == 1) {
        f(K);
        asm volatile("" ::"n"(K));
    } else if (k & N / 2) {
        with_constant<N / 2, K + N / 2>(k, f);
    } else {
        with_constant<N / 2, K>(k, f);
    }
}

/* For each of the block's columns: its product with a vector from each warp, and one element. */
template <class S>
struct alignas(16) ColumnResults {
    using T = typename S::T;

    T sums[S::COLUMNS], row[S::COLUMNS];

    FLAG_DEVICE T sum(const Place<S> &place, int l) const
    {
        const int count = place.row_warps();
        return strided_sum<S::ROWS / S::TILE_ROWS, S::W>(sums + (l & -S::W) * count + l % S::W,
                                                         count);
    }
};

template <class S>
struct Tile {
    using T = typename S::T;
    static constexpr int R = S::R, W = S::W;

    /* Where a panel starts, in the block and in the matrix */
    struct Start {
        int local, column;
    };

    const Place<S> place;
    T *const second; /* the thread's panel in shared memory, which has the earlier columns */
    const Start of_second = start(0), of_held = start(place.has_two_panels());
    T held[R][W];

    FLAG_DEVICE Tile(const Place<S> &place, T *seconds)
        : place(place), second(seconds + place.warp * R * W * WARP + place.thread % WARP)
    {
    }

    FLAG_DEVICE bool reaches(int j) const
    {
        return of_held.column + W > j;
    }

    /* Calls f(start, at) for each of the warp's panels that reaches column j of the matrix, where
       at(r, c) is an element of the thread. */
    template <class F>
    FLAG_DEVICE void each_panel(int j, F f)
    {
        if (place.has_two_panels() && of_second.column + W > j)
            f(of_second, [this](int r, int c) -> T & { return second[(c * R + r) * WARP]; });
        if (reaches(j))
            f(of_held, [this](int r, int c) -> T & { return held[r][c]; });
    }

    /* Calls f(x, i, j) for each element x of the thread, with its place in the matrix. */
    template <class F>
    FLAG_DEVICE void each_element(F f)
    {
        each_panel(0, [&](Start start, auto at) {
#pragma unroll
            for (int c = 0; c < W; c++)
#pragma unroll
                for (int r = 0; r < R; r++)
                    f(at(r, c), place.row(r), start.column + c);
        });
    }

    /* One pass over the panels that reach column j. Each element becomes updated(x, r, start, c).
       The results are the sums of conj(x[r]) times the new elements, and their row i. */
    template <class Update>
    FLAG_DEVICE void update_and_multiply(int j, Update updated, const T (&x)[R], int i,
                                         ColumnResults<S> &results)
    {
        each_panel(j, [&](Start start, auto at) {
            const auto product = [&](int c) {
                T sum = {};
#pragma unroll
                for (int r = 0; r < R; r++)
                    sum = plus_dot(sum, x[r], at(r, c) = updated(at(r, c), r, start, c));
                return sum;
            };
            const int lane = place.thread % WARP;
            const T sum = sum_of_lanes(transposed_sums<W>(product, lane), W);
            if (lane < W)
                results.sums[start.local * place.row_warps() + place.row_warp * W + lane] = sum;
            if (i / S::TILE_ROWS == place.row_warp)
                with_constant<R>(i / WARP, [&](int r) {
                    if (lane == i % WARP)
#pragma unroll
                        for (int c = 0; c < W; c++)
                            results.row[start.local + c] = at(r, c);
                });
        });
    }

private:
    FLAG_DEVICE Start start(int turn) const
    {
        const int local = (turn * place.layout.groups + place.group) * W;
        return {local, S::IS_BLOCK_GROUP ? uniform(place.column(local)) : local};
    }
};

} // namespace flag::one_stage
