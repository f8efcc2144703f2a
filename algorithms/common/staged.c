#include "staged.h"

#include "core/operand.h"
#include "object/workspace.h"
#include "readback.h"
#include "schedule/move.h"

/* The copy is stored in the order of the original. */
static bool is_by_rows(flag_view v)
{
    return v.rs > v.cs;
}

flag_staged flag_staged_open(flag_call *call, FLAG_Obj A, flag_region region)
{
    const flag_view a = flag_resolve(call, "A", A);
    if (!flag_ok(call) || !a.foreign || flag_is_batch(a) || flag_is_empty(a))
        return (flag_staged){.object = flag_ok(call) ? flag_reset_origin(A) : A};
    flag_staged staged = {.home = a, .region = region};
    staged.copy =
        flag_workspace(call, a.type, is_by_rows(a) ? a.n : a.m, is_by_rows(a) ? a.m : a.n);
    staged.object = is_by_rows(a) ? FLAG_Obj_transposed(staged.copy) : staged.copy;
    flag_move_region(call, UPLOAD, a, flag_resolve(call, "workspace", staged.object), region);
    return staged;
}

void flag_staged_close(flag_call *call, flag_staged *staged)
{
    if (flag_is_empty(staged->home))
        return;
    const FLAG_Error outcome = FLAG_Status();
    if (outcome == FLAG_SUCCESS || outcome >= FLAG_ERROR_NOT_POSITIVE_DEFINITE)
        flag_move_region(call, DOWNLOAD, staged->home,
                         flag_resolve(call, "workspace", staged->object), staged->region);
    flag_workspace_free(&staged->copy);
}
