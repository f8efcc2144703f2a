/* What the earlier tiles contribute to a tile: products of strips that may have any strides.

   Slabs of both strips go to a ring of buffers in shared memory by asynchronous copies. These take
   single elements, so that one loop serves all layouts. One barrier for each slab says that it has
   arrived, and that the buffer of the slab before it is free. */
#pragma once

#include "cuda/common/async_copy.cuh"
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

    /* Whether all elements count in the slab that starts at column k. */
    FLAG_DEVICE bool is_whole(int rows, int k) const
    {
        return window.m == rows && k - rows >= from && k + PANEL <= to;
    }
};

/* One thread's share of slab after slab. */
template <class S>
class Reader
{
    using T = typename S::T;
    static constexpr int COUNT = S::SIZE * PANEL / S::THREADS;

    const T *next;
    FLAG_Dim step, slab_step;
    int place, place_step; /* in a buffer */
    int skew, skew_step;   /* k - i */
    int count;             /* of the elements that lie within the rows */
    const int from, to;

public:
    /* Along rows, half a warp takes 4 x 4 elements, which then meet no bank conflict. */
    FLAG_DEVICE explicit Reader(const Strip<T> &strip) : from(strip.from), to(strip.to)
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

    FLAG_DEVICE void fetch(T *buffer, bool is_whole)
    {
        const T *source = next;
        T *target = buffer + place;
        if (is_whole) {
#pragma unroll
            for (int e = 0; e < COUNT; e++, source += step, target += place_step)
                copy_async<sizeof(T)>(target, source, true);
        } else {
#pragma unroll
            for (int e = 0, here = skew; e < COUNT;
                 e++, source += step, target += place_step, here += skew_step)
                copy_async<sizeof(T)>(target, source, e < count && here >= from && here < to);
        }
        next += slab_step;
        skew += PANEL;
    }
};

/* The sums of a tile, of which each warp has a quarter or the whole. */
template <class S>
struct TileSums {
    using T = typename S::T;
    static constexpr int SIDE = S::WARPS > 1 ? S::SIZE / 2 : S::SIZE, SLAB = PANEL * S::PITCH;

    T (&buffers)[S::STAGES][2][SLAB];
    WarpSums<T, SIDE> sums = {};
    const int top = warp() % 2 * SIDE, left = warp() / 2 * SIDE;

    template <class F>
    FLAG_DEVICE void for_each(F f)
    {
        sums.for_each([&](T &sum, int i, int j) { f(sum, top + i, left + j); });
    }

    /* Adds a b^T, or subtracts it. Every thread must be done with the buffers before, and is after.
     */
    FLAG_DEVICE void add(const Strip<T> &a, const Strip<T> &b, int depth, bool subtracts)
    {
        using Buffer = Strided<T, 1, S::PITCH>;
        Reader<S> from_a(a), from_b(b);
        flip(subtracts, a.conj);
#pragma unroll 1
        for (int k = 0, vacant = 0; k < depth + (S::STAGES - 1) * PANEL; k += PANEL) {
            const bool multiplies = k >= (S::STAGES - 1) * PANEL;
            if (multiplies)
                await_copies<S::STAGES - 2>();
            if (k < depth) {
                from_a.fetch(buffers[vacant][0], a.is_whole(S::SIZE, k));
                from_b.fetch(buffers[vacant][1], b.is_whole(S::SIZE, k));
            }
            commit_copies();
            vacant = vacant + 1 < S::STAGES ? vacant + 1 : 0;
            if (multiplies)
                sums.add(Buffer{buffers[vacant][0] + top}, Buffer{buffers[vacant][1] + left},
                         a.conj != b.conj);
        }
        flip(subtracts, a.conj);
        __syncthreads();
    }

private:
    FLAG_DEVICE void flip(bool negates, bool conjugates)
    {
        if (negates || (is_complex<T> && conjugates))
            for_each([&](T &sum, int, int) {
                sum =
                    make<T>(negated(real(sum), negates), negated(imag(sum), negates != conjugates));
            });
    }
};

} // namespace flag::sylvester
