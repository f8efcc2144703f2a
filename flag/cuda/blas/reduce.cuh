/* The rules of reductions. A rule has a Value that is zero when empty, and says how to get one from
   an element of a, how to merge two, and what to store in c. */
#pragma once

#include "cuda/common/fold.cuh"

namespace flag
{

template <class W>
FLAG_DEVICE double modulus(W x)
{
    if (imag(x) == 0.0)
        return fabs(real(x));
    return isnan(real(x)) || isnan(imag(x)) ? nan("") : hypot(real(x), imag(x));
}

template <class W>
FLAG_DEVICE double sum_of_parts(W x)
{
    return fabs(real(x)) + fabs(imag(x));
}

FLAG_DEVICE void store_real(const flag_view &c, double x)
{
    if (c.type == FLAG_FLOAT)
        store<float>(c, 0, 0, x);
    else
        store<double>(c, 0, 0, x);
}

/* OP_COLUMN_DOTS, which is not WEIGHTED if b has no data. */
template <class T, bool WEIGHTED = true>
struct ColumnDots {
    using Value = Wide<T>;

    FLAG_DEVICE static Value of(const flag_op &op, FLAG_Dim i, FLAG_Dim j)
    {
        return WEIGHTED ? load<T>(op.a, i, j) * load<T>(op.b, i, j) : load<T>(op.a, i, j);
    }
    FLAG_DEVICE static Value merge(Value p, Value q)
    {
        return p + q;
    }
    FLAG_DEVICE static void finish(const flag_op &op, Value sum)
    {
        store<T>(op.c, 0, 0, sum);
    }
};

template <class T>
struct Dot : ColumnDots<T> {
    FLAG_DEVICE static void finish(const flag_op &op, Wide<T> sum)
    {
        const Wide<T> alpha = value_of<Wide<T>>(op.alpha);
        store<T>(op.c, 0, 0,
                 blend(alpha, sum, value_of<Wide<T>>(op.beta), load<T>(op.c, 0, 0), false));
    }
};

/* OP_ASUM or OP_MAX_ABS, in which a NaN wins. */
template <class T, bool SUMS>
struct Magnitudes {
    using Value = double;

    FLAG_DEVICE static Value of(const flag_op &op, FLAG_Dim i, FLAG_Dim j)
    {
        return SUMS ? sum_of_parts(load<T>(op.a, i, j)) : modulus(load<T>(op.a, i, j));
    }
    FLAG_DEVICE static Value merge(Value p, Value q)
    {
        return SUMS ? p + q : isnan(p) || p > q ? p : q;
    }
    FLAG_DEVICE static void finish(const flag_op &op, Value total)
    {
        store_real(op.c, total);
    }
};

template <class T>
struct FirstLargest {
    struct Value {
        double size;
        FLAG_Dim position;
    };

    FLAG_DEVICE static Value of(const flag_op &op, FLAG_Dim i, FLAG_Dim)
    {
        return {sum_of_parts(load<T>(op.a, i, 0)), i};
    }
    FLAG_DEVICE static Value merge(Value p, Value q)
    {
        if (p.size == q.size || (isnan(p.size) && isnan(q.size)))
            return p.position < q.position ? p : q;
        return isnan(p.size) || p.size > q.size ? p : q;
    }
    FLAG_DEVICE static void finish(const flag_op &op, Value best)
    {
        element<int32_t>(op.c, 0, 0) = int32_t(best.position);
    }
};

template <class T>
struct SumOfSquares : Squares {
    FLAG_DEVICE static Value of(const flag_op &op, FLAG_Dim i, FLAG_Dim j)
    {
        return square(load<T>(op.a, i, j));
    }
    FLAG_DEVICE static void finish(const flag_op &op, Value sums)
    {
        store_real(op.c, root(sums));
    }
};

} // namespace flag
