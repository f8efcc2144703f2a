/* What the kernels for bulge chasing share. They compute in the precision of the elements. */
#pragma once

#include "backend/chase.h"
#include "chase.h"
#include "cuda/common/exponent.cuh"
#include "cuda/common/launch.cuh"
#include "cuda/common/reflector.cuh"
#include "cuda/tile/mma.cuh"

namespace flag
{

/* Members of an OP_CHASE, as a kernel's parameter. */
struct Chase {
    flag_view band, left, right;
    int kl;
    int members;
    bool is_hermitian;

    FLAG_DEVICE Chase member(int number) const
    {
        return {flag_member(band, number),
                flag_member(left, number),
                flag_member(right, number),
                kl,
                1,
                is_hermitian};
    }
};

/* Calls `launch` on `most` members at a time. */
template <class F>
FLAG_Error chase_in_turns(const flag_op &op, FLAG_Dim most, F launch)
{
    const FLAG_Dim count = flag_member_count(op.c);
    FLAG_Error error = FLAG_SUCCESS;
    for (FLAG_Dim first = 0; first < count && error == FLAG_SUCCESS; first += most) {
        const FLAG_Dim members = flag_min(most, count - first);
        const flag_op some = flag_members_op(&op, first, members);
        error = launch(
            Chase{some.c, some.a, some.b, int(op.kl), int(members), flag_chases_hermitian(&op)});
    }
    return error;
}

/* A block has up to 16 groups of whole warps, each with a barrier of its own. They may reach
   it at different instructions, which bar.sync would not allow. */
constexpr int MOST_GROUPS = 16;

FLAG_DEVICE void meet(int group, int threads)
{
    __syncwarp();
    asm volatile("barrier.sync %0, %1;" ::"r"(group), "r"(threads) : "memory");
}

template <class T>
FLAG_DEVICE T conjugate(T x)
{
    return conj_if(true, x);
}

/* warp_sum. In double precision, two products with ones take half the time of its shuffles. */
template <class R>
FLAG_DEVICE R quick_sum(R x)
{
    if constexpr (std::is_same_v<R, double>) {
        double fours[2] = {}, all[2] = {};
        mma_8x8x4(fours[0], fours[1], 1.0, x);
        mma_8x8x4(all[0], all[1], fours[0] + fours[1], 1.0);
        return all[0];
    } else {
        return warp_sum(x);
    }
}

/* The reflector for a column that a warp holds. `each` calls a function on the lane's elements
   below the head alpha. A column is scaled only if its squares come near the ends of the range. */
template <class T>
class WarpReflector
{
public:
    using R = Real<T>;

    T tau;
    R beta;

    template <class Each>
    FLAG_DEVICE WarpReflector(T alpha, Each each)
    {
        constexpr R BOUND = sizeof(R) == sizeof(float) ? 0x1p60 : 0x1p500;
        R squares = sum_of_squares(each);
        Reflector<T> reflector(alpha, squares);
        beta = reflector.beta;
        if (const R total = square(alpha) + squares; total < 1 / BOUND || total > BOUND) {
            Exponent<T> exponent;
            each([&](T x) { exponent.with(x); });
            exponent.bits = __reduce_max_sync(~0U, exponent.with(alpha).bits);
            shift = exponent.scale();
            reflector = Reflector<T>(alpha * shift, sum_of_squares(each));
            beta = reflector.beta / shift;
        }
        tau = reflector.tau;
        scale = reflector.scale;
    }

    /* The element of the vector for one of the column, below the head */
    FLAG_DEVICE T operator()(T x) const
    {
        return x * shift * scale;
    }

private:
    R shift = 1;
    T scale;

    template <class Each>
    FLAG_DEVICE R sum_of_squares(Each each) const
    {
        R squares = 0;
        each([&](T x) { squares += square(x * shift); });
        return quick_sum(squares);
    }
};

} // namespace flag
