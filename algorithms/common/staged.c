#include "staged.h"

#include "backend/layout.h"
#include "core/operand.h"
#include "object/workspace.h"
#include "readback.h"
#include "schedule/move.h"
#include "schedule/transit.h"

/* The copy is stored in the order of the original. */
static bool is_by_rows(flag_view v)
{
    return v.rs > v.cs;
}

static flag_staged make_copy(flag_call *call, flag_view a, flag_region region)
{
    flag_staged staged = {.home = a, .region = region};
    staged.copy =
        flag_workspace(call, a.type, is_by_rows(a) ? a.n : a.m, is_by_rows(a) ? a.m : a.n);
    staged.object = is_by_rows(a) ? FLAG_Obj_transposed(staged.copy) : staged.copy;
    return staged;
}

static bool goes_home(void)
{
    const FLAG_Error outcome = FLAG_Status();
    return outcome == FLAG_SUCCESS || outcome >= FLAG_ERROR_NOT_POSITIVE_DEFINITE;
}

flag_staged flag_staged_open(flag_call *call, FLAG_Obj A, flag_region region)
{
    const flag_view a = flag_resolve(call, "A", A);
    if (!flag_ok(call) || !a.foreign || flag_is_batch(a) || flag_is_empty(a))
        return (flag_staged){.object = flag_ok(call) ? flag_reset_origin(A) : A};
    const flag_staged staged = make_copy(call, a, region);
    flag_move_region(call, UPLOAD, a, flag_resolve(call, "workspace", staged.object), region);
    return staged;
}

void flag_staged_close(flag_call *call, flag_staged *staged)
{
    if (flag_is_empty(staged->home))
        return;
    if (goes_home())
        flag_move_region(call, DOWNLOAD, staged->home,
                         flag_resolve(call, "workspace", staged->object), staged->region);
    flag_workspace_free(&staged->copy);
}

bool flag_staged_overlap(flag_call *call, FLAG_Obj L, FLAG_Error (*loop)(FLAG_Obj L, FLAG_Dim nb),
                         FLAG_Dim nb)
{
    /* The bus idles for about a millisecond between two strips. */
    enum { LEAST_BYTES = 1 << 30, FEWEST_STRIPS = 4, WIDEST = 4096, GRAIN = 256 };
    const flag_view l = flag_resolve(call, "A", L);
    if (!flag_ok(call) || !l.foreign || flag_dense_bytes(l) < LEAST_BYTES ||
        FLAG_Get_strategy() != FLAG_STRATEGY_DEVICE ||
        !flag_moves_triangle(call, l, flag_packed_in_order(NULL, l), REGION_LOWER))
        return false;

    flag_staged staged = make_copy(call, l, REGION_LOWER);
    const FLAG_Dim width = flag_min((l.n / FEWEST_STRIPS + GRAIN - 1) / GRAIN * GRAIN, WIDEST);
    flag_transit transit = {l, flag_resolve(call, "workspace", staged.object), .width = width};
    flag_transit_begin(call, &transit);
    if (flag_ok(call))
        loop(staged.object, nb > 0 ? nb : width);
    flag_transit_end(call, goes_home());
    flag_workspace_free(&staged.copy);
    return true;
}
