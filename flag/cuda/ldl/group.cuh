/* How the blocks that share a panel talk, through their leading warps. For each column that they
   form, these first fetch a row of W from its owner. Later they agree on the column's largest
   element, and learn the diagonal one.

   Nobody sends a row before all have bid, and so are done with the row before. Bids use two sets of
   boxes in turn, since a block may bid again before another has read all of the last round. */
#pragma once

#include <cooperative_groups.h>

#include "cuda/common/candidate.cuh"
#include "cuda/common/mailbox.cuh"
#include "cuda/common/remote.cuh"
#include "pivot.cuh"

namespace flag::ldl
{

/* A block has so many rows, and those of W lie so many elements apart: in `outside`, or else in
   shared memory. */
struct Layout {
    int rows, pitch;
    void *outside;
};

/* What one load takes of a row of W. */
template <class T>
struct alignas(16) Piece {
    static constexpr int LENGTH = 16 / sizeof(T);
    T of[LENGTH];
};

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

/* The first elements of a row of W. Lane l has those from number l on, a warp apart. */
template <class T>
struct Fetched {
    static constexpr int EACH = MOST_COLUMNS / WARP;

    T of[EACH];
    int count;

    /* Element t comes from column(t). */
    template <class Column>
    FLAG_DEVICE void load(const T *row, Column column)
    {
#pragma unroll
        for (int k = 0, t = lane(); k < EACH; k++, t += WARP)
            if (t < count)
                of[k] = row[column(t)];
    }
};

/* A block to each member of a batch. A group that does not take any size has a worker for each row,
   and W in shared memory. */
template <class T>
struct Alone {
    static constexpr bool IS_COMPILED = true, TAKES_ANY_SIZE = true, WORKERS_OFFER = false;

    struct Memory {
    };

    const FLAG_Dim member = blockIdx.x;
    const int rank = 0;

    FLAG_DEVICE Alone(Memory &, const Layout &layout, void *) : layout(layout)
    {
    }

    /* Starts to fetch row i, where w holds this block's own rows. `complete` ends that. */
    template <class Column>
    FLAG_DEVICE void request(Fetched<T> &row, const T *w, int i, Column column)
    {
        row.load(w + i * layout.pitch, column);
    }

    FLAG_DEVICE void complete(Fetched<T> &, bool)
    {
    }

    FLAG_DEVICE Verdict<T> agree(Verdict<T> own, bool)
    {
        return own;
    }

    /* For all threads, before the first round and after the last */
    FLAG_DEVICE void meet()
    {
        __syncthreads();
    }

private:
    const Layout &layout;
};

/* A cooperative grid, with mailboxes in the L2 cache */
template <class T>
class InGrid
{
public:
    static constexpr bool IS_COMPILED = true, TAKES_ANY_SIZE = true, WORKERS_OFFER = false;
    static constexpr int MOST_BLOCKS = 64;

    struct Memory {
    };

    struct Mail {
        Message row[MOST_COLUMNS][PARTS<T>];
        Message bids[2][MOST_BLOCKS][PARTS<T>], diagonal[2][PARTS<T>];
    };

    const FLAG_Dim member = 0;
    const int rank = blockIdx.x;

    FLAG_DEVICE InGrid(Memory &, const Layout &layout, void *workspace)
        : layout(layout), mail(*static_cast<Mail *>(workspace))
    {
    }

    template <class Column>
    FLAG_DEVICE void request(Fetched<T> &row, const T *w, int i, Column column)
    {
        i -= rank * layout.rows;
        if (unsigned(i) >= unsigned(layout.rows))
            return;
        row.load(w + i * layout.pitch, column);
#pragma unroll
        for (int k = 0, t = lane(); k < row.EACH; k++, t += WARP)
            if (t < row.count)
                send(mail.row[t], {row.of[k]});
    }

    FLAG_DEVICE void complete(Fetched<T> &row, bool is_owner)
    {
        if (is_owner || row.count == 0)
            return;
        Bid<T> got[Fetched<T>::EACH];
        receive(got, [&](int k) {
            return k * WARP + lane() < row.count ? mail.row[k * WARP + lane()] : nullptr;
        });
#pragma unroll
        for (int k = 0; k < row.EACH; k++)
            row.of[k] = got[k].value;
    }

