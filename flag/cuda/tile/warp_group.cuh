/* Hopper's wgmma: four warps add a b^T to 64 x 128 sums in single precision, where a and b are
   bfloat16 in shared memory, 16 deep. The steps run in order, while the warps go on. Only code for
   sm_90a has them. */
#pragma once

#include "mma.cuh"

namespace flag
{

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
constexpr bool HAS_WARP_GROUPS = true;
#else
constexpr bool HAS_WARP_GROUPS = false;
#endif

constexpr int GROUP_WARPS = 4, GROUP_ROWS = 64, GROUP_DEPTH = 16;

/* An operand is made of chunks: 8 numbers of each of a tile's rows. A step takes two. */
constexpr int CHUNK_DEPTH = 8;
using Chunk = uint4[LARGE_TILE];

/* How a step is told of the operand that starts at a row of a chunk: its address, and the distance
   to the next chunk. They count in rows, so an offset can be added. */
FLAG_DEVICE unsigned operand_at(const uint4 *row)
{
    return LARGE_TILE << 16 | unsigned(__cvta_generic_to_shared(row)) / 16;
}

/* Each warp has 16 rows, and holds them as in mma.cuh: four elements for each 8 columns. */
struct GroupSums {
    static constexpr int COUNT = GROUP_ROWS * LARGE_TILE / (GROUP_WARPS * WARP);

    float at[COUNT];

    /* Queues a step. Unless it `adds`, it starts from zero. */
    FLAG_DEVICE void step(unsigned a, unsigned b, bool adds)
    {
        constexpr uint64_t NEXT_ROWS = uint64_t(8) << 32; /* follow without a gap */
#define FOUR(e) "+f"(at[e]), "+f"(at[(e) + 1]), "+f"(at[(e) + 2]), "+f"(at[(e) + 3])
#define SIXTEEN(e) FOUR(e), FOUR((e) + 4), FOUR((e) + 8), FOUR((e) + 12)
        asm volatile(
            "{ .reg .pred adds; setp.ne.b32 adds, %66, 0;"
            "wgmma.mma_async.sync.aligned.m64n128k16.f32.bf16.bf16 {"
            " %0,  %1,  %2,  %3,  %4,  %5,  %6,  %7,  %8,  %9, %10, %11, %12, %13, %14, %15,"
            "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31,"
            "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47,"
            "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
            "}, %64, %65, adds, 1, 1, 0, 0; }"
            : SIXTEEN(0), SIXTEEN(16), SIXTEEN(32), SIXTEEN(48)
            : "l"(NEXT_ROWS | a), "l"(NEXT_ROWS | b), "r"(int(adds)));
#undef SIXTEEN
#undef FOUR
    }

    /* Waits for all batches of steps but the newest PENDING, after which these sums can be read. */
    template <int PENDING>
    FLAG_DEVICE void await()
    {
        asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(PENDING) : "memory");
#pragma unroll
        for (float &sum : at)
            asm volatile("" : "+f"(sum)::"memory");
    }

    /* The compiler would rather copy the terms, and add them after the next step. */
    FLAG_DEVICE void add(const GroupSums &terms)
    {
#pragma unroll
        for (int e = 0; e < COUNT; e++)
            asm volatile("add.rn.f32 %0, %0, %1;" : "+f"(at[e]) : "f"(terms.at[e]));
    }
};

/* Makes a batch of the steps that f queues. */
template <class F>
FLAG_DEVICE void queue_steps(F f)
{
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
    f();
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

} // namespace flag
