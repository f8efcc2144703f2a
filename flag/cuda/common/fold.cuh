/* What reductions share: a block's tree, and a sum of squares that stays in range. */
#pragma once

#include "kernel.cuh"

namespace flag
{

constexpr int FOLD_THREADS = 256;

/* Folds the values of the threads whose ranks are equal modulo `apart`, a power of two, into the
   first of them. They pass through shared memory, with a barrier per level. */
template <class Rule>
FLAG_DEVICE typename Rule::Value fold_threads(typename Rule::Value value, int apart = 1,
                                              unsigned rank = threadIdx.x)
{
    __shared__ typename Rule::Value values[FOLD_THREADS];
    for (int half = FOLD_THREADS / 2; half >= apart; half /= 2) {
        if (rank >= half && rank < 2 * half)
            values[rank] = value;
        __syncthreads();
        if (rank < half)
            value = Rule::merge(value, values[rank + half]);
    }
    __syncthreads();
    return value;
}

/* Blue's method: tiny and huge numbers are scaled before they are squared, in sums of their own. */
template <class R>
struct SquaresIn {
    struct Value {
        R tiny, middle, huge;
    };
    static constexpr bool IS_SINGLE = std::is_same_v<R, float>;
    static constexpr R BOUND = IS_SINGLE ? 0x1p48 : 0x1p480, SCALE = IS_SINGLE ? 0x1p80 : 0x1p600;

    FLAG_DEVICE static Value square(R x)
    {
        if (fabs(x) < 1 / BOUND)
            return {(x * SCALE) * (x * SCALE), 0, 0};
        if (fabs(x) > BOUND)
            return {0, 0, (x / SCALE) * (x / SCALE)};
        return {0, x * x, 0};
    }
    FLAG_DEVICE static Value square(Complex<R> x)
    {
        return merge(square(x.re), square(x.im));
    }
    FLAG_DEVICE static Value merge(Value p, Value q)
    {
        return {p.tiny + q.tiny, p.middle + q.middle, p.huge + q.huge};
    }
    FLAG_DEVICE static R root(Value sums)
    {
        if (sums.tiny == 0 && sums.huge == 0)
            return sqrt(sums.middle);
        const R lesser = hypot(sqrt(sums.tiny) / SCALE, sqrt(sums.middle));
        return isnan(lesser) ? lesser : hypot(lesser, sqrt(sums.huge) * SCALE);
    }
};

using Squares = SquaresIn<double>;

} // namespace flag
