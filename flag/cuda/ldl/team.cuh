/* How the blocks that share a panel talk. For each column that they form, the block that owns its
   diagonal element first spreads a row of L to all threads. Then the leading warps agree on the
   column's largest element, and learn the diagonal one.

   Nobody spreads a row before all have bid, and so are done with the row before. Bids use two sets
   of boxes in turn, since a block may bid again before another has read all of the last round. */
#pragma once

#include <cooperative_groups.h>

#include "cuda/common/candidate.cuh"
#include "cuda/common/mailbox.cuh"
#include "cuda/common/remote.cuh"
#include "pivot.cuh"

namespace flag::ldl
{

/* An element of a column. Of equal ones the least key wins. */
template <class T>
struct alignas(16) Bid {
    T value = {};
    int key = NOWHERE;

    FLAG_DEVICE Candidate candidate() const
    {
        return {widen(value), key};
    }

    FLAG_DEVICE void consider(Bid other)
    {
        if (other.candidate().beats(candidate()))
            *this = other;
    }

    FLAG_DEVICE Bid best_of_warp() const
    {
        const int winner = candidate().best_lane();
        return {from_lane(value, winner), __shfl_sync(~0U, key, winner)};
    }
};

template <class T>
struct Verdict {
    Bid<T> largest;
    T diagonal;
};

/* A block to each member of a batch */
template <class T>
struct Alone {
    static constexpr bool IS_COMPILED = true;

    struct Memory {
    };

    const FLAG_Dim member = blockIdx.x;
    const int rank = 0;

    FLAG_DEVICE Alone(Memory &, void *)
    {
    }

    /* row[t] := element(t), for each t < count. Only the owner calls `element`. */
    template <class Element>
    FLAG_DEVICE void spread(T *row, int count, bool, Element element)
    {
        for (int t = threadIdx.x; t < count; t += blockDim.x)
            row[t] = element(t);
        __syncthreads();
    }

    FLAG_DEVICE Verdict<T> agree(Verdict<T> own, bool)
    {
        return own;
    }

    FLAG_DEVICE void next_round()
    {
    }

    FLAG_DEVICE void meet()
    {
        __syncthreads();
    }
};

/* A cooperative grid, with mailboxes in the L2 cache */
template <class T>
class InGrid
{
public:
    static constexpr bool IS_COMPILED = true;
    static constexpr int MOST_BLOCKS = 64;

    struct Memory {
    };

    struct Mail {
        Message row[MOST_COLUMNS][PARTS<T>];
        Message bids[2][MOST_BLOCKS][PARTS<T>], diagonal[2][PARTS<T>];
    };

    const FLAG_Dim member = 0;
    const int rank = blockIdx.x;

    FLAG_DEVICE InGrid(Memory &, void *workspace) : mail(*static_cast<Mail *>(workspace))
    {
    }

    template <class Element>
    FLAG_DEVICE void spread(T *row, int count, bool is_owner, Element element)
    {
        for (int first = warp() * WARP; first < count; first += blockDim.x) {
            const int t = min(first + lane(), count - 1);
            Bid<T> got[1];
            if (is_owner)
                got[0].value = element(t);
            else
                receive(got, [&](int) { return mail.row[t]; });
            if (is_owner && t == first + lane())
                send(mail.row[t], got[0]);
            if (t == first + lane())
                row[t] = got[0].value;
        }
        __syncthreads();
    }

    FLAG_DEVICE Verdict<T> agree(Verdict<T> own, bool is_owner)
    {
        constexpr int EACH = MOST_BLOCKS / WARP;
        const int set = round & 1, last = gridDim.x - 1;
        if (lane() == 0)
            send(mail.bids[set][rank], own.largest);
        if (lane() == 0 && is_owner)
            send(mail.diagonal[set], {own.diagonal});
        Bid<T> got[EACH + 1];
        receive(got, [&](int k) {
            return k < EACH ? mail.bids[set][min(k * WARP + lane(), last)] : mail.diagonal[set];
        });
#pragma unroll
        for (int k = 1; k < EACH; k++)
            got[0].consider(got[k]);
        return {got[0].best_of_warp(), got[EACH].value};
    }

