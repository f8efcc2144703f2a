/* QR of a stretch. For each column, every warp works out the reflector for itself, two rows to a
   lane, and applies it to its share of the later columns. The column's one barrier ends that, and
   only then is it overwritten. */
#pragma once

#include "cuda/common/exponent.cuh"
#include "cuda/common/reflector.cuh"
#include "stretch.cuh"

namespace flag
{

constexpr int REFLECTED_ROWS = 2, REFLECTED_AT_ONCE = 4, MOST_REFLECTING_WARPS = 16;

inline int reflecting_warps(const flag_op &op)
{
    return flag_max(1,
                    flag_min(pieces(Extent(op).beside, REFLECTED_AT_ONCE), MOST_REFLECTING_WARPS));
}

/* Column j of a stretch, in the rows that step `top` reaches. */
template <class T>
struct ReachedColumn {
    T head, tail[REFLECTED_ROWS];

    FLAG_DEVICE static int row(int q)
    {
        return 1 + lane() + q * WARP;
    }

    FLAG_DEVICE void load(const Stretch<T> &a, int top, int j)
    {
        head = a.at(top, j);
#pragma unroll
        for (int q = 0; q < REFLECTED_ROWS; q++)
            tail[q] = row(q) <= a.below ? a.at(top + row(q), j) : T{};
    }

    FLAG_DEVICE void store(const Stretch<T> &a, int top, int j) const
    {
        if (lane() == 0)
            a.at(top, j) = head;
#pragma unroll
        for (int q = 0; q < REFLECTED_ROWS; q++)
            if (row(q) <= a.below && top + row(q) < a.rows)
                a.at(top + row(q), j) = tail[q];
    }

    /* Turns it into its finished form, and gives tau. */
    FLAG_DEVICE T make_reflector()
    {
        auto exponent = Exponent<T>().with(head).with(tail[0]).with(tail[1]);
        exponent.bits = __reduce_max_sync(~0U, exponent.bits);
        const Real<T> scale = exponent.scale();
        const Reflector<T> h(head * scale,
                             warp_sum(square(tail[0] * scale) + square(tail[1] * scale)));
        head = make<T>(h.beta / scale);
#pragma unroll
        for (int q = 0; q < REFLECTED_ROWS; q++)
            tail[q] = tail[q] * scale * h.scale;
        return h.tau;
    }

    FLAG_DEVICE void reflect(const ReachedColumn &v, T tau)
    {
        T product = {};
#pragma unroll
        for (int q = 0; q < REFLECTED_ROWS; q++)
            product = plus_dot(product, v.tail[q], tail[q]);
        const T share = conj_if(true, tau) * (head + warp_sum(product));
#pragma unroll
        for (int q = 0; q < REFLECTED_ROWS; q++)
            tail[q] = less_multiple(tail[q], v.tail[q], share);
        head = head - share;
    }
};

/* The block calls this. */
template <class T>
FLAG_DEVICE void reflect_stretch(const Stretch<T> &a, const flag_view &taus)
{
    const int warps = blockDim.x / WARP;
    for (int j = 0; j < a.steps; j++) {
        ReachedColumn<T> own, later[REFLECTED_AT_ONCE];
        own.load(a, j, j);
        const T tau = own.make_reflector();
        const int last = min(j + a.beside, a.columns - 1);
        for (int left = j + 1 + warp(); left <= last; left += REFLECTED_AT_ONCE * warps) {
#pragma unroll
            for (int k = 0, c = left; k < REFLECTED_AT_ONCE; k++, c += warps) {
                later[k].load(a, j, c <= last ? c : left);
                later[k].reflect(own, tau);
            }
            __syncwarp();
#pragma unroll
            for (int k = 0, c = left; k < REFLECTED_AT_ONCE; k++, c += warps)
                if (c <= last)
                    later[k].store(a, j, c);
        }
        if (threadIdx.x == 0)
            element<T>(taus, a.left + j, 0) = tau;
        __syncthreads();
        if (warp() == 0)
            own.store(a, j, j);
    }
    __syncthreads();
}

} // namespace flag
