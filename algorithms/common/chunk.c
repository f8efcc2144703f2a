#include "chunk.h"

#include <math.h>

#include "core/settings.h"
#include "object/workspace.h"
#include "ops/conditional.h"
#include "ops/members.h"

/* The workspace may take this part of the largest operand, beyond what fills the device. */
static const double SHARE = 0.125;

static FLAG_Dim height_of(FLAG_Obj A)
{
    const FLAG_Dim m = FLAG_Obj_length(A);
    return FLAG_Obj_is_band(A) ? flag_min(m, FLAG_Obj_lower_width(A) + FLAG_Obj_upper_width(A) + 1)
                               : m;
}

static bool is_interleaved(FLAG_Obj A)
{
    if (!FLAG_Obj_is_batch(A) || FLAG_Obj_is_band(A))
        return false;
    const FLAG_Dim stride = FLAG_Obj_member_stride(A);
    return stride > 0 && stride < flag_min(FLAG_Obj_row_stride(A), FLAG_Obj_col_stride(A));
}

static void count_members(flag_chunk *chunk)
{
    chunk->call.members = flag_min(chunk->most, flag_members_in(chunk->whole) - chunk->first);
}

flag_chunk flag_first_chunk_of(flag_call *call, double fitting)
{
    flag_chunk chunk = {.whole = call, .call = *call};
    const double members = (double)flag_max(flag_members_in(call), 1);
    chunk.most = (FLAG_Dim)ceil(members / ceil(members / fmax(floor(fitting), 1.0)));
    count_members(&chunk);
    return chunk;
}

flag_chunk flag_first_chunk(flag_call *call, FLAG_Obj largest, FLAG_Dim elements)
{
    if (!flag_ok(call))
        return flag_first_chunk_of(call, 1.0);
    const double held = (double)height_of(largest) * (double)FLAG_Obj_width(largest) *
                        (double)FLAG_Obj_member_count(largest);
    /* The rest is for the chunks that the backend takes in its turn, and for its copies of
       interleaved members. */
    const FLAG_Dim eighths = is_interleaved(largest) ? 3 : 4;
    const FLAG_Dim filling =
        flag_advise(call).batch_bytes / 8 * eighths / flag_type_size(call->type);
    return flag_first_chunk_of(call,
                               ((double)filling + SHARE * held) / (double)flag_max(elements, 1));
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

FLAG_Obj flag_workspace_for(flag_call *call, FLAG_Obj A, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    return FLAG_Obj_is_batch(A) ? flag_member_workspace(call, type, m, n)
                                : flag_workspace(call, type, m, n);
}

void flag_copy_unless(flag_call *call, const int32_t *is_left_out, FLAG_Obj Y, FLAG_Obj X)
{
    FLAG_Obj flags = flag_member_workspace(call, FLAG_INT, 1, 1);
    flag_put_labels(call, is_left_out, flags);
    flag_submit_unless(call, flags,
                       (flag_op){.kind = OP_COPY,
                                 .a = flag_resolve(call, "workspace", Y),
                                 .c = flag_resolve(call, "X", X)});
    flag_workspace_free(&flags);
}
