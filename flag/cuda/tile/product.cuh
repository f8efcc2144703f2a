/* The tile product, which GEMM, SYRK and Cholesky share: one block adds A B^T to sums in its
   registers, where A and B have a tile's rows and any depth.

   Slabs of A and B go to shared memory by asynchronous copies, a ring of STAGES buffers ahead of
   their use. There is one barrier per slab. It comes after the warps have read the slab's last
   fragments and before they multiply them, so the tensor cores have work while it is passed. It
   says both that the next slab has arrived and that this slab's buffer is free. */
#pragma once

#include "cuda/common/async_copy.cuh"
#include "mma.cuh"

namespace flag
{

/* The sums of a tile. The warps form a grid of 2 x 4, and each holds COUNT x COUNT steps' worth. */
template <class Shape>
struct Sums {
    static constexpr int ROWS = Shape::SIZE / 2, COLUMNS = Shape::SIZE / 4;
    static constexpr int COUNT = ROWS / MMA_M;
    static_assert(COLUMNS == COUNT * MMA_N && TILE_WARPS == 2 * 4);

    typename Shape::W at[COUNT][COUNT][4];

    FLAG_DEVICE static int first_row()
    {
        return warp() % 2 * ROWS;
    }

    FLAG_DEVICE static int first_column()
    {
        return warp() / 2 * COLUMNS;
    }

    /* Where this thread's first element lies in the tile. */
    FLAG_DEVICE static int top()
    {
        return first_row() + sum_row(0);
    }

    FLAG_DEVICE static int left()
    {
        return first_column() + sum_column(0);
    }

    /* Calls f(sum, i, j) for this thread's elements in the columns of steps `first` to `last` - 1.
       i and j count from top() and left(), which makes them constants. */
    template <class F>
    FLAG_DEVICE void for_each(F f, int first = 0, int last = COUNT)
    {
#pragma unroll
        for (int n = first; n < last; n++)
#pragma unroll
            for (int m = 0; m < COUNT; m++)
#pragma unroll
                for (int e = 0; e < 4; e++)
                    f(at[m][n][e], m * MMA_M + e / 2 * 8, n * MMA_N + e % 2);
    }
};

/* A slab in shared memory. It keeps the order of its source, in which a line is contiguous: a row
   if BY_ROWS, and otherwise a column. */
template <class Shape, bool BY_ROWS>
struct Slab {
    using T = typename Shape::T;
    static constexpr int LENGTH = BY_ROWS ? Shape::SLAB : Shape::SIZE;
    static constexpr int LINES = BY_ROWS ? Shape::SIZE : Shape::SLAB;
    static constexpr int PITCH = BY_ROWS ? LENGTH + 4 : padded<T>(LENGTH);
    static constexpr int RS = BY_ROWS ? PITCH : 1, CS = BY_ROWS ? 1 : PITCH;
    static constexpr int VECTOR = 16 / sizeof(T);

    alignas(16) T data[LINES * PITCH];

    FLAG_DEVICE const T *from(int i, int k) const
    {
        return data + i * RS + k * CS;
    }

    /* Whether the source consists of whole slabs that 16-byte copies can fetch. */
    FLAG_DEVICE static bool is_regular(const Window<T> &source)
    {
        const FLAG_Dim along = BY_ROWS ? source.cs : source.rs;
        const FLAG_Dim across = BY_ROWS ? source.rs : source.cs;
        return source.m == Shape::SIZE && source.n % Shape::SLAB == 0 && along == 1 &&
               across % VECTOR == 0 && uintptr_t(source.data) % 16 == 0;
    }

    /* One thread's share of the copies of slab after slab. Beyond the source it copies zeros, so
       it has no branch, and the compiler can spread it between the matrix instructions. */
    template <bool REGULAR>
    struct Reader {
        static constexpr int WIDTH = REGULAR ? VECTOR : 1;
        static constexpr int PER_LINE = LENGTH / WIDTH, APART = TILE_THREADS / PER_LINE;
        static_assert(LINES % APART == 0);

        const Window<T> &source;
        const int place = threadIdx.x % PER_LINE * WIDTH, line = threadIdx.x / PER_LINE;
        const T *corner = BY_ROWS ? &source(line, place) : &source(place, line);

        FLAG_DEVICE void fetch(Slab &slab, int remaining)
        {
            const int length = BY_ROWS ? remaining : source.m;
            const int lines = place < length ? (BY_ROWS ? source.m : remaining) - line : 0;
            const FLAG_Dim across = BY_ROWS ? source.rs : source.cs;
#pragma unroll
            for (int n = 0; n < LINES; n += APART)
                copy_async<WIDTH * sizeof(T)>(slab.data + (line + n) * PITCH + place,
                                              corner + n * across,
                                              REGULAR ? remaining > 0 : n < lines);
            corner += Shape::SLAB * source.cs;
        }
    };
};

template <class Shape, bool A_BY_ROWS, bool B_BY_ROWS = A_BY_ROWS>
class Pipeline
{
    using T = typename Shape::T;
    using W = typename Shape::W;
    using Left = Slab<Shape, A_BY_ROWS>;
    using Right = Slab<Shape, B_BY_ROWS>;
    static constexpr int STAGES = Shape::STAGES, SLAB = Shape::SLAB, COUNT = Sums<Shape>::COUNT;

