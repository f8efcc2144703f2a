/* How the blocks of a launch agree on a pivot row, once per column. One warp of each block offers
   the block's best row, a double to a lane, and gets back the best of all.

   An election uses one of two sets of mailboxes, in turn. A block posts to a set only when it has
   every other block's offer from the other set, and so knows that all have done with the first. */
#pragma once

#include <cooperative_groups.h>

#include "mailbox.cuh"

namespace flag
{

constexpr int NOWHERE = INT_MAX;

/* The larger size wins, and then the earlier position. Sizes compare by their bits. */
struct Candidate {
    double size = 0.0;
    int position = NOWHERE;
};

struct Offer {
    Candidate candidate;
    int row;     /* where it is stored */
    double part; /* this lane's */
};

FLAG_DEVICE Candidate best_in_warp(Candidate own)
{
    const unsigned high = __double2hiint(own.size), low = __double2loint(own.size);
    const unsigned best_high = __reduce_max_sync(~0U, high);
    const unsigned best_low = __reduce_max_sync(~0U, high == best_high ? low : 0);
    const bool is_best = high == best_high && low == best_low;
    return {__hiloint2double(best_high, best_low),
            __reduce_min_sync(~0U, is_best ? own.position : NOWHERE)};
}

FLAG_DEVICE int lane_of(Candidate best, Candidate own)
{
    return __ffs(__ballot_sync(~0U, own.position == best.position)) - 1;
}

/* Through global memory, for a cooperative grid of any size. It takes two trips: for the
   candidates, and for the winner's row. */
class GridElection
{
    Letter *boxes;

    FLAG_DEVICE Letter *candidate_box(int column, int block) const
    {
        return boxes + 2 * gridDim.x * WARP + column % 2 * gridDim.x + block;
    }

    FLAG_DEVICE Letter *row_box(int column, int block) const
    {
        return boxes + (column % 2 * gridDim.x + block) * WARP + lane();
    }

    FLAG_DEVICE static bool beats(Candidate p, Candidate q)
    {
        const long long difference = __double_as_longlong(p.size) - __double_as_longlong(q.size);
        return difference > 0 || (difference == 0 && p.position < q.position);
    }

public:
    static constexpr size_t BYTES_PER_BLOCK = 2 * (1 + WARP) * sizeof(Letter);

    FLAG_DEVICE explicit GridElection(void *workspace) : boxes(static_cast<Letter *>(workspace))
    {
    }

    FLAG_DEVICE Offer hold(int column, Offer offer) const
    {
        const int stamp = column + 1;
        if (lane() == 0)
            post(candidate_box(column, blockIdx.x),
                 {offer.candidate.size, offer.candidate.position, stamp});
        post(row_box(column, blockIdx.x), {offer.part, offer.row, stamp});

        Candidate own;
        int owner = 0;
        for (int block = lane(); block < gridDim.x; block += WARP) {
            const Letter letter = collect(candidate_box(column, block), stamp);
            if (beats({letter.value, letter.note}, own)) {
                own = {letter.value, letter.note};
                owner = block;
            }
        }
        const Candidate best = best_in_warp(own);
        const Letter row =
            collect(row_box(column, __shfl_sync(~0U, owner, lane_of(best, own))), stamp);
        return {best, row.note, row.value};
    }

    FLAG_DEVICE void close() const
    {
    }
};

/* Through shared memory, for a grid that is one cluster, on Hopper. Each block writes its offer
   into every block's boxes, where a barrier counts the bytes that arrive. That takes one short
   trip. */
class ClusterElection
{
public:
    static constexpr int MOST_BLOCKS = 16;

#if __CUDA_ARCH__ >= 900
private:
    struct alignas(16) Box {
        double size;
        int position, row;
        double parts[WARP];
    };

    struct Boxes {
        Box from[2][MOST_BLOCKS];
        uint64_t arrived[2];
    };

    FLAG_DEVICE static Boxes &boxes()
    {
        __shared__ Boxes own;
        return own;
    }

    /* The address of a shared variable in another block. */
    FLAG_DEVICE static unsigned in_block(const void *own, int block)
    {
        unsigned address;
        asm("mapa.shared::cluster.u32 %0, %1, %2;"
            : "=r"(address)
            : "r"(unsigned(__cvta_generic_to_shared(own))), "r"(block));
        return address;
    }

    FLAG_DEVICE static void send(const void *to, long long bits, const uint64_t *barrier, int block)
    {
        asm volatile(
            "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.b64 [%0], %1, [%2];" ::"r"(
                in_block(to, block)),
            "l"(bits), "r"(in_block(barrier, block))
            : "memory");
    }

    FLAG_DEVICE static bool has_passed(unsigned barrier, int phase)
    {
        int passed;
        asm volatile("{ .reg .pred passed;"
                     "mbarrier.try_wait.parity.acquire.cluster.shared::cta.b64 passed, [%1], %2;"
                     "selp.b32 %0, 1, 0, passed; }"
                     : "=r"(passed)
                     : "r"(barrier), "r"(phase)
                     : "memory");
        return passed;
    }

public:
    FLAG_DEVICE explicit ClusterElection(void *)
    {
        if (threadIdx.x < 2) {
            const unsigned barrier = __cvta_generic_to_shared(&boxes().arrived[threadIdx.x]);
            asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(barrier) : "memory");
        }
        cooperative_groups::this_cluster().sync();
    }

    FLAG_DEVICE Offer hold(int column, Offer offer) const
    {
        const Box *from = boxes().from[column % 2];
        const Box &own = from[blockIdx.x];
        const uint64_t *arrived = &boxes().arrived[column % 2];
        const unsigned barrier = __cvta_generic_to_shared(arrived);
        if (lane() == 0)
            asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier),
                         "r"(unsigned(gridDim.x * sizeof(Box)))
                         : "memory");
        if (lane() < gridDim.x) {
            send(&own.size, __double_as_longlong(offer.candidate.size), arrived, lane());
            send(&own.position, (long long)offer.row << 32 | offer.candidate.position, arrived,
                 lane());
        }
        for (int block = 0; block < gridDim.x; block++)
            send(&own.parts[lane()], __double_as_longlong(offer.part), arrived, block);
        while (!has_passed(barrier, column / 2 % 2)) {
        }

        const Candidate seen =
            lane() < gridDim.x ? Candidate{from[lane()].size, from[lane()].position} : Candidate{};
        const Candidate best = best_in_warp(seen);
        const Box &winner = from[lane_of(best, seen)];
        return {best, winner.row, winner.parts[lane()]};
    }

    /* No block may end while its last offer is still on the way. */
    FLAG_DEVICE void close() const
    {
        cooperative_groups::this_cluster().sync();
    }
#endif
};

/* Older GPUs, which never launch a cluster, get the other election in its place. */
#if __CUDA_ARCH__ >= 900
template <bool CLUSTERED>
using Election = std::conditional_t<CLUSTERED, ClusterElection, GridElection>;
#else
template <bool>
using Election = GridElection;
#endif

} // namespace flag
