#include "watched.h"

#include "handle.h"
#include "workspace.h"

void flag_watch_workspace(flag_call *call, FLAG_Obj W)
{
    const flag_view shape = flag_failures_view(NULL, call->members);
    const FLAG_Obj failures = flag_workspace(call, shape.type, shape.m, shape.n);
    if (flag_ok(call))
        flag_unwrap(W).base->failures = failures;
}
