/* What the kernels of L D L' share: the stored triangle, and division by a block of D. */
#pragma once

#include "backend/ldl.h"
#include "cuda/common/exponent.cuh"
#include "cuda/common/launch.cuh"
#include "kernels.h"

namespace flag::ldl
{

constexpr int MOST_COLUMNS = FLAG_LDL_WIDEST + 1;

/* The block's shared memory. The compiler would work its address out anew for each use, from a
   special register that is slow to read. */
template <class S>
FLAG_DEVICE S &pinned_shared()
{
    unsigned address = __cvta_generic_to_shared(&shared_as<S>());
    asm volatile("" : "+r"(address));
    return *static_cast<S *>(__cvta_shared_to_generic(address));
}

/* A view of member k, from an element on. */
template <class T>
struct Matrix {
    T *data;
    FLAG_Dim rs, cs;

    template <class View>
    FLAG_DEVICE Matrix(const View &v, FLAG_Dim k, FLAG_Dim i = 0, FLAG_Dim j = 0)
        : data(static_cast<T *>(v.data) + k * v.ms + i * v.rs + j * v.cs), rs(v.rs), cs(v.cs)
    {
    }

    FLAG_DEVICE T &operator()(int i, int j = 0) const
    {
        return data[i * rs + j * cs];
    }

    /* The element or its mirror image, whichever is in the lower triangle */
    FLAG_DEVICE T &stored(int i, int j) const
    {
        return (*this)(max(i, j), min(i, j));
    }
};

/* Whether a block of D reaches from column j - 1 of member k into column j. */
template <class T>
FLAG_DEVICE bool continues_block(const flag_op &op, FLAG_Dim k, int j)
{
    return j > 0 && !is_zero(Matrix<T>(op.b, k)(j - 1));
}

/* As flag_ldl_size, in the precision of the element */
FLAG_DEVICE float size_of(float x)
{
    return fminf(fabsf(x), INFINITY);
}

FLAG_DEVICE double size_of(double x)
{
    constexpr int INFINITE = Exponent<double>::FIELD;
    const int high = __double2hiint(x) & INT_MAX;
    return __hiloint2double(min(high, INFINITE), high < INFINITE ? __double2loint(x) : 0);
}

FLAG_DEVICE float size_of(Complex<float> x)
{
    const bool has_size = isfinite(x.re) & isfinite(x.im);
    return has_size ? fminf(fabsf(x.re) + fabsf(x.im), FLT_MAX) : INFINITY;
}

FLAG_DEVICE double size_of(Z x)
{
    return flag_ldl_size(x.re, x.im);
}

/* After each column of a search. The very first is like a second one that replaces the first. */
FLAG_DEVICE flag_ldl_choice choice_after(bool is_first, bool is_rook, flag_ldl_sizes first,
                                         flag_ldl_sizes column)
{
    return !is_first                   ? flag_ldl_choose(is_rook, first, column)
           : flag_ldl_suffices(column) ? TAKE_SECOND
                                       : SEARCH_ON;
}

FLAG_DEVICE bool replaces_first(flag_ldl_choice choice)
{
    return choice == TAKE_SECOND || choice == SEARCH_ON;
}

template <class T>
FLAG_DEVICE T real_if(bool is_real, T x)
{
    return is_real ? make<T>(real(x)) : x;
}

/* How a column of L = W inv(D) follows from the same column of W and from its partner, which is
   the other one of a block of order 2. It computes in the type C. */
template <class T, class C = Wide<T>>
struct Inverse {
    using R = Real<C>;

    C weight, factor;
    R shift;     /* a power of two, which takes the divisor close to 1 */
    int partner; /* as an offset, so 0 for a block of order 1 */

    FLAG_DEVICE T of(T own, T partners) const
    {
        const C x = partner == 0 ? as<C>(own) : weight * as<C>(own) - as<C>(partners);
        return as<T>(x * shift * factor);
    }

    /* A zero pivot has only zeros below it. */
    FLAG_DEVICE static Inverse single(T d)
    {
        const R shift = shift_for(d);
        return {{}, is_zero(d) ? C{} : inverted(as<C>(d) * shift), shift, 0};
    }

    /* The block is divided by its subdiagonal, which keeps the determinant near -1. */
    FLAG_DEVICE static void pair(bool hermitian, T first, T below, T second, Inverse *columns)
    {
        const R shift = shift_for(below);
        const C by_below = inverted(as<C>(below) * shift), by_above = conj_if(hermitian, by_below);
        const C upper = as<C>(first) * shift * by_above, lower = as<C>(second) * shift * by_below;
        const C factor = inverted(upper * lower - make<C>(1));
        columns[0] = {lower, factor * by_above, shift, 1};
        columns[1] = {upper, factor * by_below, shift, -1};
    }

private:
    template <class To, class From>
    FLAG_DEVICE static To as(From x)
    {
        return make<To>(real(x), imag(x));
    }

    FLAG_DEVICE static R shift_for(T x)
    {
        return Exponent<C>().with(as<C>(x)).scale();
    }

    FLAG_DEVICE static C inverted(C x)
    {
        if constexpr (is_complex<C>)
            return conj_if(true, x) * reciprocal(square(x));
        else
            return reciprocal(x);
    }
};

} // namespace flag::ldl
