/* Matrices in the backend's scratch memory. Those of a FLAG_Workspace form a list through their
   bases. */
#include "workspace.h"

#include "core/context.h"
#include "core/operand.h"
#include "object.h"

/* Or the critical lane could get ahead of the memory. */
static void join_lanes(const flag_call *call)
{
    if (flag_ok(call))
        flag_plan_settle(call->context);
}

FLAG_Obj flag_workspace(flag_call *call, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    join_lanes(call);
    return flag_wrap(flag_create(call, MEMORY_SCRATCH, type, m, n));
}

FLAG_Obj flag_batch_workspace(flag_call *call, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n,
                              FLAG_Dim count)
{
    join_lanes(call);
    return flag_wrap(flag_create_batch(call, MEMORY_SCRATCH, type, m, n, count));
}

FLAG_Obj flag_member_workspace(flag_call *call, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    return call->batch_source != NULL ? flag_batch_workspace(call, type, m, n, call->members)
                                      : flag_workspace(call, type, m, n);
}

void flag_workspace_free(FLAG_Obj *W)
{
    if (flag_is_live(flag_unwrap(*W)))
        FLAG_Obj_free(W);
}

FLAG_Workspace FLAG_Workspace_begin(void)
{
    return (FLAG_Workspace){{{0}}};
}

/* Scratch memory goes back in the order of the stream that it was taken on. */
bool flag_check_workspace(flag_call *call, const FLAG_Workspace *work)
{
    if (!flag_check_pointer(call, "work", work))
        return false;
    const flag_handle newest = flag_unwrap(work->newest);
    if (flag_is_live(newest) && newest.base->context != call->context)
        flag_call_fail(call, FLAG_ERROR_ARGUMENT, "work belongs to another context");
    return flag_ok(call);
}

/* The caller gets a view, which FLAG_Obj_free refuses. */
FLAG_Obj flag_workspace_add(FLAG_Workspace *work, FLAG_Obj W)
{
    flag_handle made = flag_unwrap(W);
    if (made.base != NULL) {
        made.base->older = work->newest;
        work->newest = flag_wrap(made);
        made.is_view = true;
    }
    return flag_wrap(made);
}

FLAG_Obj FLAG_Workspace_matrix(FLAG_Workspace *work, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    flag_call call = flag_call_begin_query(__func__);
    flag_check_workspace(&call, work);
    return flag_workspace_add(work, flag_workspace(&call, type, m, n));
}

static FLAG_Datatype type_like(flag_call *call, const FLAG_Workspace *work, FLAG_Obj A)
{
    call->takes_band = true;
    const FLAG_Datatype type = flag_object(call, "A", A).type;
    flag_check_workspace(call, work);
    return type;
}

FLAG_Obj FLAG_Workspace_like(FLAG_Workspace *work, FLAG_Obj A, FLAG_Dim m, FLAG_Dim n)
{
    flag_call call = flag_call_begin_query(__func__);
    const FLAG_Datatype type = type_like(&call, work, A);
    return flag_workspace_add(work, flag_member_workspace(&call, type, m, n));
}

FLAG_Obj FLAG_Workspace_batch(FLAG_Workspace *work, FLAG_Obj A, FLAG_Dim m, FLAG_Dim n,
                              FLAG_Dim count)
{
    flag_call call = flag_call_begin_query(__func__);
    const FLAG_Datatype type = type_like(&call, work, A);
    return flag_workspace_add(work, flag_batch_workspace(&call, type, m, n, count));
}

FLAG_Error FLAG_Workspace_end(FLAG_Workspace *work)
{
    flag_call call = flag_call_begin_query(__func__);
    if (!flag_check_workspace(&call, work))
        return call.error;
    while (flag_is_live(flag_unwrap(work->newest))) {
        flag_base *base = flag_unwrap(work->newest).base;
        work->newest = base->older;
        join_lanes(&call);
        flag_destroy(&call, base);
    }
    return call.error;
}
