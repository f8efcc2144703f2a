/* A block's share of a panel of L D L', and what its warps pass to each other. */
#pragma once

#include "group.cuh"

namespace flag::ldl
{

constexpr int MOST_THREADS = 512, MOST_WORKERS = MOST_THREADS - WARP;

/* A key orders the rows by position. Only those from within the panel can have moved and still be
   in play, so a few more bits tell the origin. */
struct Row {
    static constexpr int BITS = 8, UNMOVED = (1 << BITS) - 1;
    static_assert(MOST_COLUMNS <= UNMOVED);

    int position, origin;

    FLAG_DEVICE int key() const
    {
        return position << BITS | min(origin, UNMOVED);
    }

    FLAG_DEVICE static Row of(int key)
    {
        return {key >> BITS, (key & UNMOVED) == UNMOVED ? key >> BITS : key & UNMOVED};
    }
};

/* A round forms the column of `origin`, in column `step` of W. If it has a `first`, that is there
   already, and it takes the next. Before that, column `moved` of W gets the one after it. */
struct alignas(16) Round {
    static constexpr int NONE = -1;
    int step, origin, first, moved;
};

/* The rows' positions follow, and then W. */
template <class T, class Group>
struct alignas(16) Shared {
    alignas(Piece<T>) T row_of_l[MOST_COLUMNS]; /* with zeros after its end */
    Round round;
    T common;   /* the element that the column shares with its first */
    T diagonal; /* in the owner */
    Bid<T> bids[MOST_WORKERS / WARP];
    typename Group::Memory group;

    /* The leader's own */
    T row_of_w[MOST_COLUMNS];
    Inverse<T> inverses[MOST_COLUMNS];
    int origins[MOST_COLUMNS]; /* of the rows at the first positions */
};

/* A barrier for the block, which the leader and the workers reach in their own loops. */
FLAG_DEVICE void end_phase()
{
    asm volatile("barrier.sync 1, %0;" ::"r"(blockDim.x) : "memory");
}

/* Rows and columns count from the panel's first step. W has a spare column, which keeps the latest
   second column of a search for the other blocks to get, while this one moves it. */
template <class T, class Group>
struct Share {
    const flag_op &op;
    const Layout &layout;
    Shared<T, Group> &shared;
    const FLAG_Dim member;
    const int top;

    const int skipped = continues_block<T>(op, member, flag_ldl_first(&op));
    const int start = flag_ldl_first(&op) + skipped, steps = flag_ldl_end(&op) - start;
    const int rows = min(layout.rows, int(op.c.n) - start - top), spare = op.beta.stored.n;
    int *const positions = reinterpret_cast<int *>(&shared + 1);

    FLAG_DEVICE Share(const flag_op &op, const Layout &layout, Shared<T, Group> &shared,
                      const Group &group)
        : op(op), layout(layout), shared(shared), member(group.member),
          top(group.rank * layout.rows)
    {
    }

    /* Calls f with the block's rows of W, so that it is compiled for each kind of memory. */
    template <class F>
    FLAG_DEVICE void with_w(F f) const
    {
        if (Group::TAKES_ANY_SIZE && layout.outside != nullptr)
            f(static_cast<T *>(layout.outside) + FLAG_Dim(blockIdx.x) * layout.rows * layout.pitch);
        else
            f(reinterpret_cast<T *>(positions + layout.rows));
    }

    /* For all threads */
    FLAG_DEVICE void clear() const
    {
        with_w([&](T *w) {
            for (int k = threadIdx.x; k < rows * (layout.pitch / Piece<T>::LENGTH); k += blockDim.x)
                reinterpret_cast<Piece<T> *>(w)[k] = {};
        });
        for (int i = threadIdx.x; i < rows; i += blockDim.x)
            positions[i] = top + i;
        for (int t = threadIdx.x; t < MOST_COLUMNS; t += blockDim.x) {
            shared.row_of_l[t] = {};
            shared.origins[t] = t;
        }
        if (threadIdx.x == 0)
            shared.round = Round{0, 0, Round::NONE, Round::NONE};
    }

    FLAG_DEVICE bool owns(int origin) const
    {
        return unsigned(origin - top) < unsigned(layout.rows);
    }
};

} // namespace flag::ldl