    FLAG_DEVICE Verdict<T> agree(Verdict<T> own, bool is_owner)
    {
        constexpr int EACH = MOST_BLOCKS / WARP;
        const int set = round & 1;
        if (lane() == 0)
            send(mail.bids[set][rank], own.largest);
        if (lane() == 0 && is_owner)
            send(mail.diagonal[set], {own.diagonal});
        Bid<T> got[EACH + 1];
        receive(got, [&](int k) {
            const int block = k * WARP + lane();
            return k == EACH           ? mail.diagonal[set]
                   : block < gridDim.x ? mail.bids[set][block]
                                       : nullptr;
        });
        round++;
#pragma unroll
        for (int k = 1; k < EACH; k++)
            got[0].consider(got[k]);
        return {got[0].best_of_warp(), got[EACH].value};
    }

    FLAG_DEVICE void meet()
    {
        __syncthreads();
    }

private:
    const Layout &layout;
    Mail &mail;
    int round = 1;

    FLAG_DEVICE void send(Message *boxes, Bid<T> bid) const
    {
        post(boxes, {real(bid.value), bid.key, round});
        if (is_complex<T>)
            post(boxes + 1, {imag(bid.value), bid.key, round});
    }

    /* The warp waits as a whole, with all its loads under way together. A null box gives no bid. */
    template <int N, class Boxes>
    FLAG_DEVICE void receive(Bid<T> (&got)[N], Boxes boxes) const
    {
        for (bool is_missing = true; __any_sync(~0U, is_missing);) {
            Message re[N], im[N];
#pragma unroll
            for (int k = 0; k < N; k++) {
                const Message *const box = boxes(k);
                re[k] = box != nullptr ? peek(box) : Message{0.0, NOWHERE, round};
                im[k] = box != nullptr && is_complex<T> ? peek(box + 1) : re[k];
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

/* A cluster to each member, on Hopper. Blocks store into each other's shared memory, where barriers
   count the bytes that arrive. */
template <class T>
class InCluster
{
public:
    static constexpr bool IS_COMPILED = IS_HOPPER && HAS_ASYNCHRONOUS_STORES;
    static constexpr bool TAKES_ANY_SIZE = false, WORKERS_OFFER = true;
    static constexpr int MOST_BLOCKS = 16;

    struct Memory {
        Bid<T> boxes[2][MOST_BLOCKS + 1]; /* the last has the diagonal element */
        Piece<T> row[MOST_COLUMNS / Piece<T>::LENGTH];
        uint64_t arrived[3]; /* for the two sets, and for the row */
    };

    const FLAG_Dim member = blockIdx.y;
    const int rank = blockIdx.x;

    FLAG_DEVICE InCluster(Memory &memory, const Layout &, void *) : memory(memory)
    {
        for (int set = 0; set <= ROW && threadIdx.x == 0; set++)
            open_barrier(memory.arrived + set);
    }

    template <class Column>
    FLAG_DEVICE void request(Fetched<T> &, const T *, int, Column)
    {
    }

    /* Here the owner's workers send the row unasked, each warp to some of the blocks. */
    template <class Column>
    FLAG_DEVICE void offer(const T *row, int count, Column column)
    {
        constexpr int LENGTH = Piece<T>::LENGTH;
        for (int k = lane(); k * LENGTH < count; k += WARP) {
            Piece<T> piece;
#pragma unroll
            for (int v = 0; v < LENGTH; v++)
                piece.of[v] = row[column(k * LENGTH + v)];
#pragma unroll 1
            for (int block = warp() - 1; block < gridDim.x; block += blockDim.x / WARP - 1)
                store_remote(block, memory.row + k, piece, memory.arrived + ROW);
        }
    }

    FLAG_DEVICE void complete(Fetched<T> &row, bool)
    {
        if (row.count == 0)
            return;
        const int length = unsigned(row.count + Piece<T>::LENGTH - 1) / Piece<T>::LENGTH;
        await_bytes(memory.arrived + ROW, length * sizeof(Piece<T>), rows++ & 1);
        row.load(reinterpret_cast<const T *>(memory.row), [](int t) { return t; });
    }

    FLAG_DEVICE Verdict<T> agree(Verdict<T> own, bool is_owner)
    {
        Bid<T> *const boxes = memory.boxes[round & 1];
        uint64_t *const barrier = memory.arrived + (round & 1);
        const int block = lane() % MOST_BLOCKS;
        const bool bids = lane() < MOST_BLOCKS;
        if (!bids)
            own.largest.value = own.diagonal;
        if (block < gridDim.x && (bids || is_owner))
            store_remote(block, boxes + (bids ? rank : MOST_BLOCKS), own.largest, barrier);
        await_bytes(barrier, (gridDim.x + 1) * sizeof(Bid<T>), round++ >> 1 & 1);
        const T diagonal = boxes[MOST_BLOCKS].value;
        const Bid<T> bid = lane() < gridDim.x ? boxes[lane()] : Bid<T>{};
        return {bid.best_of_warp(), diagonal};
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
