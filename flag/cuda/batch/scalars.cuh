/* The scalar steps of LU and QR in the precision of the elements, safe over its whole range. */
#pragma once

#include "cuda/common/candidate.cuh"
#include "cuda/common/reflector.cuh"

namespace flag
{

template <class T>
constexpr bool is_single = std::is_same_v<Real<T>, float>;

template <class T>
FLAG_DEVICE Candidate candidate(T x, int position)
{
    if constexpr (is_single<T>) {
        constexpr int NOT_A_NUMBER = 0x7f800001;
        const float size = is_complex<T> ? fabs(real(x)) + fabs(imag(x)) : real(x);
        Candidate c;
        c.high = position == NOWHERE ? 0 : min(__float_as_int(size) & INT_MAX, NOT_A_NUMBER) + 1;
        c.position = position;
        return c;
    } else {
        return Candidate(x, position);
    }
}

/* Whether a pivot is so far from the ends of the range that `inverse` serves. */
template <class T>
FLAG_DEVICE bool is_moderate(T pivot)
{
    constexpr Real<T> LEAST = is_single<T> ? 0x1p-60 : 0x1p-500;
    const Real<T> size = is_complex<T> ? fabs(real(pivot)) + fabs(imag(pivot)) : fabs(real(pivot));
    return size > LEAST && size < 1 / LEAST;
}

/* A complex pivot on the real axis gets the inverse that a real one would. */
template <class T>
FLAG_DEVICE T inverse(T pivot)
{
    if constexpr (is_complex<T>) {
        const bool is_real = pivot.im == 0;
        return (is_real ? T{1, 0} : conj_if(true, pivot)) *
               reciprocal(is_real ? pivot.re : square(pivot));
    } else {
        return reciprocal(pivot);
    }
}

/* The multiplier for any other pivot. A zero one leaves its column as it is. */
template <class T>
FLAG_PHASE T quotient(T x, T pivot)
{
    return is_zero(pivot) ? x : narrow<T>(widen(x) / widen(pivot));
}

/* A column whose sum of squares has left the middle of the range sums them again, after it is
   multiplied by this power of two. Once is enough for any finite column. */
template <class T>
struct Rescaling {
    using R = Real<T>;
    static constexpr R LEAST = is_single<T> ? 0x1p-80 : NEGLIGIBLE;
    static constexpr R MOST = is_single<T> ? 0x1p100 : 0x1p900;
    static constexpr R UP = is_single<T> ? 0x1p100 : 0x1p800;
    static constexpr R DOWN = is_single<T> ? 0x1p-80 : 0x1p-600;

    R factor = 1, undo = 1;

    FLAG_DEVICE static bool is_needed(R total)
    {
        return total < LEAST || total > MOST;
    }

    Rescaling() = default;

    FLAG_DEVICE explicit Rescaling(R total)
    {
        factor = total < LEAST ? UP : total > MOST ? DOWN : 1;
        undo = total < LEAST ? 1 / UP : total > MOST ? 1 / DOWN : 1;
    }
};

} // namespace flag
