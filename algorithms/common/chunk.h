/* Taking a batch a few members at a time, so that the workspace stays small beside the operands.

       for (flag_chunk c = flag_first_chunk(call, A, bytes); flag_has_chunk(&c);
   flag_next_chunk(&c)) work_on(&c.call, flag_chunk_of(&c, A));

   A call without batches has one chunk. The device counts members from the start of a view, so
   whatever may record a failure belongs outside the loop. */
#ifndef FLAG_ALGORITHMS_CHUNK_H
#define FLAG_ALGORITHMS_CHUNK_H

#include "core/call.h"

typedef struct flag_chunk {
    flag_call *whole;
    flag_call
        call; /* for these members alone; its failure ends the loop, and becomes the whole's */
    FLAG_Dim first, most;
} flag_chunk;

/* For workspace of so many elements of the call's type to a member, beside its largest operand. */
flag_chunk flag_first_chunk(flag_call *call, FLAG_Obj largest, FLAG_Dim elements);
bool flag_has_chunk(const flag_chunk *chunk);
void flag_next_chunk(flag_chunk *chunk);

/* The chunk's members of A. A lone matrix serves them all. */
FLAG_Obj flag_chunk_of(const flag_chunk *chunk, FLAG_Obj A);

#endif
