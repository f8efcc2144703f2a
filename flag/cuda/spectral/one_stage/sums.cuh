/* The sums of the reductions in one stage, and the range in which they are safe. */
#pragma once

#include "cuda/common/exponent.cuh"
#include "cuda/common/reflector.cuh"
#include "layout.cuh"

namespace flag::one_stage
{

/* The x of lane l ^ distance. Unlike from_lane, it takes no register for that lane. */
template <class T>
FLAG_DEVICE T from_partner(T x, int distance)
{
    if constexpr (is_complex<T>)
        return {from_partner(x.re, distance), from_partner(x.im, distance)};
    else
        return __shfl_xor_sync(~0U, x, distance);
}

/* The sum over the lanes that are equal modulo `apart`, a power of two */
template <class T>
FLAG_DEVICE T sum_of_lanes(T x, int apart = 1)
{
#pragma unroll
    for (int distance = WARP / 2; distance > 0 && distance >= apart; distance /= 2)
        x = x + from_partner(x, distance);
    return x;
}

/* Lane l gets the sum of term(first + l % N) over its N neighbouring lanes. Each level of the tree
   halves the columns that a lane has, so N - 1 shuffles serve them all. */
template <int N, class F>
FLAG_DEVICE auto transposed_sums(F term, int lane, int first = 0)
{
    if constexpr (N == 1) {
        return term(first);
    } else {
        const auto low = transposed_sums<N / 2>(term, lane, first);
        const auto high = transposed_sums<N / 2>(term, lane, first + N / 2);
        const bool is_high = lane & N / 2;
        return (is_high ? high : low) + from_partner(is_high ? low : high, N / 2);
    }
}

/* The sum of term(k) for N values of k */
template <int N, class F>
FLAG_DEVICE auto tree_sum(F term, int first = 0)
{
    if constexpr (N == 1)
        return term(first);
    else
        return tree_sum<N / 2>(term, first) + tree_sum<N / 2>(term, first + N / 2);
}

/* The same for at least `count` of them, where the others must be zeros. */
template <int N, class F>
FLAG_DEVICE auto padded_sum(int count, F term)
{
    if constexpr (N > 2)
        if (count <= N / 2)
            return padded_sum<N / 2>(count, term);
    return tree_sum<N>(term);
}

/* The sum of `count` numbers, at most N, that lie STRIDE apart */
template <int N, int STRIDE, class T>
FLAG_DEVICE T strided_sum(const T *terms, int count)
{
    return padded_sum<N>(count,
                         [&](int k) { return k == 0 || k < count ? terms[k * STRIDE] : T{}; });
}

/* A sum over up to N warps, with a barrier between its two steps. It starts as zeros. */
template <class R, int N>
struct alignas(16) BlockSum {
    R parts[N];

    FLAG_DEVICE void add(int part, R term)
    {
        term = sum_of_lanes(term);
        if (lane() == 0)
            parts[part] = term;
    }

    FLAG_DEVICE R total(int count) const
    {
        return padded_sum<N>(N <= 4 ? N : count, [&](int k) { return parts[k]; });
    }
};

/* The kernels scale the matrix by a power of two, to as large as leaves room for sums of squares.
   A column whose squares still underflow is negligible. */
template <class T>
FLAG_DEVICE Real<T> scale_for(Exponent<T> largest)
{
    constexpr int EXPONENT = Exponent<T>::IS_SINGLE ? 36 : 300;
    largest.bits = max(largest.bits - EXPONENT * Exponent<T>::ONE, 0);
    return largest.scale();
}

template <class T>
FLAG_DEVICE Reflector<T> reflector_of(T alpha, Real<T> squares)
{
    const bool is_negligible = !is_scaled<T> && square(alpha) + squares < Real<T>(0x1p-100);
    return Reflector<T>(is_negligible ? make<T>(real(alpha)) : alpha, is_negligible ? 0 : squares);
}

} // namespace flag::one_stage
