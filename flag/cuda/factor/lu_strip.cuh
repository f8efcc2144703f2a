/* The way of a strip's pivot rows in lu_panel.cu, from the panel to the system that gives their
   part of U, and back. The windows start at the panel's first row and the strip's first column. */
#pragma once

#include "cuda/panel/strip.cuh"

namespace flag
{

/* The notes of a box that holds a row */
enum { POSITION, STORED_AT };

/* This stands first in a block's shared memory. */
template <class W>
struct PivotRows {
    System<W> system;
    Box pivot_rows[STRIP<W>]; /* each from its diagonal to the end of the strip */
};

/* The rows in full, in the workspace behind the mailboxes. */
template <class W>
using Collected = W[STRIP<W>][PANEL_WIDTH];
constexpr size_t COLLECTED_AT = GridExchange::SLOTS * GridExchange::BYTES_PER_SLOT;

/* Each block copies out those that it owns, or all would have to gather them element by element. */
template <class T, class W>
FLAG_PHASE void collect_pivot_rows(const Window<T> a, Collected<W> &collected)
{
    constexpr int EACH = PANEL_WIDTH / WARP;
    for (int i = warp(); i < STRIP<W>; i += blockDim.x / WARP) {
        const int stored_at = shared_as<PivotRows<W>>().pivot_rows[i].notes[STORED_AT];
        if (stored_at - blockIdx.x * blockDim.x >= blockDim.x)
            continue;
        W held[EACH];
#pragma unroll
        for (int k = 0, j = lane(); k < EACH; k++, j += WARP)
            held[k] = j < a.n ? widen(a(stored_at, j)) : W{};
#pragma unroll
        for (int k = 0, j = lane(); k < EACH; k++, j += WARP)
            collected[i][j] = held[k];
    }
}

/* After the grid's barrier. */
template <class W>
FLAG_PHASE void fetch_pivot_rows(int columns, const Collected<W> &collected)
{
    constexpr int BATCH = STRIP<W> / 2;
    const int j = threadIdx.x % PANEL_WIDTH, apart = blockDim.x / PANEL_WIDTH;
    for (int top = threadIdx.x / PANEL_WIDTH; top < STRIP<W> && j < columns; top += BATCH * apart) {
        W held[BATCH];
#pragma unroll
        for (int k = 0, i = top; k < BATCH; k++, i += apart)
            held[k] = i < STRIP<W> ? collected[i][j] : W{};
#pragma unroll
        for (int k = 0, i = top; k < BATCH; k++, i += apart)
            if (i < STRIP<W>)
                shared_as<System<W>>().columns[j][i] = held[k];
    }
}

/* The blocks share the columns. */
template <class T>
FLAG_PHASE void store_pivot_rows(const Window<T> a)
{
    using W = Wide<T>;
    auto &shared = shared_as<PivotRows<W>>();
    const int i = threadIdx.x % STRIP<T>, apart = gridDim.x * blockDim.x / STRIP<T>;
    Box &own = shared.pivot_rows[i];
    for (int j = threadIdx.x / STRIP<T> * gridDim.x + blockIdx.x; j < a.n; j += apart)
        if (j >= i)
            a(own.notes[STORED_AT], j) =
                narrow<T>(j < STRIP<T> ? own.at<W>(j - i) : shared.system.columns[j][i]);
}

} // namespace flag
