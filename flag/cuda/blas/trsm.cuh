/* A solve with a small lower triangle and a few right-hand sides, of which each warp of a block
   holds PANEL rows as sums of the tensor cores. The warps solve their rows in turn, in shared
   memory. A barrier says that a warp has done so, and the later ones then take those rows off their
   own, with a block of the triangle that they fetched while they waited.

   Like the other solves, it multiplies by the reciprocals of the diagonal, after a range_shift
   where those would leave the range. */
#pragma once

#include "cuda/tile/flow.cuh"
#include "cuda/tile/panel.cuh"

namespace flag
{

template <class T>
constexpr int SIDES = WARP / PARTS<T>;

template <class T>
struct alignas(16) Stage {
    using W = Wide<T>;
    static constexpr int PITCH = padded<W>(SIDES<T>);

    W x[PANEL * PITCH]; /* by rows */
    W l[PANEL * PANEL]; /* the conjugate of the diagonal block, by columns */
    W reciprocals[PANEL];
    double shifts[PANEL];
};

/* Returns whether any element needs its shift. */
template <class T>
FLAG_DEVICE bool load_diagonal(Stage<T> &stage, const flag_view &l, int top, bool unit)
{
    using W = Wide<T>;
    constexpr int EACH = PANEL * PANEL / WARP;
    const int i = lane() % PANEL, left = lane() / PANEL;
    const bool exists = top + i < l.m;
    T held[EACH];
#pragma unroll
    for (int k = 0; k < EACH; k++)
        held[k] = exists && left + 2 * k < i ? element<T>(l, top + i, top + left + 2 * k) : T{};
    const W diagonal = exists && !unit ? load<T>(l, top + i, top + i) : make<W>(1.0);
#pragma unroll
    for (int k = 0; k < EACH; k++)
        stage.l[lane() + k * WARP] = conj_if(!l.conj, widen(held[k]));
    const double shift = range_shift<T>(diagonal);
    if (lane() < PANEL) {
        stage.reciprocals[i] = make<W>(1.0) / (diagonal * shift);
        stage.shifts[i] = shift;
    }
    return __any_sync(~0U, shift != 1.0);
}

/* A warp's rows. The block's shared memory starts with a Stage for each warp. */
template <class T>
struct HeldRows {
    using W = Wide<T>;
    static constexpr int PITCH = Stage<T>::PITCH, TILES = SIDES<T> / MMA_N, STEPS = PANEL / MMA_K;

    W sums[TILES][4];
    Stage<T> *const stages = &shared_as<Stage<T>>();
    const int row = warp() * PANEL + sum_row(0); /* this thread's first */

    /* Calls f(sum, i, j), counted from this thread's first element. */
    template <class F>
    FLAG_DEVICE void for_each(F f)
    {
#pragma unroll
        for (int n = 0; n < TILES; n++)
#pragma unroll
            for (int e = 0; e < 4; e++)
                f(sums[n][e], e / 2 * 8, n * MMA_N + e % 2);
    }

    FLAG_DEVICE Stage<T> &own() const
    {
        return stages[warp()];
    }

    FLAG_DEVICE W &staged(int i, int j) const
    {
        return own().x[(sum_row(0) + i) * PITCH + sum_column(0) + j];
    }

    FLAG_DEVICE void stage()
    {
        for_each([&](W &sum, int i, int j) { staged(i, j) = sum; });
    }

    /* For the warps from `first` to `end` - 1, after load_diagonal. The solution is left staged. */
    FLAG_DEVICE void solve(const flag_view &l, bool is_shifted, int first, int end)
    {
        constexpr int SOLVED = 1;
        const int rows = int(l.m) - row;
        const T *next = &element<T>(l, row, first * PANEL + lane() % 4);
#pragma unroll 1
        for (int s = first; s < warp(); s++, next += PANEL * l.cs) {
            T held[STEPS][4];
#pragma unroll
            for (int k = 0; k < STEPS; k++)
#pragma unroll
                for (int e = 0; e < 4; e++)
                    held[k][e] = e % 2 * 8 < rows
                                     ? next[e % 2 * 8 * l.rs + (k * MMA_K + e / 2 * 4) * l.cs]
                                     : T{};
            await(SOLVED, end - s);
#pragma unroll
            for (int k = 0; k < STEPS; k++) {
                W a[4], x[2];
#pragma unroll
                for (int e = 0; e < 4; e++)
                    a[e] = negated(conj_if(l.conj, widen(held[k][e])));
#pragma unroll
                for (int n = 0; n < TILES; n++) {
                    load_right<1, PITCH>(x, stages[s].x + k * MMA_K * PITCH + n * MMA_N, false);
                    mma<IS_HOPPER>(sums[n], a, x);
                }
            }
        }

        stage();
        __syncwarp();
        if (is_shifted)
            solve_block<PITCH, PANEL, SIDES<T>>(own().x, own().l, own().reciprocals, own().shifts);
        else
            solve_block<PITCH, PANEL, SIDES<T>>(own().x, own().l, own().reciprocals);
        signal(SOLVED, end - warp());
    }
};

} // namespace flag