    Left left[STAGES];
    Right right[STAGES];

    /* A warp's operands for one step of depth. */
    struct Fragments {
        W x[COUNT][4], y[COUNT][2];

        FLAG_DEVICE void load_x(int m, const Left &a, int k)
        {
            load_left<Left::RS, Left::CS>(x[m], a.from(Sums<Shape>::first_row() + m * MMA_M, k));
        }

        FLAG_DEVICE static void load_y(W (&to)[2], int n, const Right &b, int k, bool conjugate)
        {
            load_right<Right::RS, Right::CS>(to, b.from(Sums<Shape>::first_column() + n * MMA_N, k),
                                             conjugate);
        }

        FLAG_DEVICE void add_row(Sums<Shape> &sums, int m) const
        {
#pragma unroll
            for (int n = 0; n < COUNT; n++)
                mma<Shape::LARGE>(sums.at[m][n], x[m], y[n]);
        }

        /* Multiplies, and takes the next step's operands as registers come free. Every row of
           products needs all of y, so that has a second set. `meanwhile` follows the first row. */
        template <class F>
        FLAG_DEVICE void add_and_load(Sums<Shape> &sums, const Left &a, const Right &b, int k,
                                      bool conjugate, F meanwhile)
        {
            W next[COUNT][2];
#pragma unroll
            for (int m = 0; m < COUNT; m++) {
                load_y(next[m], m, b, k, conjugate);
                add_row(sums, m);
                load_x(m, a, k);
                if (m == 0)
                    meanwhile();
            }
#pragma unroll
            for (int n = 0; n < COUNT; n++) {
                y[n][0] = next[n][0];
                y[n][1] = next[n][1];
            }
        }
    };

    template <bool REGULAR, class F>
    FLAG_DEVICE void run(Sums<Shape> &sums, const Window<T> &a, const Window<T> &b, bool conjugate,
                         F meanwhile)
    {
        typename Left::template Reader<REGULAR> from_a = {a};
        typename Right::template Reader<REGULAR> from_b = {b};
        int unfetched = a.n;
#pragma unroll 1
        for (int s = 0; s < STAGES - 1; s++, unfetched -= SLAB) {
            from_a.fetch(left[s], unfetched);
            from_b.fetch(right[s], unfetched);
            commit_copies();
        }
        await_copies<STAGES - 2>();
        meanwhile();

        Fragments fragments;
#pragma unroll
        for (int n = 0; n < COUNT; n++) {
            fragments.load_y(fragments.y[n], n, right[0], 0, conjugate);
            fragments.load_x(n, left[0], 0);
        }
        const auto go_through = [&](int now, int vacant, int first) {
#pragma unroll
            for (int k = first; k < SLAB; k += MMA_K) {
                fragments.add_and_load(sums, left[now], right[now], k, conjugate, [&] {
                    if (k == first)
                        from_a.fetch(left[vacant], unfetched);
                    if (k == MMA_K)
                        from_b.fetch(right[vacant], unfetched);
                });
            }
            commit_copies();
            await_copies<STAGES - 2>();
            unfetched -= SLAB;
        };
        go_through(0, STAGES - 1, MMA_K);
#pragma unroll 1
        for (int now = 1, vacant = 0; unfetched > -(STAGES - 1) * SLAB;
             vacant = now, now = now + 1 < STAGES ? now + 1 : 0)
            go_through(now, vacant, 0);
        await_copies<0>();
#pragma unroll
        for (int m = 0; m < COUNT; m++)
            fragments.add_row(sums, m);
    }

public:
    /* sums += a b^T, or a b^H. Every thread must be done with the buffers before, and is after.
       `meanwhile` is called once the first slab has arrived. */
    template <class F>
    FLAG_DEVICE void multiply(Sums<Shape> &sums, const Window<T> &a, const Window<T> &b,
                              bool conjugate, F meanwhile)
    {
        if (Left::is_regular(a) && Right::is_regular(b))
            run<true>(sums, a, b, conjugate, meanwhile);
        else
            run<false>(sums, a, b, conjugate, meanwhile);
    }
};

/* Columns `first` to `last` - 1 of the rows of v that tile row i covers. */
template <class Shape>
FLAG_DEVICE Window<typename Shape::T> strip_of(const flag_view &v, FLAG_Dim i, FLAG_Dim first,
                                               FLAG_Dim last)
{
    Window<typename Shape::T> strip = tile_of<Shape>(v, i, 0);
    strip.data += first * v.cs;
    strip.n = int(last - first);
    return strip;
}

} // namespace flag
