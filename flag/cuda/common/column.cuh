/* Work on a column by `width` neighbouring threads of a block, a power of two: its sum, and the
   steps of LAPACK's geqr2. */
#pragma once

#include "reflector.cuh"

namespace flag
{

constexpr int MOST_BLOCK_THREADS = 1024;

FLAG_DEVICE int thread_in_block()
{
    return threadIdx.y * blockDim.x + threadIdx.x;
}

/* The sum over the threads of a column. All threads of the block come here, and pass two barriers
   if a column has several warps. */
template <class W>
FLAG_DEVICE W column_sum(W x, int width)
{
    __shared__ W sums[MOST_BLOCK_THREADS / WARP];
    const unsigned thread = thread_in_block(), warps = width / WARP;
    for (int distance = min(width, WARP) / 2; distance > 0; distance /= 2)
        x = x + from_lane(x, thread % WARP ^ distance);
    if (warps <= 1)
        return x;
    if (thread % WARP == 0)
        sums[thread / WARP] = x;
    __syncthreads();
    x = sums[(thread / WARP & ~(warps - 1)) + (thread & (warps - 1))];
    for (int distance = warps / 2; distance > 0; distance /= 2)
        x = x + from_lane(x, thread % WARP ^ distance);
    __syncthreads();
    return x;
}

/* Elements at equal distances. Stepping from one to the next costs a fifth of finding each anew. */
template <class T>
struct Cursor {
    char *place;
    FLAG_Dim bytes;

    /* From v(i, j), in steps of di rows and dj columns. */
    FLAG_DEVICE Cursor(const flag_view &v, FLAG_Dim i, FLAG_Dim j, int di, int dj)
        : place(reinterpret_cast<char *>(&element<T>(v, i, j))),
          bytes((di * v.rs + dj * v.cs) * FLAG_Dim(sizeof(T)))
    {
    }
    FLAG_DEVICE T &next()
    {
        T *const current = reinterpret_cast<T *>(place);
        place += bytes;
        return *current;
    }
    FLAG_DEVICE T next_or_zero(bool exists)
    {
        const T &x = next();
        return exists ? x : T{};
    }
};

/* Calls f(is_first, x(i), y(i), the place of y(i)) for this thread's rows of y, with BATCH loads of
   each under way. */
template <class T, int BATCH, class F>
FLAG_DEVICE void for_each_row(const flag_view &x, const flag_view &y, int width, F f)
{
    const int rank = thread_in_block() & (width - 1);
    Cursor<T> xs(x, rank, 0, width, 0), ys(y, rank, 0, width, 0), places = ys;
    for (FLAG_Dim top = rank; top < y.m; top += BATCH * width) {
        const int rest = flag_min(y.m - top, BATCH * width);
        T held[BATCH][2];
#pragma unroll
        for (int k = 0; k < BATCH; k++) {
            held[k][0] = xs.next_or_zero(k * width < rest);
            held[k][1] = ys.next_or_zero(k * width < rest);
        }
#pragma unroll
        for (int k = 0; k < BATCH; k++)
            if (T &place = places.next(); k * width < rest)
                f(k == 0 && top == 0, widen(held[k][0]), widen(held[k][1]), place);
    }
}

/* Applies I - tau v v^H to column j of `a`, if there is one. v is the first column of its view,
   with a 1 on top. */
template <class T, int BATCH>
FLAG_DEVICE void reflect_column(const flag_view &v, Wide<T> tau, const flag_view &a, FLAG_Dim j,
                                int width)
{
    using W = Wide<T>;
    flag_view c = a;
    c.data = &element<T>(a, 0, j);
    c.m = j < a.n ? a.m : 0;
    const W one = make<W>(1.0);
    W sum = {};
    for_each_row<T, BATCH>(v, c, width, [&](bool is_first, W x, W y, T &) {
        sum = plus_dot(sum, is_first ? one : x, y);
    });
    const W share = tau * column_sum(sum, width);
    for_each_row<T, BATCH>(v, c, width, [&](bool is_first, W x, W y, T &place) {
        place = narrow<T>(less_multiple(y, is_first ? one : x, share));
    });
}

/* LAPACK's larfg on the first column of c, by a whole block of several warps. */
template <class T, int BATCH>
FLAG_DEVICE void make_reflector(const flag_view &c, T *tau)
{
    using W = Wide<T>;
    const int width = blockDim.x;
    const W head = widen(element<T>(c, 0, 0));
    for (int exponent = 0;;) {
        const int guess = exponent;
        const W alpha = raised(head, exponent);
        double squares = 0.0;
        for_each_row<T, BATCH>(c, c, width, [&](bool is_first, W x, W, T &) {
            squares += is_first ? 0.0 : square(raised(x, exponent));
        });
        squares = column_sum(squares, width);
        exponent = better_exponent<T>(exponent, square(alpha) + squares, false);
        if (exponent != guess)
            continue;

        const Reflector<W> h(alpha, squares);
        for_each_row<T, BATCH>(c, c, width, [&](bool is_first, W x, W, T &place) {
            place = narrow<T>(is_first ? make<W>(raised(h.beta, -exponent))
                                       : raised(x, exponent) * h.scale);
        });
        if (threadIdx.x == 0)
            *tau = narrow<T>(h.tau);
        return;
    }
}

} // namespace flag