    FLAG_DEVICE void next_round()
    {
        round++;
    }

    FLAG_DEVICE void meet()
    {
        __syncthreads();
    }

private:
    Mail &mail;
    int round = 1;

    FLAG_DEVICE void send(Message *boxes, Bid<T> bid) const
    {
        post(boxes, {real(bid.value), bid.key, round});
        if (is_complex<T>)
            post(boxes + 1, {imag(bid.value), bid.key, round});
    }

    /* The warp waits as a whole, with all its loads under way together. */
    template <int N, class Boxes>
    FLAG_DEVICE void receive(Bid<T> (&got)[N], Boxes boxes) const
    {
        for (bool is_missing = true; __any_sync(~0U, is_missing);) {
            Message re[N], im[N];
#pragma unroll
            for (int k = 0; k < N; k++) {
                re[k] = peek(boxes(k));
                im[k] = is_complex<T> ? peek(boxes(k) + 1) : re[k];
            }
            is_missing = false;
#pragma unroll
            for (int k = 0; k < N; k++) {
                is_missing |= (re[k].stamp != round) | (im[k].stamp != round);
                got[k] = {make<T>(re[k].value, im[k].value), re[k].note};
            }
        }
    }
};

/* A cluster on Hopper. Blocks store into each other's shared memory, where barriers count the bytes
   that arrive. */
template <class T>
class InCluster
{
public:
    static constexpr bool IS_COMPILED = IS_HOPPER && HAS_ASYNCHRONOUS_STORES;
    static constexpr int MOST_BLOCKS = 16;

    struct Memory {
        Bid<T> boxes[2][MOST_BLOCKS + 1]; /* the last has the diagonal element */
        uint64_t barriers[3];             /* for those two sets, and for the row */
    };

    const FLAG_Dim member = 0;
    const int rank = blockIdx.x;

    FLAG_DEVICE InCluster(Memory &memory, void *) : memory(memory)
    {
        for (int k = 0; k <= ROW && threadIdx.x == 0; k++)
            open_barrier(memory.barriers + k);
    }

    /* Each warp of the owner serves some of the blocks. */
    template <class Element>
    FLAG_DEVICE void spread(T *row, int count, bool is_owner, Element element)
    {
        for (int t = lane(); is_owner && t < count; t += WARP) {
            const T x = element(t);
#pragma unroll 1
            for (int block = warp(); block < gridDim.x; block += blockDim.x / WARP)
                store_remote(block, row + t, x, memory.barriers + ROW);
        }
        await_bytes(memory.barriers + ROW, count * sizeof(T), rows++ & 1);
    }

    FLAG_DEVICE Verdict<T> agree(Verdict<T> own, bool is_owner)
    {
        Bid<T> *const boxes = memory.boxes[round & 1];
        uint64_t *const barrier = memory.barriers + (round & 1);
        const int block = lane() % MOST_BLOCKS;
        const bool bids = lane() < MOST_BLOCKS;
        if (!bids)
            own.largest.value = own.diagonal;
        if (block < gridDim.x && (bids || is_owner))
            store_remote(block, boxes + (bids ? rank : MOST_BLOCKS), own.largest, barrier);
        await_bytes(barrier, (gridDim.x + 1) * sizeof(Bid<T>), round >> 1 & 1);
        const Bid<T> bid = lane() < gridDim.x ? boxes[lane()] : Bid<T>{};
        return {bid.best_of_warp(), boxes[MOST_BLOCKS].value};
    }

    FLAG_DEVICE void next_round()
    {
        round++;
    }

    /* All must have started before the first store, and none may end before the last. */
    FLAG_DEVICE void meet()
    {
#if __CUDA_ARCH__ >= 900
        cooperative_groups::this_cluster().sync();
#endif
    }

private:
    static constexpr int ROW = 2;

    Memory &memory;
    int round = 0, rows = 0;
};

} // namespace flag::ldl
