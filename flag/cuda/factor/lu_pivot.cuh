/* How the LU panels compare pivots, and divide by them. */
#pragma once

#include "cuda/common/candidate.cuh"
#include "cuda/common/launch.cuh"

namespace flag
{

/* As shared_as. The shuffle keeps the address in a register, where the compiler would derive it
   from a slow special register at each use. */
template <class S>
FLAG_DEVICE S &shared_in_register()
{
    const unsigned address = __cvta_generic_to_shared(&shared_as<S>());
    return *static_cast<S *>(__cvta_shared_to_generic(__shfl_sync(~0U, address, lane())));
}

template <class T>
FLAG_DEVICE Real<T> size_of(T x)
{
    return is_complex<T> ? fabs(real(x)) + fabs(imag(x)) : real(x);
}

/* The leading 32 bits of the size, as a float that compares alike, or is NaN for the largest. */
template <class T>
FLAG_DEVICE float leading_bits(T x)
{
    if constexpr (std::is_same_v<Real<T>, float>)
        return fabsf(size_of(x));
    else
        return fabsf(__int_as_float(__double2hiint(size_of(x))));
}

FLAG_DEVICE float max_or_nan(float x, float y)
{
    asm("max.NaN.f32 %0, %0, %1;" : "+f"(x) : "f"(y));
    return x;
}

/* Whether this lane alone has the warp's largest key, which goes to `leader` and to the warp's
   place in `leaders`. */
FLAG_DEVICE bool leads_alone(unsigned key, unsigned &leader, unsigned (&leaders)[WARP])
{
    leader = __reduce_max_sync(~0U, key);
    if (lane() == 0)
        leaders[warp()] = leader;
    return __ballot_sync(~0U, key == leader) == 1U << lane();
}

/* After that and a barrier. The places of warps that do not exist hold zeros. */
FLAG_DEVICE bool beats_other_warps(unsigned leader, const unsigned (&leaders)[WARP])
{
    return __all_sync(~0U, (leaders[lane()] < leader) | (lane() == warp()));
}

/* That of the block's best candidate, by all bits. `finalists` has a place for each warp. */
FLAG_DEVICE int best_position(Candidate own, Candidate *finalists)
{
    if (own.best_lane() == lane())
        finalists[warp()] = own;
    __syncthreads();
    own = lane() < blockDim.x / WARP ? finalists[lane()] : Candidate();
    return __shfl_sync(~0U, own.position, own.best_lane());
}

/* Whether the square of a size with these bits is far from the ends of the range. */
template <class T>
FLAG_DEVICE bool is_moderate(float bits)
{
    constexpr Real<T> MOST = sizeof(Real<T>) == sizeof(float) ? 0x1p60 : 0x1p480;
    return (bits > leading_bits(1 / MOST)) & (bits < leading_bits(MOST));
}

/* For a moderate pivot. A step of Newton's method makes the product with the reciprocal as good as
   the quotient, so that equal rows cancel. */
template <class T>
struct Divider {
    T pivot, inverse;

    FLAG_DEVICE Divider(T pivot, T inverse) : pivot(pivot), inverse(inverse)
    {
    }

    FLAG_DEVICE explicit Divider(T pivot) : pivot(pivot)
    {
        if constexpr (is_complex<T>)
            inverse = conj_if(true, pivot) * reciprocal(square(pivot));
        else
            inverse = reciprocal(pivot);
    }

    FLAG_DEVICE T operator()(T x) const
    {
        const T q = x * inverse;
        return plus_multiple(q, less_multiple(x, q, pivot), inverse);
    }
};

/* For any pivot. */
template <class T>
FLAG_PHASE T quotient(T x, T pivot)
{
    return is_zero(pivot) || is_zero(x) ? x : narrow<T>(widen(x) / widen(pivot));
}

template <class T>
FLAG_DEVICE T multiplier(T x, T pivot)
{
    const T l = Divider<T>(pivot)(x);
    return is_moderate<T>(leading_bits(pivot)) ? l : quotient(x, pivot);
}

} // namespace flag
