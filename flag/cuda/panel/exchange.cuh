/* How the blocks of a fused panel share a few numbers, once per column. In a round, boxes are
   posted to numbered slots, and every block then gets all of them in its shared memory.

   Rounds use two sets of slots in turn. Every block must post in every round, after a barrier that
   ends its reading of the round before. A block that has all of one round thus knows that the set
   of the round before is free everywhere. */
#pragma once

#include <cooperative_groups.h>

#include "cuda/common/mailbox.cuh"
#include "cuda/common/remote.cuh"

namespace flag
{

struct alignas(16) Box {
    int notes[4]; /* the first two travel */
    double parts[WARP];

    template <class W>
    FLAG_DEVICE W &at(int k)
    {
        return reinterpret_cast<W *>(parts)[k];
    }

    /* The notes are the first piece. Whatever has this method can be posted. */
    FLAG_DEVICE int4 piece(int k) const
    {
        return reinterpret_cast<const int4 *>(this)[k];
    }
};

/* Through the L2 cache, for a cooperative grid. */
class GridExchange
{
public:
    static constexpr int MOST_BLOCKS = PANEL_MOST_BLOCKS, SLOTS = MOST_BLOCKS + 1;
    static constexpr size_t BYTES_PER_SLOT = 2 * WARP * sizeof(Message);

    struct Memory {
        Box boxes[SLOTS];
    };

    FLAG_DEVICE GridExchange(Memory &memory, void *workspace)
        : memory(memory), messages(static_cast<Message *>(workspace))
    {
    }

    /* The first `warps` warps post a box, or copies of it, together, as far as its first PARTS
       parts. */
    template <int PARTS, class Source>
    FLAG_DEVICE void post(int slot, const Source &box, int) const
    {
        if (warp() != 0 || lane() >= PARTS)
            return;
        const int4 notes = box.piece(0), pair = box.piece(1 + lane() / 2);
        const bool is_odd = lane() % 2;
        const double part = __hiloint2double(is_odd ? pair.w : pair.y, is_odd ? pair.z : pair.x);
        flag::post(message(slot), {part, is_odd ? notes.y : notes.x, round + 1});
    }

    /* All threads wait for the first `slots` boxes, and the round ends. A block with other work
       in between may take the two halves of that apart. */
    template <int PARTS>
    FLAG_DEVICE Box *await(int slots)
    {
        return receive<PARTS>(slots);
    }

    template <int PARTS>
    FLAG_DEVICE void expect(int) const
    {
    }

    template <int PARTS>
    FLAG_DEVICE Box *receive(int slots)
    {
        constexpr int BATCH = 3;
        const int warps = blockDim.x / WARP;
        for (int first = warp(); first < slots; first += BATCH * warps) {
            Message held[BATCH];
            for (bool missing = true; __any_sync(~0U, missing);) {
                missing = false;
#pragma unroll
                for (int k = 0; k < BATCH; k++)
                    held[k] = first + k * warps < slots && lane() < PARTS
                                  ? peek(message(first + k * warps))
                                  : Message{0.0, 0, round + 1};
#pragma unroll
                for (int k = 0; k < BATCH; k++)
                    missing = missing || held[k].stamp != round + 1;
            }
#pragma unroll
            for (int k = 0, slot = first; k < BATCH; k++, slot += warps) {
                if (slot < slots)
                    memory.boxes[slot].parts[lane()] = held[k].value;
                if (slot < slots && lane() < 2)
                    memory.boxes[slot].notes[lane()] = held[k].note;
            }
        }
        __syncthreads();
        round++;
        return memory.boxes;
    }

    /* A barrier for all blocks, which also orders their use of global memory. The warp that waits
       for the grid can come out split. Without the block's own barrier, the compiler then gives
       that warp a copy of the calls that follow, which synccheck takes for divergence. */
    FLAG_DEVICE static void sync()
    {
        cooperative_groups::this_grid().sync();
        __syncthreads();
    }

private:
    Memory &memory;
    Message *const messages;
    int round = 0;

    FLAG_DEVICE Message *message(int slot) const
    {
        return messages + (2 * slot + (round & 1)) * WARP + lane();
    }
};

/* The same from shared memory to shared memory, for a grid that is one cluster, on Hopper: a panel
   of up to 8192 rows. A barrier in each block counts the bytes that arrive. */
class ClusterExchange
{
public:
    static constexpr int MOST_BLOCKS = 16, SLOTS = MOST_BLOCKS + 1;

    struct Memory {
        Box boxes[2][SLOTS];
        uint64_t arrived[2];
    };

#if __CUDA_ARCH__ >= 900 && CUDART_VERSION >= 12010
    FLAG_DEVICE ClusterExchange(Memory &memory, void *) : memory(memory)
    {
        for (int set = 0; set < 2 && threadIdx.x == 0; set++)
            open_barrier(memory.arrived + set);
        sync();
    }

    template <int PARTS, class Source>
    FLAG_DEVICE void post(int slot, const Source &box, int warps) const
    {
        if (lane() >= bytes(PARTS) / sizeof(int4))
            return;
        const int4 piece = box.piece(lane());
        int4 *const to = reinterpret_cast<int4 *>(&memory.boxes[round & 1][slot]) + lane();
#pragma unroll 1
        for (int block = warp(); block < gridDim.x; block += warps)
            store_remote(block, to, piece, barrier());
    }

    template <int PARTS>
    FLAG_DEVICE Box *await(int slots)
    {
        expect<PARTS>(slots);
        return receive<PARTS>(slots);
    }

    template <int PARTS>
    FLAG_DEVICE void expect(int slots) const
    {
        expect_bytes(barrier(), slots * bytes(PARTS));
    }

    template <int PARTS>
    FLAG_DEVICE Box *receive(int)
    {
        await_expected(barrier(), round >> 1 & 1);
        return memory.boxes[round++ & 1];
    }

    /* One must come before a block ends, or its last box could still be on the way. */
    FLAG_DEVICE static void sync()
    {
        cooperative_groups::this_cluster().sync();
    }

private:
    Memory &memory;
    int round = 0;

    FLAG_DEVICE static constexpr int bytes(int parts)
    {
        return sizeof(Box::notes) + parts * sizeof(double);
    }

    FLAG_DEVICE uint64_t *barrier() const
    {
        return memory.arrived + (round & 1);
    }
#endif
};

/* A cluster has no code for older GPUs or compilers, which never launch one. */
template <class Exchange>
constexpr bool
    can_exchange = (IS_HOPPER && HAS_ASYNCHRONOUS_STORES) || std::is_same_v<Exchange, GridExchange>;

} // namespace flag
