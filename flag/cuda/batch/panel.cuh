/* What the right-looking LU and QR of a member in shared memory have in common: the panel in
   registers, the triangular solve beside it, and the update of the trailing matrix. */
#pragma once

#include "group.cuh"

namespace flag
{

/* A member by columns, padded to whole strips. The pitch is an odd number of vectors, so threads
   may take a row each or a column each without conflicts between banks. */
template <class T>
struct Rectangle {
    T *data;
    int m, n, pitch;

    __host__ __device__ static int pitch_for(int m)
    {
        return rounded_up(m, NB<T>) + VECTOR<T>;
    }
    __host__ __device__ static int bytes(int m, int n)
    {
        return pitch_for(m) * n * int(sizeof(T));
    }

    FLAG_DEVICE Rectangle(T *memory, const flag_view &c)
        : data(memory), m(int(c.m)), n(int(c.n)), pitch(pitch_for(m))
    {
    }
    FLAG_DEVICE T &operator()(int i, int j) const
    {
        return data[i + j * pitch];
    }
    FLAG_DEVICE Strip<T> &strip(int i, int j) const
    {
        return Strip<T>::at((*this)(i, j));
    }

    /* Neighbouring threads meet neighbouring elements of c, which start at `first`. */
    template <class F>
    FLAG_DEVICE void walk(const Group<> &group, T *first, const flag_view &c, F visit) const
    {
        const bool by_rows = runs_along_rows(c);
        const int length = by_rows ? n : m, lines = by_rows ? m : n;
        const FLAG_Dim along = by_rows ? c.cs : c.rs, across = by_rows ? c.rs : c.cs;
        const int log = min(32 - __clz(length - 1), 31 - __clz(group.size));
        const int line = group.rank >> log, apart = group.size >> log;
#pragma unroll 1
        for (int x = line < apart ? group.rank & ((1 << log) - 1) : length; x < length;
             x += 1 << log) {
            T *element = first + x * along + line * across;
            T *place = by_rows ? &(*this)(line, x) : &(*this)(x, line);
#pragma unroll 4
            for (int y = line; y < lines; y += apart) {
                visit(place, element);
                element += apart * across;
                place += by_rows ? apart : apart * pitch;
            }
        }
    }
};

/* The rows that a thread holds of a panel, unless the member is too tall for that. */
constexpr int FEW_ROWS = 2, MANY_ROWS = 4;
constexpr int TALLEST_PANEL = MANY_ROWS * MOST_GROUP_THREADS;

/* The columns from (k, k) down, in the registers of as few of the group's warps as can hold them.
   What the member does not have is zero. */
template <class T, int LANES, int ROWS>
struct Panel {
    Strip<T> a[ROWS];
    int rows[ROWS]; /* where they belong, or -1 */
    int warps;
    bool has_rows; /* in this warp */

    FLAG_DEVICE static int warps_for(int height)
    {
        return LANES < WARP || ROWS == 1 ? 1 : (height + ROWS * WARP - 1) / (ROWS * WARP);
    }

    /* The vote shows the compiler that a warp stays together. */
    FLAG_DEVICE static bool is_among(const Group<LANES> &group, int warps)
    {
        return LANES < WARP || __any_sync(~0U, group.rank < warps * WARP);
    }

    /* Where several warps hold a panel, the others pass its barriers with them. */
    FLAG_DEVICE static bool takes_part(const Group<LANES> &group, int height)
    {
        return warps_for(height) > 1 || is_among(group, 1);
    }

    FLAG_DEVICE Panel(const Group<LANES> &group, const Rectangle<T> &c, int k)
        : warps(warps_for(c.m - k)), has_rows(warps == 1 || is_among(group, warps))
    {
#pragma unroll
        for (int p = 0; p < ROWS; p++) {
            const int i = has_rows ? k + group.rank + p * warps * LANES : c.m;
            rows[p] = i < c.m ? i : -1;
#pragma unroll
            for (int q = 0; q < NB<T>; q++)
                a[p][q] = i < c.m && k + q < c.n ? c(i, k + q) : T{};
        }
    }

