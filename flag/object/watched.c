#include "watched.h"

#include "handle.h"
#include "workspace.h"

FLAG_Obj flag_watched_workspace(flag_call *call, FLAG_Dim m, FLAG_Dim n)
{
    const FLAG_Obj W = flag_member_workspace(call, call->type, m, n);
    const flag_view shape = flag_failures_view(NULL, call->members);
    const FLAG_Obj failures = flag_workspace(call, shape.type, shape.m, shape.n);
    if (flag_ok(call))
        flag_unwrap(W).base->failures = failures;
    return W;
}
