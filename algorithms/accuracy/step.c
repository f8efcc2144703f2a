#include "step.h"

#include "common/chunk.h"
#include "core/operand.h"
#include "object/workspace.h"
#include "schedule/fused.h"
#include "schedule/move.h"

void flag_queue_step(flag_call *call, flag_accuracy_op op)
{
    op.members = flag_members_in(call);
    flag_submit_accuracy(call, &op);
}

/* A member's failure that the wait brings to light stays with the scope, and the call goes on. */
bool flag_step_signals(flag_call *call, flag_accuracy_op op, bool waits)
{
    if (!waits) {
        flag_queue_step(call, op);
        return flag_ok(call);
    }
    FLAG_Obj signal = flag_workspace(call, FLAG_INT, 1, 1);
    const flag_view resident = flag_resolve(call, "workspace", signal);
    if (flag_ok(call))
        call->error = FLAG_Set(FLAG_ZERO, signal);
    op.signal = resident.data;
    flag_queue_step(call, op);
    int32_t value = 0;
    flag_move(call, DOWNLOAD, flag_packed(&value, resident), resident);
    flag_workspace_free(&signal);
    return flag_ok(call) && value != 0;
}

FLAG_Obj flag_state_workspace(flag_call *call, size_t size, FLAG_Dim jobs)
{
    return flag_member_workspace(call, FLAG_DOUBLE, (FLAG_Dim)(size / sizeof(double)) * jobs, 1);
}

flag_view flag_reach_input(flag_call *call, flag_copies *copies, flag_view v)
{
    if (!flag_ok(call) || !v.foreign || flag_is_empty(v))
        return v;
    const FLAG_Obj copy = flag_is_batch(v) ? flag_batch_workspace(call, v.type, v.m, v.n, v.count)
                                           : flag_workspace(call, v.type, v.m, v.n);
    const flag_view resident = flag_resolve(call, "workspace", copy);
    flag_move(call, UPLOAD, v, resident);
    copies->objects[copies->count++] = copy;
    return resident;
}

flag_view flag_reach_result(flag_call *call, flag_copies *copies, flag_view v)
{
    const int place = copies->count;
    const flag_view resident = flag_reach_input(call, copies, v);
    if (copies->count > place)
        copies->homes[place] = v;
    return resident;
}

void flag_copies_end(flag_call *call, flag_copies *copies)
{
    while (copies->count > 0) {
        FLAG_Obj *copy = &copies->objects[--copies->count];
        flag_move(call, DOWNLOAD, copies->homes[copies->count],
                  flag_resolve(call, "workspace", *copy));
        flag_workspace_free(copy);
    }
}
