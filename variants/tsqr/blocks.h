/* How the loops of TSQR step over the blocks of rows: many at a time, as a batch. The last block,
   which is the longest, goes alone. */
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
    const FLAG_Dim others = m / mb - 1, most = 1 + elements_per_step(S) / (mb * n);
    return (blocks){others < most ? others : most, mb};
}

/* A batch with room for those of any step. */
static inline FLAG_Obj room_for_blocks(FLAG_Workspace *work, FLAG_Obj A, FLAG_Obj S, FLAG_Dim mb)
{
    const FLAG_Dim m = FLAG_Obj_length(A), n = FLAG_Obj_width(S);
    const FLAG_Dim longest = FLAG_Obj_length(S) > n ? mb + m % mb : m;
    return FLAG_Workspace_batch(work, S, longest, n, next_blocks(A, S, mb).count);
}

/* The top of the first members of a batch. */
static inline FLAG_Obj part_of(FLAG_Obj W, FLAG_Dim count, FLAG_Dim rows)
{
    return FLAG_Obj_view(FLAG_Obj_members(W, 0, count), 0, 0, rows, FLAG_Obj_width(W));
}

#endif
