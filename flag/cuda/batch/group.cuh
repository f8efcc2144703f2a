/* The thread group that factors a member in shared memory. It is a part of a warp, and then several
   members share a block, or else it is the whole block. All groups of a launch have the same shape
   to work on, so those of a warp stay together. */
#pragma once

#include "cuda/tile/mma.cuh"
#include "factor.h"
#include "report.cuh"
#include "staging.cuh"

namespace flag
{

constexpr int FEWEST_GROUP_THREADS = 4, MOST_GROUP_THREADS = 512;

/* The threads of a block whose groups are parts of warps. */
constexpr int SHARED_BLOCK_THREADS = 64;

/* The shared memory of a warp: at most, if it has several members, and at least, if it helps. */
constexpr int MOST_WARP_BYTES = 24 << 10, LEAST_WARP_BYTES = 2 << 10;

/* The warps whose registers fit in a multiprocessor, and the most that help a member. */
constexpr int RESIDENT_WARPS = 16, MOST_HELPING_WARPS = 8;
constexpr int MOST_HELPED_THREADS = MOST_HELPING_WARPS * WARP;

/* The widest access to shared memory, and the width of all its banks. */
constexpr int VECTOR_BYTES = 16, BANK_BYTES = 128;

/* The columns of a panel, which is factored in registers. */
template <class T>
constexpr int NB = sizeof(T) < sizeof(Z) ? 8 : 4;

template <class T>
constexpr int VECTOR = VECTOR_BYTES / sizeof(T);

/* Neighbouring elements, which move by vectors. */
template <class T, int COUNT = NB<T>>
struct alignas(VECTOR_BYTES) Strip {
    T x[COUNT];

    FLAG_DEVICE T &operator[](int k)
    {
        return x[k];
    }
    FLAG_DEVICE const T &operator[](int k) const
    {
        return x[k];
    }
    FLAG_DEVICE static Strip &at(T &first)
    {
        return reinterpret_cast<Strip &>(first);
    }
};

using Pair = Strip<double, 2>;

template <class T, int LANES>
constexpr bool takes_tensor_cores = LANES == WARP &&std::is_same_v<Real<T>, double>;

/* What all lanes have alike. This shows the compiler that they stay together. */
FLAG_DEVICE int uniform(int x)
{
    return __shfl_sync(~0U, x, 0);
}

__host__ __device__ constexpr int rounded_up(int size, int unit)
{
    return (size + unit - 1) / unit * unit;
}

/* Whether a warp to each would all run at once. */
inline bool are_few(const flag_device *device, FLAG_Dim members)
{
    return members <= FLAG_Dim(RESIDENT_WARPS) * flag_gpu_of(device)->has.multiprocessors;
}

/* What the host chooses for a launch. */
struct Groups {
    int size;      /* a power of two up to a warp, or whole warps */
    int per_block; /* a power of two */
    int bytes;     /* of shared memory for each */

    /* Groups of at least so many threads. Those of a warp start in different banks. Where few
       members fit in a multiprocessor, or exist, each gets more warps. */
    template <class T>
    static Groups of(const flag_device *device, FLAG_Dim count, int threads, int bytes)
    {
        int size = FEWEST_GROUP_THREADS;
        while (size < threads)
            size += size < WARP ? size : WARP;
        const int spread = rounded_up(bytes, BANK_BYTES) + size * int(sizeof(T)) % BANK_BYTES;
        if (size < WARP && WARP / size * spread <= MOST_WARP_BYTES)
            return {size, SHARED_BLOCK_THREADS / size, spread};

        const FLAG_Dim resident = flag_min(most_shared_bytes(device) / bytes,
                                           pieces(count, flag_gpu_of(device)->has.multiprocessors));
        const FLAG_Dim warps = flag_min(RESIDENT_WARPS / flag_max(resident, 1), MOST_HELPING_WARPS);
        const int helping = int(flag_min(warps, bytes / LEAST_WARP_BYTES));
        return {max(rounded_up(size, WARP), helping * WARP), 1, bytes};
    }

    template <class Kernel>
    FLAG_Error launch(flag_device *device, Kernel kernel, const flag_op &op) const
    {
        return launch_shared(device, kernel, pieces(op.c.count, per_block), size * per_block,
                             size_t(bytes) * per_block, op, *this, report_of(device, op));
    }
};

/* A thread's view of its group, which has WIDTH lanes in a warp. If that is 0, only the launch
   tells. */
template <int WIDTH = 0>
struct Group {
    static constexpr int LANES = WIDTH;

    int size, rank;
    int bytes_before;
    FLAG_Dim member; /* which may be beyond the batch */

    /* If groups are `dealt`, neighbouring threads belong to neighbouring members. */
    FLAG_DEVICE explicit Group(const Groups &all, bool dealt = false)
        : size(LANES % WARP != 0 ? LANES : all.size)
    {
        const int thread = threadIdx.x;
        const int slot = dealt         ? thread & (all.per_block - 1)
                         : size > WARP ? 0
                                       : thread >> (__ffs(size) - 1);
        rank = dealt ? thread >> (__ffs(all.per_block) - 1) : thread - slot * size;
        bytes_before = slot * all.bytes;
        member = FLAG_Dim(blockIdx.x) * all.per_block + slot;
    }

    template <class S>
    FLAG_DEVICE S *memory(int offset = 0) const
    {
        return reinterpret_cast<S *>(&shared_as<char>() + bytes_before + offset);
    }

    FLAG_DEVICE int warps() const
    {
        return LANES % WARP != 0 ? 1 : size / WARP;
    }

    FLAG_DEVICE void sync() const
    {
        if (size > WARP)
            __syncthreads();
        else
            __syncwarp();
    }
};

/* Element i of a member of a batch of columns. */
template <class T>
FLAG_DEVICE T &member_element(const flag_view &v, FLAG_Dim member, int i)
{
    return static_cast<T *>(v.data)[member * v.ms + i * v.rs];
}

FLAG_DEVICE bool is_interleaved(const flag_view &c)
{
    return c.ms < c.rs && c.ms < c.cs;
}

/* Calls visit(place in shared memory, element) for all that a Layout has of a group's member. */
template <class T, class Layout, class F>
FLAG_DEVICE void for_each_place(const Group<> &group, const flag_view &c, F visit)
{
    T *const first = static_cast<T *>(c.data) + flag_min(group.member, c.count - 1) * c.ms;
    Layout(group.memory<T>(), c).walk(group, first, c, visit);
}

/* A group beyond the batch gets the last member, so that it has numbers to work on. */
template <class T, class Layout>
FLAG_DEVICE void load_members(const Groups &all, const flag_view &c)
{
    for_each_place<T, Layout>(Group<>(all, is_interleaved(c)), c, [](T *place, const T *element) {
        copy_async<sizeof(T)>(place, element, true);
    });
    commit_copies();
    await_copies<0>();
}

template <class T, class Layout>
FLAG_DEVICE void store_members(const Groups &all, const flag_view &c)
{
    const Group<> group(all, is_interleaved(c));
    __syncthreads();
    if (group.member < c.count)
        for_each_place<T, Layout>(group, c, [](const T *place, T *element) { *element = *place; });
}

} // namespace flag
