/* The row swaps that a right-looking LU makes left of its panels, as one OP_PERMUTE with a `block`.
   Each step of the LU adds `block` swaps, but for a shorter last one, and reaches `block` columns
   further than the one before. Shared with the CUDA code. */
#ifndef FLAG_MERGED_SWAPS_H
#define FLAG_MERGED_SWAPS_H

#include "op.h"

/* A plain OP_PERMUTE has one step. */
FLAG_INLINE FLAG_Dim flag_merged_count(const flag_op *op)
{
    return op->block > 0 ? (op->a.m + op->block - 1) / op->block : 1;
}

/* The swaps of step s, as a plain OP_PERMUTE. */
FLAG_INLINE flag_op flag_merged_step(const flag_op *op, FLAG_Dim s)
{
    const FLAG_Dim top = s * op->block, later = flag_merged_count(op) - 1 - s;
    flag_op step = *op;
    step.a = flag_block(op->a, top, 0, later > 0 ? op->block : op->a.m - top, 1);
    step.c = flag_block(op->c, top, 0, op->c.m - top, op->c.n - later * op->block);
    step.block = 0;
    return step;
}

/* The first step that reaches column j. */
FLAG_INLINE FLAG_Dim flag_first_merged_step(const flag_op *op, FLAG_Dim j)
{
    const FLAG_Dim later = op->block > 0 ? (op->c.n - 1 - j) / op->block : 0;
    return flag_max(flag_merged_count(op) - 1 - later, 0);
}

/* Adds a plain OP_PERMUTE to the merged ones, if it is their next step. Returns whether it was. */
FLAG_INLINE bool flag_merge_swaps(flag_op *merged, const flag_op *op)
{
    const flag_view p = merged->a, c = merged->c;
    const bool is_next = !flag_is_empty(c) && p.m % merged->block == 0 &&
                         op->a.m <= merged->block && op->a.data == flag_address(p, p.m, 0) &&
                         op->a.rs == p.rs && op->c.data == flag_address(c, p.m, 0) &&
                         op->c.type == c.type && op->c.rs == c.rs && op->c.cs == c.cs &&
                         op->c.m == c.m - p.m && op->c.n == c.n + merged->block;
    if (is_next) {
        merged->a.m += op->a.m;
        merged->c.n = op->c.n;
    }
    return is_next;
}

#endif
