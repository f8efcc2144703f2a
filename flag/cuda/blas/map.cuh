/* What an element-wise operation does to one element. Reading and writing are two steps, so that a
   thread can have the loads of several elements under way. */
#pragma once

#include "core/random.h"
#include "cuda/common/kernel.cuh"

namespace flag
{

template <class T>
struct Map {
    using W = Wide<T>;

    /* As they are stored. */
    struct Inputs {
        T a, c;
    };

    static constexpr unsigned READS_A = 1U << OP_COPY | 1U << OP_SWAP | 1U << OP_AXPY |
                                        1U << OP_PRODUCT | 1U << OP_QUOTIENT | 1U << OP_SIGN_ROWS |
                                        1U << OP_UNIT_LOWER;
    static constexpr unsigned READS_C =
        ~(1U << OP_FILL | 1U << OP_COPY | 1U << OP_UNIT_LOWER | 1U << OP_RANDOM);

    FLAG_DEVICE static Inputs read(const flag_op &op, FLAG_Dim i, FLAG_Dim j)
    {
        Inputs in{};
        if (READS_A >> op.kind & 1) {
            const FLAG_Dim column = op.a.n == 1 ? 0 : j;
            in.a = is_complex<T> && op.a.type != op.c.type
                       ? make<T>(element<Real<T>>(op.a, i, column))
                       : element<T>(op.a, i, column);
        }
        if (READS_C >> op.kind & 1)
            in.c = element<T>(op.c, i, j);
        return in;
    }

    FLAG_DEVICE static W updated(const flag_op &op, W alpha, W a, W c, FLAG_Dim i, FLAG_Dim j)
    {
        switch (op.kind) {
        case OP_FILL:
            return alpha;
        case OP_AXPY:
            return c + scaled(alpha, a);
        case OP_SCALE:
            return is_zero(alpha) ? W{} : scaled(alpha, c);
        case OP_DIVIDE:
            return op.pivoting && is_zero(alpha) ? c : c / alpha;
        case OP_PRODUCT:
            return scaled(a, c);
        case OP_QUOTIENT:
            return c / a;
        case OP_SIGN_ROWS:
            return scaled(alpha * copysign(1.0, real(a)), c);
        case OP_UNIT_LOWER:
            return i > j ? a : make<W>(i == j);
        case OP_COUNT:
            return c + alpha * double(i + 1);
        case OP_SHIFT:
            return c + alpha;
        case OP_REAL_PART:
            return make<W>(real(c));
        case OP_RECIPROCAL:
            return make<W>(1.0 / real(c));
        case OP_RANDOM: {
            const flag_view shape = op.banded ? op.a : op.c;
            return make<W>(flag_random_part(op.seed, shape, i, j, 0),
                           flag_random_part(op.seed, shape, i, j, 1));
        }
        default:
            return a;
        }
    }

    /* Plain copies skip the wide type, and so keep every NaN as it is. */
    FLAG_DEVICE static void write(const flag_op &op, W alpha, W, Inputs in, FLAG_Dim i, FLAG_Dim j)
    {
        T &c = element<T>(op.c, i, j);
        if (op.kind == OP_SWAP) {
            c = in.a;
            element<T>(op.a, i, j) = in.c;
        } else if (op.kind == OP_COPY && !op.a.conj) {
            c = in.a;
        } else if (op.kind != OP_AXPY || !is_zero(alpha)) {
            c = narrow<T>(updated(op, alpha, conj_if(op.a.conj, widen(in.a)), widen(in.c), i, j));
        }
    }
};

/* The same OP_GEMM or OP_SYRK, as a product of a and b in `region` of c. */
inline flag_op as_general_product(flag_op op)
{
    if (op.kind == OP_SYRK) {
        op.kind = OP_GEMM;
        op.b = flag_conj_if(op.hermitian, flag_transposed(op.a));
        op.region = REGION_LOWER;
    }
    return op;
}

/* OP_TRINV or OP_TTMM for a 1 x 1 c, but for the check. */
template <class T>
FLAG_DEVICE void invert_or_square(const flag_view &c, bool invert)
{
    using W = Wide<T>;
    const W x = load<T>(c, 0, 0);
    store<T>(c, 0, 0, invert ? make<W>(1.0) / x : make<W>(real(x) * real(x) + imag(x) * imag(x)));
}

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
