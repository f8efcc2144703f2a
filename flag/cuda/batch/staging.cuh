/* For blocks that hold several small members in shared memory. Whatever their layout, the threads
   pass through the members in the order of global memory. */
#pragma once

#include "blas.h"
#include "cuda/tile/product.cuh"

namespace flag
{

constexpr int STAGING_THREADS = 128;

/* x / y for 0 <= x < 2^20, in a few instructions */
FLAG_DEVICE int small_quotient(int x, int y)
{
    return int(__fdividef(float(x) + 0.5F, float(y)));
}

/* Matrices by columns in shared memory. Odd strides spread rows, columns and members alike over the
   banks. */
struct Shelf {
    int cs, ms;

    __host__ __device__ Shelf(int m, int n, bool is_padded = true)
        : cs(m | 1), ms(cs * n | int(is_padded && n > 0))
    {
    }
};

/* The block's part of a batch: n columns from `left` on, of `count` members from `first` on. */
struct Share {
    FLAG_Dim first, left;
    int count, n;
};

/* Calls visit(an element of v, its place on the shelf, its row less its column). A thread keeps its
   place along the two closer axes, and steps along the third. */
template <class T, class F>
FLAG_DEVICE void for_each_shelved(const flag_view &v, Share share, Shelf shelf, F visit)
{
    struct Axis {
        int length, pitch, skew;
        FLAG_Dim stride;
    };
    const auto order = [](Axis &p, Axis &q) {
        const Axis was = p;
        if (q.length == 1 || (p.length > 1 && llabs(q.stride) < llabs(p.stride)))
            p = q, q = was;
    };
    Axis x = {int(v.m), 1, 1, v.rs}, y = {share.n, shelf.cs, -1, v.cs};
    Axis z = {share.count, shelf.ms, 0, v.ms};
    order(x, y), order(y, z), order(x, y);

    T *const corner = &element<T>(v, 0, share.left) + share.first * v.ms;
    const int plane = x.length * y.length, planes = max(small_quotient(STAGING_THREADS, plane), 1);
    for (int e = threadIdx.x; e < plane * planes; e += STAGING_THREADS) {
        const int line = small_quotient(e, x.length), i = e - line * x.length;
        int k = small_quotient(line, y.length);
        const int j = line - k * y.length;
        T *next = corner + i * x.stride + j * y.stride + k * z.stride;
        const int place = i * x.pitch + j * y.pitch, skew = i * x.skew + j * y.skew;
#pragma unroll 2
        for (; k < z.length; k += planes, next += planes * z.stride)
            visit(next, place + k * z.pitch, skew + k * z.skew);
    }
}

/* The diagonals of a region, counted as rows less columns. */
struct Diagonals {
    int least, most;

    FLAG_DEVICE explicit Diagonals(flag_region region)
        : least(region == REGION_LOWER            ? 0
                : region == REGION_STRICTLY_LOWER ? 1
                                                  : INT_MIN),
          most(region == REGION_UPPER            ? 0
               : region == REGION_STRICTLY_UPPER ? -1
                                                 : INT_MAX)
    {
    }
    FLAG_DEVICE bool hold(int skew) const
    {
        return skew >= least && skew <= most;
    }
};

/* Queues the copies of a region, as it is stored, with zeros around it. */
template <class T>
FLAG_DEVICE void shelve(const flag_view &v, Share share, flag_region region, T *to, Shelf shelf)
{
    const Diagonals diagonals(region);
    for_each_shelved<T>(v, share, shelf, [&](const T *from, int place, int skew) {
        copy_async<sizeof(T)>(to + place, from, diagonals.hold(skew));
    });
}

template <class T>
FLAG_DEVICE void unshelve(const flag_view &v, Share share, flag_region region, const T *from,
                          Shelf shelf)
{
    const Diagonals diagonals(region);
    for_each_shelved<T>(v, share, shelf, [&](T *to, int place, int skew) {
        if (diagonals.hold(skew))
            *to = from[place];
    });
}

/* Waits for this thread's copies alone. */
FLAG_DEVICE void await_own_copies()
{
    asm volatile("cp.async.wait_group 0;" ::: "memory");
}

/* The value that a scalar has for member k */
template <class T>
FLAG_DEVICE T value_for(const flag_scalar &s, FLAG_Dim k)
{
    return s.stored.data == nullptr ? make<T>(s.re, s.im)
                                    : value_of<T>({0.0, 0.0, flag_member(s.stored, k)});
}

inline size_t most_shared_bytes(const flag_device *device)
{
    return flag_gpu_runs_as_hopper(device) ? HOPPER_SHARED_BYTES : PORTABLE_SHARED_BYTES;
}

/* How many members a block takes, if each has so many bytes and so many threads at work. Several
   blocks must share a multiprocessor, so that some load while others compute. */
inline int members_per_block(const flag_device *device, FLAG_Dim count, size_t bytes, int threads)
{
    const FLAG_Dim spread = pieces(count, 2 * flag_gpu_of(device)->has.multiprocessors);
    return flag_max(1,
                    flag_min(flag_min(SHELVED_BYTES / bytes, STAGING_THREADS / threads), spread));
}

/* A launch within CUDA's default limit on shared memory saves the call that lifts it. */
template <class... Parameters, class... Arguments>
FLAG_Error launch_shared(flag_device *device, void (*kernel)(Parameters...), FLAG_Dim blocks,
                         int threads, size_t bytes, const Arguments &...arguments)
{
    constexpr size_t DEFAULT_LIMIT = 48 << 10;
    if (bytes > DEFAULT_LIMIT)
        return launch_grid(device, kernel, {blocks, threads, bytes, 0, true}, arguments...);
    const cudaLaunchConfig_t config = {
        dim3(blocks), dim3(threads), bytes, flag_gpu_of(device)->stream, nullptr, 0};
    return flag_gpu_check(device, cudaLaunchKernelEx(&config, kernel, arguments...));
}

} // namespace flag
