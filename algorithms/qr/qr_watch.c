/* QR with a look at each step. */
#include "core/call.h"
#include "core/operand.h"

/* Each step is an algorithm of its own, so that the watcher's calls behave as they do anywhere. */
static FLAG_Error step(FLAG_Obj A, FLAG_Obj t, FLAG_Dim j)
{
    const flag_scope scope = flag_scope_open("FLAG_QR_watch");
    FLAG_Obj ATL, ATR, ABL, ABR;
    FLAG_Part_2x2(A, &ATL, &ATR, &ABL, &ABR, j, j, FLAG_TL);
    FLAG_QR_steps(ABR, FLAG_Obj_view(t, j, 0, 1, 1));
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_QR_watch(FLAG_Obj A, FLAG_Obj t, FLAG_QR_watcher *watcher, void *data,
                         FLAG_Dim *steps)
{
    flag_call call = flag_call_begin_batched(__func__);
    const flag_view a = flag_matrix(&call, "A", A);
    const FLAG_Dim most = flag_some_taus(&call, t, a).m;
    if (watcher == NULL)
        flag_call_fail(&call, FLAG_ERROR_ARGUMENT, "watcher is NULL");

    FLAG_Dim done = 0;
    bool goes_on = watcher != NULL;
    while (goes_on && done < most && flag_ok(&call)) {
        call.error = step(A, t, done);
        if (flag_ok(&call))
            goes_on = watcher(A, t, ++done, data);
    }
    if (steps != NULL)
        *steps = done;
    return call.error;
}