    FLAG_DEVICE void store(const Rectangle<T> &c, int k) const
    {
#pragma unroll
        for (int p = 0; p < ROWS; p++)
#pragma unroll
            for (int q = 0; q < NB<T>; q++)
                if (rows[p] >= 0 && k + q < c.n)
                    c(rows[p], k + q) = a[p][q];
    }

    FLAG_DEVICE void sync() const
    {
        if (warps > 1)
            __syncthreads();
        else
            __syncwarp();
    }
};

/* Forward substitution on x. `column(q)` is that of a triangle, which counts below its diagonal,
   and `finish(q, x)` does what the diagonal asks for. */
template <class T, class Column, class Finish>
FLAG_DEVICE void substitute(Strip<T> &x, Column column, Finish finish)
{
    Strip<T> y = x;
#pragma unroll
    for (int q = 0; q < NB<T>; q++) {
        const Strip<T> l = column(q);
        y[q] = finish(q, y[q]);
#pragma unroll
        for (int r = q + 1; r < NB<T>; r++)
            y[r] = less_multiple(y[r], l[r], y[q]);
    }
    x = y;
}

/* Turns x, from `first` on, into its sums over so many neighbouring lanes. */
template <int UNROLL, class W, int COUNT>
FLAG_DEVICE void sum_over_lanes(W (&x)[COUNT], int first, int lanes)
{
#pragma unroll UNROLL
    for (int distance = 1; distance < lanes; distance *= 2)
#pragma unroll
        for (int r = first; r < COUNT; r++)
            x[r] = x[r] + from_lane(x[r], lane() ^ distance);
}

/* Kernels has the forms of a kernel, its choice of rows for a thread, and the bytes that it needs
   beside a member. */
template <class Kernels>
FLAG_Dim widest_rectangle(flag_view c, size_t shared_bytes)
{
    if (c.m > TALLEST_PANEL)
        return 0;
    return with_type(c.type, [&](auto t) {
        using T = decltype(t);
        const int fixed = Kernels::template extra_bytes<T>(0, MOST_GROUP_THREADS / WARP);
        const int column = Rectangle<T>::bytes(int(c.m), 1) +
                           Kernels::template extra_bytes<T>(1, MOST_GROUP_THREADS / WARP) - fixed;
        const int n = (int(shared_bytes) - fixed) / column;
        return n < NB<T> ? n : n / NB<T> * NB<T>;
    });
}

template <class Kernels>
FLAG_Error launch_rectangles(flag_device *device, const flag_op &op)
{
    return with_type(op.c.type, [&](auto t) {
        using T = decltype(t);
        const int m = int(op.c.m), n = int(op.c.n);
        const int rows = Kernels::template rows_per_thread<T>(device, op.c);
        const int threads = int(pieces(m, rows)), warps = int(pieces(threads, WARP));
        const int bytes = Rectangle<T>::bytes(m, n) + Kernels::template extra_bytes<T>(n, warps);
        const Groups groups = Groups::of<T>(device, op.c.count, threads, bytes);
        if (rows < FEW_ROWS)
            return groups.launch(device, Kernels::template kernel<T, WARP, Kernels::FEWEST_ROWS>(),
                                 op);
        const auto kernel = rows == MANY_ROWS   ? Kernels::template kernel<T, WARP, MANY_ROWS>()
                            : groups.size == 4  ? Kernels::template kernel<T, 4, FEW_ROWS>()
                            : groups.size == 8  ? Kernels::template kernel<T, 8, FEW_ROWS>()
                            : groups.size == 16 ? Kernels::template kernel<T, 16, FEW_ROWS>()
                                                : Kernels::template kernel<T, WARP, FEW_ROWS>();
        return groups.launch(device, kernel, op);
    });
}

} // namespace flag
