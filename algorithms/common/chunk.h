/* Taking a batch a few members at a time, so that the workspace stays small beside the operands.

   A loop goes from flag_first_chunk by flag_next_chunk while flag_has_chunk, and works on
   flag_chunk_of each operand within the chunk's own call.

   A call without batches has one chunk. The device counts members from the start of a view, so
   whatever may record a failure belongs outside the loop. */
#ifndef FLAG_ALGORITHMS_CHUNK_H
#define FLAG_ALGORITHMS_CHUNK_H

#include "core/call.h"

typedef struct flag_chunk {
    flag_call *whole;
    flag_call call; /* for these members; its failure ends the loop, and becomes the whole's */
    FLAG_Dim first, most;
} flag_chunk;

/* For workspace of so many elements of the call's type to a member, beside its largest operand. */
flag_chunk flag_first_chunk(flag_call *call, FLAG_Obj largest, FLAG_Dim elements);

/* For chunks of about one size, with at most `fitting` members, but at least one. */
flag_chunk flag_first_chunk_of(flag_call *call, double fitting);

bool flag_has_chunk(const flag_chunk *chunk);
void flag_next_chunk(flag_chunk *chunk);

/* The chunk's members of A. A lone matrix serves them all. */
FLAG_Obj flag_chunk_of(const flag_chunk *chunk, FLAG_Obj A);

/* Member k of A, likewise. */
static inline FLAG_Obj flag_member_of(FLAG_Obj A, FLAG_Dim k)
{
    return FLAG_Obj_is_batch(A) ? FLAG_Obj_member(A, k) : A;
}

static inline FLAG_Dim flag_members_in(const flag_call *call)
{
    return call->batch_source != NULL ? call->members : 1;
}

/* Workspace that is a batch just if the operand A is. */
FLAG_Obj flag_workspace_for(flag_call *call, FLAG_Obj A, FLAG_Datatype type, FLAG_Dim m,
                            FLAG_Dim n);

/* X := Y, but for the members whose element of `is_left_out` is set. It waits. */
void flag_copy_unless(flag_call *call, const int32_t *is_left_out, FLAG_Obj Y, FLAG_Obj X);

#endif
