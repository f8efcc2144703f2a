/* What the earlier tiles contribute to a tile: products of strips that may have any strides.

   Slabs of both strips go through registers into one of two buffers in shared memory, while the
   warps multiply those in the other. One barrier for each slab publishes a buffer, and frees the
   other. */
#pragma once

#include "shape.cuh"

namespace flag::sylvester
{

/* The rows of a tile, in whole slabs. Element (i, k) counts as zero unless k - i lies in a range,
   which cuts the stored half out of a Hermitian matrix. */
template <class T>
struct Strip {
    Window<T> window;
    bool conj;
    int from = INT_MIN, to = INT_MAX;
};

/* One thread's share of slab after slab. */
template <class S>
class Reader
{
    using T = typename S::T;
    static constexpr int COUNT = S::SIZE * PANEL / S::THREADS;

    T held[COUNT];
    const T *next;
    FLAG_Dim step, slab_step;
    int place, place_step; /* in a buffer */
    int skew, skew_step;   /* k - i */
    int count;             /* of the elements that lie within the rows */
    const int from, to;
    const bool conj;

public:
    /* Along rows, half a warp takes 4 x 4 elements, which then meet no bank conflict. */
    FLAG_DEVICE explicit Reader(const Strip<T> &strip)
        : from(strip.from), to(strip.to), conj(strip.conj)
    {
        const Window<T> &w = strip.window;
        const int t = threadIdx.x;
        int i = t % S::SIZE, k = t / S::SIZE, down = 0, across = S::THREADS / S::SIZE;
        count = i < w.m ? COUNT : 0;
        if (w.runs_along_rows()) {
            i = S::WARPS > 1 ? t / 4 % 4 + t / 64 * 4 : t / PANEL;
            k = S::WARPS > 1 ? t % 4 + t / 16 % 4 * 4 : t % PANEL;
            down = S::THREADS / PANEL;
            across = 0;
            count = (w.m - i + down - 1) / down;
        }
        next = &w(i, k);
        step = down * w.rs + across * w.cs;
        slab_step = PANEL * w.cs;
        place = i + k * S::PITCH;
        place_step = down + across * S::PITCH;
        skew = k - i;
        skew_step = across - down;
    }

    template <bool IS_CUT>
    FLAG_DEVICE void fetch()
    {
        __builtin_assume(__isGlobal(next));
#pragma unroll
        for (int e = 0; e < COUNT; e++) {
            const int here = skew + e * skew_step;
            held[e] = e < count && (!IS_CUT || (here >= from && here < to)) ? next[e * step] : T{};
        }
        next += slab_step;
        skew += PANEL;
    }

    FLAG_DEVICE void put(T *buffer) const
    {
#pragma unroll
        for (int e = 0; e < COUNT; e++)
            buffer[place + e * place_step] = conj_if(conj, held[e]);
    }
};

/* The sums of a tile, of which each warp has a quarter or the whole. */
template <class S>
struct TileSums {
    using T = typename S::T;
    static constexpr int SIDE = S::WARPS > 1 ? S::SIZE / 2 : S::SIZE, SLAB = PANEL * S::PITCH;

    T (&buffers)[4 * SLAB];
    WarpSums<T, SIDE> sums = {};
    const int top = warp() % 2 * SIDE, left = warp() / 2 * SIDE;

    template <class F>
    FLAG_DEVICE void for_each(F f)
    {
        sums.for_each([&](T &sum, int i, int j) { f(sum, top + i, left + j); });
    }

    FLAG_DEVICE void negate_if(bool wanted)
    {
        if (wanted)
            for_each([](T &sum, int, int) { sum = negated(sum); });
    }

    /* Adds a b^T, where b alone may be cut. Every thread must be done with the buffers before, and
       is after. */
    FLAG_DEVICE void add(const Strip<T> &a, const Strip<T> &b, int depth)
    {
        using Buffer = Strided<T, 1, S::PITCH>;
        Reader<S> from_a(a), from_b(b);
#pragma unroll 1
        for (int k = 0, now = 0; k <= depth; k += PANEL, now = 2 * SLAB - now) {
            if (k < depth) {
                from_a.template fetch<false>();
                from_b.template fetch<true>();
            }
            T *const full = buffers + 2 * SLAB - now;
            if (k > 0)
                sums.add(Buffer{full + top}, Buffer{full + SLAB + left});
            if (k < depth) {
                from_a.put(buffers + now);
                from_b.put(buffers + now + SLAB);
            }
            __syncthreads();
        }
    }
};

} // namespace flag::sylvester
