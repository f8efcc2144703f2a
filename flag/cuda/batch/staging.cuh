/* For blocks that hold several small members in shared memory. Whatever their layout, the threads
   pass through the members in the order of global memory. */
#pragma once

#include "blas.h"
#include "cuda/common/async_copy.cuh"
#include "cuda/common/divisor.cuh"
#include "cuda/common/launch.cuh"

namespace flag
{

constexpr int STAGING_THREADS = 128;

/* Matrices by columns in shared memory. Odd strides spread rows, columns and members alike over the
   banks. */
struct Pitches {
    int cs, ms;

    Pitches() = default;
    Pitches(int m, int n, bool is_padded = true) : cs(m | 1), ms(cs * n | int(is_padded && n > 0))
    {
    }
};

/* The diagonals of a region, counted as rows less columns. */
struct Diagonals {
    short least, most;

    Diagonals() = default;
    __host__ __device__ explicit Diagonals(flag_region region)
        : least(region == REGION_LOWER            ? 0
                : region == REGION_STRICTLY_LOWER ? 1
                                                  : SHRT_MIN),
          most(region == REGION_UPPER            ? 0
               : region == REGION_STRICTLY_UPPER ? -1
                                                 : SHRT_MAX)
    {
    }
    FLAG_DEVICE bool hold(int skew) const
    {
        return skew >= least && skew <= most;
    }

    /* Whether the region has a part of an m x n block whose corner lies on that diagonal */
    FLAG_DEVICE bool meet(int skew, int m, int n) const
    {
        return skew + m > least && skew - n < most;
    }
};

/* The block's part of a batch: n columns from `left` on, of `count` members from `first` on. */
struct Share {
    FLAG_Dim first, left;
    int count, n;
};

/* The way of a block's threads through its share of a region. They form a box, with the axes in the
   order of their strides in global memory. The host lays that out, since a kernel on tiny members
   would spend most of its time on it. */
class Route
{
    void *data;
    FLAG_Dim strides[3];
    Divisor by_threads[2];
    short rows, threads[3], pitches[3];
    Diagonals diagonals;
    signed char row_axis, column_axis, member_axis;

    /* Calls visit(an element, its place in shared memory, whether the region holds it). */
    template <class T, class F>
    FLAG_DEVICE void follow(Share share, F visit) const
    {
        int length[3], skew[3];
#pragma unroll
        for (int d = 0; d < 3; d++) {
            length[d] = d == row_axis ? rows : d == column_axis ? share.n : share.count;
            skew[d] = (d == row_axis) - (d == column_axis);
        }
        const int line = by_threads[0].into(threadIdx.x), plane = by_threads[1].into(line);
        T *const corner = static_cast<T *>(data) + share.first * strides[member_axis] +
                          share.left * strides[column_axis] + plane * strides[2];
        const FLAG_Dim step = threads[2] * strides[2];
        if (plane >= threads[2])
            return;
#pragma unroll 1
        for (int i = threadIdx.x - line * threads[0]; i < length[0]; i += threads[0]) {
#pragma unroll 1
            for (int j = line - plane * threads[1]; j < length[1]; j += threads[1]) {
                T *next = corner + i * strides[0] + j * strides[1];
                const int place = i * pitches[0] + j * pitches[1];
                const int diagonal = i * skew[0] + j * skew[1];
#pragma unroll 1
                for (int k = plane; k < length[2]; k += threads[2], next += step)
                    visit(next, place + k * pitches[2], diagonals.hold(diagonal + k * skew[2]));
            }
        }
    }

public:
    Route() = default;

    /* For shares of up to so many columns and members */
    Route(const flag_view &v, flag_region region, int columns, int members, Pitches layout)
        : data(v.data), rows(v.m), diagonals(region)
    {
        const FLAG_Dim length[3] = {v.m, columns, members}, stride[3] = {v.rs, v.cs, v.ms};
        const int pitch[3] = {1, layout.cs, layout.ms};
        const auto key = [&](int d) { return length[d] > 1 ? 3 * llabs(stride[d]) + d : d - 3; };
        signed char *const axis[3] = {&row_axis, &column_axis, &member_axis};
        for (int d = 0; d < 3; d++) {
            const int rank = *axis[d] = (key(0) < key(d)) + (key(1) < key(d)) + (key(2) < key(d));
            strides[rank] = stride[d];
            pitches[rank] = pitch[d];
            threads[rank] = length[d];
        }
        for (int d = 0, left = STAGING_THREADS; d < 3; left /= threads[d++])
            threads[d] = flag_max(flag_min(threads[d], left), 1);
        by_threads[0] = Divisor(threads[0]);
        by_threads[1] = Divisor(threads[1]);
    }

    FLAG_DEVICE bool exists() const
    {
        return data != nullptr;
    }

    /* Queues the copies of the region, as it is stored, with zeros around it. */
    template <class T>
    FLAG_DEVICE void copy_in(Share share, T *to) const
    {
        if (exists())
            follow<T>(share, [&](const T *from, int place, bool is_held) {
                copy_async<sizeof(T)>(to + place, from, is_held);
            });
    }

    template <class T>
    FLAG_DEVICE void copy_out(Share share, const T *from) const
    {
        follow<T>(share, [&](T *to, int place, bool is_held) {
            if (is_held)
                *to = from[place];
        });
    }
};

/* A scalar, which is either known or stored for each member. */
template <class T>
class Coefficient
{
    T known;
    void *stored;
    FLAG_Dim ms;
    FLAG_Datatype type;
    bool conjugate;

public:
    explicit Coefficient(const flag_scalar &s)
        : stored(s.stored.data), ms(s.stored.ms), type(s.stored.type), conjugate(s.stored.conj)
    {
        if constexpr (is_complex<T>)
            known = {Real<T>(s.re), Real<T>(s.im)};
        else
            known = s.re;
    }

    FLAG_DEVICE T of(FLAG_Dim member) const
    {
        if (stored == nullptr)
            return known;
        const flag_view all = {stored, 1, 1, 1, 1, type, conjugate, false, 1, ms};
        return value_of<T>({0.0, 0.0, flag_member(all, member)});
    }
};

inline size_t most_shared_bytes(const flag_device *device)
{
    return flag_gpu_runs_as_hopper(device) ? HOPPER_SHARED_BYTES : PORTABLE_SHARED_BYTES;
}

/* How many members a block takes, if each has so many bytes and so many threads at work. Several
   blocks must share a multiprocessor, so that some load while others compute. */
template <class T>
int members_per_block(const flag_device *device, FLAG_Dim count, size_t bytes, int threads)
{
    const FLAG_Dim fitting = (sizeof(T) < sizeof(Z) ? STAGED_BYTES : WIDE_STAGED_BYTES) / bytes;
    const FLAG_Dim spread = pieces(count, 2 * flag_gpu_of(device)->has.multiprocessors);
    return flag_max(1, flag_min(flag_min(fitting, STAGING_THREADS / threads), spread));
}

/* For a kernel whose shared memory is all dynamic */
template <class... Parameters, class... Arguments>
FLAG_Error launch_shared(flag_device *device, void (*kernel)(Parameters...), FLAG_Dim blocks,
                         int threads, size_t bytes, const Arguments &...arguments)
{
    return launch_grid(device, kernel, {blocks, threads, bytes, 0, true}, arguments...);
}

} // namespace flag
