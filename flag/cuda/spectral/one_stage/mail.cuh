/* How the blocks of a member pass vectors to each other, through the L2 cache.

   Each block reads whole vectors, so a message has no room for a stamp as in mailbox.cuh. The last
   bit of its first number stands for one: it flips with each use of the mailbox. That costs the
   number one more rounding, and all blocks get the same. */
#pragma once

#include <cstring>

#include "cuda/common/exponent.cuh"
#include "cuda/common/mailbox.cuh"
#include "layout.cuh"

namespace flag::one_stage
{

template <class T>
struct alignas(sizeof(T) < 8 ? 8 : 16) Pair {
    T first, second;
};

/* The bits of a P, which travel in words of up to 16 bytes. */
template <class P>
struct Letter {
    static constexpr int INTS = sizeof(P) / sizeof(int), STEP = sizeof(Message) / sizeof(int);

    int bits[INTS];

    FLAG_DEVICE static void send(P *box, P value, int stamp)
    {
        Letter letter;
        memcpy(letter.bits, &value, sizeof value);
#pragma unroll
        for (int k = 0; k < INTS; k += STEP) {
            letter.bits[k] = (letter.bits[k] & ~1) | stamp;
            store_word(reinterpret_cast<int *>(box) + k, letter.bits + k);
        }
    }

    FLAG_DEVICE void read(const P *box)
    {
#pragma unroll
        for (int k = 0; k < INTS; k += STEP)
            load_word(reinterpret_cast<const int *>(box) + k, bits + k);
    }

    /* The lost bit becomes a copy of the one before it, which has no bias and keeps a zero. */
    FLAG_DEVICE P value()
    {
#pragma unroll
        for (int k = 0; k < INTS; k += STEP)
            bits[k] = (bits[k] & ~1) | (bits[k] >> 1 & 1);
        P value;
        memcpy(&value, bits, sizeof value);
        return value;
    }

private:
    using Word =
        std::conditional_t<INTS == 1, int, std::conditional_t<INTS == 2, int64_t, Message>>;

    FLAG_DEVICE static void store_word(int *box, const int *from)
    {
        Word word;
        memcpy(&word, from, sizeof word);
        if constexpr (INTS == 1)
            asm volatile("st.relaxed.gpu.global.b32 [%0], %1;" ::"l"(box), "r"(word) : "memory");
        else if constexpr (INTS == 2)
            asm volatile("st.relaxed.gpu.global.b64 [%0], %1;" ::"l"(box), "l"(word) : "memory");
        else
            post(reinterpret_cast<Word *>(box), word);
    }

    FLAG_DEVICE static void load_word(const int *box, int *to)
    {
        Word word;
        if constexpr (INTS == 1)
            asm volatile("ld.relaxed.gpu.global.b32 %0, [%1];" : "=r"(word) : "l"(box) : "memory");
        else if constexpr (INTS == 2)
            asm volatile("ld.relaxed.gpu.global.b64 %0, [%1];" : "=l"(word) : "l"(box) : "memory");
        else
            word = peek(reinterpret_cast<const Word *>(box));
        memcpy(to, &word, sizeof word);
    }
};

/* values[k] := what comes to box(k) if is_wanted(k), and otherwise zero. All loads are under way
   before any is looked at. A warp waits as a whole: a reduction takes half as long again if its
   lanes leave the loop one by one. */
template <class P, int N, class Wanted, class Box>
FLAG_DEVICE void receive(P (&values)[N], int stamp, Wanted is_wanted, Box box)
{
    Letter<P> letters[N] = {};
#pragma unroll
    for (int k = 0; k < N; k++)
        for (int word = 0; word < Letter<P>::INTS; word += Letter<P>::STEP)
            letters[k].bits[word] = stamp;
    for (bool is_missing = true; is_missing;) {
#pragma unroll
        for (int k = 0; k < N; k++)
            if (is_wanted(k))
                letters[k].read(box(k));
        int all = ~0, any = 0;
#pragma unroll
        for (int k = 0; k < N; k++)
            for (int word = 0; word < Letter<P>::INTS; word += Letter<P>::STEP) {
                all &= letters[k].bits[word];
                any |= letters[k].bits[word];
            }
        is_missing = __any_sync(~0U, (stamp ? ~all : any) & 1);
    }
#pragma unroll
    for (int k = 0; k < N; k++)
        values[k] = letters[k].value();
}

/* The largest of the block's numbers, through two barriers. */
template <int WARPS>
FLAG_DEVICE int largest_in_block(int own, int (&of_warps)[WARPS])
{
    own = __reduce_max_sync(~0U, own);
    if (lane() == 0)
        of_warps[warp()] = own;
    __syncthreads();
    own = __reduce_max_sync(~0U, lane() < blockDim.x / WARP ? of_warps[lane()] : 0);
    __syncthreads();
    return own;
}

/* The mailboxes of a block group, which start as zeros. */
template <class T>
struct Mail {
    int exponents[MOST_BLOCKS];
    Pair<T> pairs[2][Shape<T, BLOCK_GROUP>::ROWS];

    /* The exponent of the whole matrix. After this, every block has read its part. */
    template <class S>
    FLAG_DEVICE Exponent<T> largest(const Place<S> &place, Exponent<T> own,
                                    int (&of_warps)[MOST_WARPS])
    {
        own.bits = largest_in_block(own.bits, of_warps);
        if (place.is_alone())
            return own;
        if (threadIdx.x == 0)
            Letter<int>::send(exponents + place.rank, own.bits, 1);
        int theirs[MOST_BLOCKS / WARP];
        receive(
            theirs, 1,
            [&](int k) { return warp() == 0 && k * WARP + lane() < place.layout.blocks; },
            [&](int k) { return exponents + k * WARP + lane(); });
        for (const int bits : theirs)
            own.bits = max(own.bits, bits);
        return {largest_in_block(own.bits, of_warps)};
    }

    /* In each step, a pair for each row that is left goes to all blocks. Steps use two sets of
       boxes in turn. No block gets two steps ahead of another, since it needs that one's numbers.
     */
    FLAG_DEVICE void publish(int step, int i, Pair<T> pair)
    {
        Letter<Pair<T>>::send(&pairs[step & 1][i], pair, stamp(step));
    }

    /* values[k] := the pair of row(k), if that is from `first` to end - 1. */
    template <int N, class Row>
    FLAG_DEVICE void gather(Pair<T> (&values)[N], int step, int first, int end, Row row) const
    {
        receive(
            values, stamp(step), [&](int k) { return row(k) >= first && row(k) < end; },
            [&](int k) { return &pairs[step & 1][row(k)]; });
    }

private:
    FLAG_DEVICE static int stamp(int step)
    {
        return ~step >> 1 & 1;
    }
};

} // namespace flag::one_stage
