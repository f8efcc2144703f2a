/* Folding each row of a band into one value. A block takes a tile of neighbouring rows and deals
   the elements of each among several threads, whose values meet in fold_threads. The order depends
   on the shape and the strides alone. */
#pragma once

#include "backend/band_shape.h"
#include "cuda/common/fold.cuh"

namespace flag
{

/* The rows of a tile. Short rows take a thread each, and the cache joins their loads. In a longer
   one, neighbouring threads of a warp read neighbouring addresses, whichever way those run. */
inline int rows_per_tile(const flag_op &op)
{
    constexpr int SHORT_ROW = 32, CONTIGUOUS_ROWS = 8;
    if (flag_min(op.kl + op.ku + 1, op.a.n) <= SHORT_ROW)
        return FOLD_THREADS;
    return runs_along_rows(op.a) ? CONTIGUOUS_ROWS : WARP;
}

/* The whole block calls this for the tile of op.a that starts at row `top`. Thread t < rows gets
   the value of row top + t. `take(value, i, j)` adds an element to a value. */
template <class Rule, class Take>
FLAG_DEVICE typename Rule::Value fold_rows(const flag_op &op, FLAG_Dim top, int rows, Take take)
{
    const int parts = FOLD_THREADS / rows;
    const FLAG_Dim i = top + threadIdx.x % rows;
    const flag_span own = flag_band_span(op.a.n, op.ku, op.kl, i);
    const FLAG_Dim end = i < op.a.m ? own.end : 0;

    /* Rows that are dealt out start together, and so stay in one column. */
    const FLAG_Dim first = parts == 1 ? own.first : flag_max(top - op.kl, 0);
    typename Rule::Value value{};
#pragma unroll 4
    for (FLAG_Dim j = first + threadIdx.x / rows; j < end; j += parts)
        if (j >= own.first)
            take(value, i, j);
    return fold_threads<Rule>(value, rows);
}

} // namespace flag
