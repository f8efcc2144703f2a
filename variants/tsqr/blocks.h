/* How the loops of TSQR step over the blocks of rows: many at a time, as a batch. The last block,
   which is the longest, goes alone. If A is a batch, a step takes one block of each member. */
#ifndef FLAG_VARIANTS_TSQR_BLOCKS_H
#define FLAG_VARIANTS_TSQR_BLOCKS_H

#include <flag.h>

typedef struct blocks {
    FLAG_Dim count, rows;
} blocks;

/* The elements of a step's blocks: what suits the device, within a bound on the workspace. */
static inline FLAG_Dim elements_per_step(FLAG_Obj S)
{
    enum { MOST_ELEMENTS = 1 << 22 };
    const size_t suited = FLAG_Batch_bytes() / FLAG_Obj_datatype_size(FLAG_Obj_datatype(S));
    return suited < MOST_ELEMENTS ? (FLAG_Dim)suited : MOST_ELEMENTS;
}

/* Those of the next step, in what is left of A and of the stack S. */
static inline blocks next_blocks(FLAG_Obj A, FLAG_Obj S, FLAG_Dim mb)
{
    const FLAG_Dim m = FLAG_Obj_length(A), n = FLAG_Obj_width(S);
    if (FLAG_Obj_length(S) <= n)
        return (blocks){1, m};
    if (FLAG_Obj_is_batch(S))
        return (blocks){1, mb};
    const FLAG_Dim others = m / mb - 1, most = 1 + elements_per_step(S) / (mb * n);
    return (blocks){others < most ? others : most, mb};
}

/* A batch with room for those of any step. */
static inline FLAG_Obj room_for_blocks(FLAG_Workspace *work, FLAG_Obj A, FLAG_Obj S, FLAG_Dim mb)
{
    const FLAG_Dim m = FLAG_Obj_length(A), n = FLAG_Obj_width(S);
    const FLAG_Dim longest = FLAG_Obj_length(S) > n ? mb + m % mb : m;
    return FLAG_Workspace_batch(work, S, longest, n, next_blocks(A, S, mb).count * FLAG_Obj_member_count(S));
}

/* The top of the members of W that hold a step's blocks. */
static inline FLAG_Obj part_of(FLAG_Obj W, FLAG_Obj S, blocks b, FLAG_Dim rows)
{
    const FLAG_Obj some = FLAG_Obj_members(W, 0, b.count * FLAG_Obj_member_count(S));
    return FLAG_Obj_view(some, 0, 0, rows, FLAG_Obj_width(W));
}

/* From the blocks of A1 to those members, and back. */
static inline void unstack(FLAG_Obj A1, FLAG_Obj W1)
{
    (FLAG_Obj_is_batch(A1) ? FLAG_Copy : FLAG_Batch_unstack)(A1, W1);
}

static inline void stack(FLAG_Obj W1, FLAG_Obj A1)
{
    (FLAG_Obj_is_batch(A1) ? FLAG_Copy : FLAG_Batch_stack)(W1, A1);
}

#endif
