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

flag_guest flag_guest_enter(flag_call *call, FLAG_Obj A, flag_region region)
{
    const flag_view a = flag_resolve(call, "A", A);
    if (!flag_ok(call) || !a.foreign || flag_is_batch(a) || flag_is_empty(a))
        return (flag_guest){.stay = flag_ok(call) ? flag_in_its_own_right(A) : A};
    flag_guest guest = {.home = a, .region = region};
    guest.copy = flag_workspace(call, a.type, is_by_rows(a) ? a.n : a.m, is_by_rows(a) ? a.m : a.n);
    guest.stay = is_by_rows(a) ? FLAG_Obj_transposed(guest.copy) : guest.copy;
    flag_move_region(call, UPLOAD, a, flag_resolve(call, "workspace", guest.stay), region);
    return guest;
}

void flag_guest_leave(flag_call *call, flag_guest *guest)
{
    if (flag_is_empty(guest->home))
        return;
    const FLAG_Error outcome = FLAG_Status();
    if (outcome == FLAG_SUCCESS || outcome >= FLAG_ERROR_NOT_POSITIVE_DEFINITE)
        flag_move_region(call, DOWNLOAD, guest->home, flag_resolve(call, "workspace", guest->stay),
                         guest->region);
    flag_workspace_free(&guest->copy);
}
