/* The rules of reductions. A rule has a Value that is zero when empty, and says how to get one from
   an element of a, how to merge two, and what to store in c. It computes in W. */
#pragma once

#include "cuda/common/fold.cuh"

namespace flag
{

template <class W>
FLAG_DEVICE Real<W> modulus(W x)
{
    if (imag(x) == 0)
        return fabs(real(x));
    return isnan(real(x)) || isnan(imag(x)) ? NAN : hypot(real(x), imag(x));
}

template <class W>
FLAG_DEVICE Real<W> sum_of_parts(W x)
{
    return fabs(real(x)) + fabs(imag(x));
}

template <class T, class W>
FLAG_DEVICE W load_as(const flag_view &v, FLAG_Dim i, FLAG_Dim j)
{
    const T x = element<T>(v, i, j);
    return conj_if(v.conj, make<W>(real(x), imag(x)));
}

template <class R>
FLAG_DEVICE void store_real(const flag_view &c, R x)
{
    if (c.type == FLAG_FLOAT)
        element<float>(c, 0, 0) = x;
    else
        element<double>(c, 0, 0) = x;
}

/* OP_COLUMN_DOTS, which is not WEIGHTED if b has no data. */
template <class T, bool WEIGHTED = true, class W = Wide<T>>
struct ColumnDots {
    using Value = W;

    FLAG_DEVICE static Value of(const flag_op &op, FLAG_Dim i, FLAG_Dim j)
    {
        const W x = load_as<T, W>(op.a, i, j);
        return WEIGHTED ? x * load_as<T, W>(op.b, i, j) : x;
    }
    FLAG_DEVICE static Value merge(Value p, Value q)
    {
        return p + q;
    }
    FLAG_DEVICE static void finish(const flag_op &op, Value sum)
    {
        element<T>(op.c, 0, 0) = make<T>(real(sum), imag(sum));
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
template <class T, bool SUMS, class W = Wide<T>>
struct Magnitudes {
    using Value = Real<W>;

    FLAG_DEVICE static Value of(const flag_op &op, FLAG_Dim i, FLAG_Dim j)
    {
        const W x = load_as<T, W>(op.a, i, j);
        return SUMS ? sum_of_parts(x) : modulus(x);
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

template <class T, class W = Wide<T>>
struct FirstLargest {
    struct Value {
        Real<W> size;
        FLAG_Dim position;
    };

    FLAG_DEVICE static Value of(const flag_op &op, FLAG_Dim i, FLAG_Dim)
    {
        return {sum_of_parts(load_as<T, W>(op.a, i, 0)), i};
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

template <class T, class W = Wide<T>>
struct SumOfSquares : SquaresIn<Real<W>> {
    using Value = typename SquaresIn<Real<W>>::Value;

    FLAG_DEVICE static Value of(const flag_op &op, FLAG_Dim i, FLAG_Dim j)
    {
        return SumOfSquares::square(load_as<T, W>(op.a, i, j));
    }
    FLAG_DEVICE static void finish(const flag_op &op, Value sums)
    {
        store_real(op.c, SumOfSquares::root(sums));
    }
};

} // namespace flag
