#include "reverse.h"

#include "core/operand.h"
#include "object/workspace.h"
#include "schedule/submit.h"

/* Row i changes places with the one n - 1 - 2 i further on. */
void flag_reverse(flag_call *call, FLAG_Side side, FLAG_Obj A)
{
    const FLAG_Dim n = side == FLAG_LEFT ? FLAG_Obj_length(A) : FLAG_Obj_width(A);
    if (!flag_ok(call) || n < 2)
        return;
    flag_call lone = flag_without_batches(call);
    FLAG_Obj p = flag_workspace(&lone, FLAG_INT, n / 2, 1);
    const flag_view pivots = flag_resolve(&lone, "workspace", p);
    flag_submit_update(&lone, OP_FILL, flag_value((double)(n + 1)), pivots, REGION_ALL);
    flag_submit_update(&lone, OP_COUNT, flag_value(-2.0), pivots, REGION_ALL);
    call->error = flag_ok(&lone) ? FLAG_Apply_pivots(side, FLAG_NO_TRANSPOSE, p, A) : lone.error;
    flag_workspace_free(&p);
}
