/* A ring of stages in shared memory between warps that fill them by asynchronous copies and warps
   that use them, on Hopper. Each warp goes at its own pace. Turns count from 0, and turn t has
   stage t % STAGES. The copy engine may fill them instead. */
#pragma once

#include "cuda/common/async_copy.cuh"

namespace flag
{

template <int STAGES>
class Ring
{
    uint64_t filled[STAGES], used[STAGES];

    FLAG_DEVICE static unsigned address(const uint64_t *barriers, unsigned turn)
    {
        return __cvta_generic_to_shared(barriers + turn % STAGES);
    }

    FLAG_DEVICE static void await(const uint64_t *barriers, unsigned turn)
    {
        for (int passed = 0; !passed;)
            asm volatile("{ .reg .pred passed;"
                         "mbarrier.try_wait.parity.shared::cta.b64 passed, [%1], %2;"
                         "selp.b32 %0, 1, 0, passed; }"
                         : "=r"(passed)
                         : "r"(address(barriers, turn)), "r"(turn / STAGES % 2)
                         : "memory");
    }

    FLAG_DEVICE static void arrive(uint64_t *barriers, unsigned turn)
    {
        asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(address(barriers, turn))
                     : "memory");
    }

public:
    /* By the whole block. Each turn waits for so many threads that fill, and that use. */
    FLAG_DEVICE void open(int fillers, int users)
    {
        if (threadIdx.x < 2 * STAGES)
            asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(
                             address(threadIdx.x < STAGES ? filled : used, threadIdx.x)),
                         "r"(threadIdx.x < STAGES ? fillers : users)
                         : "memory");
        __syncthreads();
    }

    /* Calls f(turn, stage), which queues this thread's copies, as each stage comes free. */
    template <class F>
    FLAG_DEVICE void fill(int turns, F f)
    {
        constexpr int UNDER_WAY = STAGES - 2;
#pragma unroll 1
        for (int turn = 0; turn < turns + UNDER_WAY; turn++) {
            if (turn < turns) {
                if (turn >= STAGES)
                    await(used, turn - STAGES);
                f(turn, unsigned(turn) % STAGES);
            }
            commit_copies();
            await_own_copies<UNDER_WAY>();
            if (turn >= UNDER_WAY)
                arrive(filled, turn - UNDER_WAY);
        }
    }

    /* Calls f(turn, stage) as the copies of each have arrived. */
    template <class F>
    FLAG_DEVICE void use(int turns, F f)
    {
#pragma unroll 1
        for (int turn = 0; turn < turns; turn++) {
            await(filled, turn);
            f(turn, unsigned(turn) % STAGES);
            arrive(used, turn);
        }
    }

    /* For a ring with one thread that fills: has the copy engine bring two pieces of memory, which
       lie one after the other in the stage. */
    template <class Piece>
    FLAG_DEVICE void fill_in_bulk(int turn, Piece (&stage)[2], const Piece *first,
                                  const Piece *second)
    {
        if (turn >= STAGES)
            await(used, turn - STAGES);
        asm volatile(
            "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address(filled, turn)),
            "n"(sizeof stage)
            : "memory");
#pragma unroll
        for (int k = 0; k < 2; k++)
            asm volatile(
                "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes "
                "[%0], [%1], %2, [%3];" ::"r"(unsigned(__cvta_generic_to_shared(stage + k))),
                "l"(k == 0 ? first : second), "n"(sizeof(Piece)), "r"(address(filled, turn))
                : "memory");
    }

    /* The two ends of a turn of `use`, for work that outlasts its turn. */
    FLAG_DEVICE void await_filled(int turn) const
    {
        await(filled, turn);
    }

    FLAG_DEVICE void release(int turn)
    {
        arrive(used, turn);
    }

    /* For a thread that uses: waits until all have done so. */
    FLAG_DEVICE void await_end(int turns) const
    {
        await(used, turns - 1);
    }
};

} // namespace flag
