/* What an element-wise operation does to one element. */
#pragma once

#include "core/random.h"
#include "cuda/common/kernel.cuh"

namespace flag
{

template <class T>
struct Map {
    using W = Wide<T>;

    FLAG_DEVICE static W updated(const flag_op &op, W alpha, FLAG_Dim i, FLAG_Dim j)
    {
        switch (op.kind) {
        case OP_FILL:
            return alpha;
        case OP_AXPY:
            return load<T>(op.c, i, j) + scaled(alpha, load<T>(op.a, i, j));
        case OP_SCALE:
            return is_zero(alpha) ? W{} : scaled(alpha, load<T>(op.c, i, j));
        case OP_DIVIDE:
            return op.pivoting && is_zero(alpha) ? load<T>(op.c, i, j)
                                                 : load<T>(op.c, i, j) / alpha;
        case OP_SCALE_ROWS:
            return scaled(load<T>(op.a, i, 0), load<T>(op.c, i, j));
        case OP_SIGN_ROWS:
            return scaled(alpha * copysign(1.0, real(load<T>(op.a, i, 0))), load<T>(op.c, i, j));
        case OP_UNIT_LOWER:
            return i > j ? load<T>(op.a, i, j) : make<W>(i == j);
        case OP_COUNT:
            return load<T>(op.c, i, j) + alpha * double(i + 1);
        case OP_SHIFT:
            return load<T>(op.c, i, j) + alpha;
        case OP_REAL_PART:
            return make<W>(real(load<T>(op.c, i, j)));
        case OP_RECIPROCAL:
            return make<W>(1.0 / real(load<T>(op.c, i, j)));
        case OP_RANDOM:
            return make<W>(flag_random_part(op.seed, op.c, i, j, 0),
                           flag_random_part(op.seed, op.c, i, j, 1));
        default:
            return load<T>(op.a, i, j);
        }
    }

    /* Plain copies skip the wide type, and so keep every NaN as it is. */
    FLAG_DEVICE static void apply(const flag_op &op, W alpha, W, FLAG_Dim i, FLAG_Dim j)
    {
        T &c = element<T>(op.c, i, j);
        if (op.kind == OP_SWAP) {
            const T held = c;
            c = element<T>(op.a, i, j);
            element<T>(op.a, i, j) = held;
        } else if (op.kind == OP_COPY && !op.a.conj) {
            c = element<T>(op.a, i, j);
        } else if (op.kind != OP_AXPY || !is_zero(alpha)) {
            c = narrow<T>(updated(op, alpha, i, j));
        }
    }
};

template <class T>
FLAG_DEVICE void take_root(const flag_view &c, FLAG_Dim column, flag_failure *failure)
{
    const double pivot = real(load<T>(c, 0, 0));
    if (pivot > 0.0)
        store<T>(c, 0, 0, make<Wide<T>>(sqrt(pivot)));
    else
        record(failure, FLAG_ERROR_NOT_POSITIVE_DEFINITE, column + 1);
}

} // namespace flag
