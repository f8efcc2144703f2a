#include "chunk.h"

#include <math.h>

#include "core/settings.h"

/* The workspace may take this part of the largest operand, beyond what fills the device. */
static const double SHARE = 0.125;

static FLAG_Dim all_members(const flag_call *call)
{
    return call->batch_source != NULL ? call->members : 1;
}

static void count_members(flag_chunk *chunk)
{
    chunk->call.members = flag_min(chunk->most, all_members(chunk->whole) - chunk->first);
}

flag_chunk flag_first_chunk(flag_call *call, FLAG_Obj largest, FLAG_Dim elements)
{
    flag_chunk chunk = {.whole = call, .call = *call};
    if (!flag_ok(call))
        return chunk;
    const double held = (double)FLAG_Obj_length(largest) * (double)FLAG_Obj_width(largest) *
                        (double)FLAG_Obj_member_count(largest);
    const FLAG_Dim filling = flag_advise(call).batch_bytes / flag_type_size(call->type);
    const double fitting = ((double)filling + SHARE * held) / (double)flag_max(elements, 1);
    const double members = (double)flag_max(all_members(call), 1);
    chunk.most = (FLAG_Dim)ceil(members / ceil(members / fmax(floor(fitting), 1.0)));
    count_members(&chunk);
    return chunk;
}

bool flag_has_chunk(const flag_chunk *chunk)
{
    return flag_ok(&chunk->call) && chunk->call.members > 0;
}

void flag_next_chunk(flag_chunk *chunk)
{
    if (flag_ok(chunk->whole))
        chunk->whole->error = chunk->call.error;
    chunk->first += chunk->call.members;
    count_members(chunk);
}

FLAG_Obj flag_chunk_of(const flag_chunk *chunk, FLAG_Obj A)
{
    return FLAG_Obj_is_batch(A) ? FLAG_Obj_members(A, chunk->first, chunk->call.members) : A;
}
