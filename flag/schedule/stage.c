#include "stage.h"

#include "core/constant.h"
#include "core/context.h"
#include "core/kept.h"

FLAG_Error FLAG_Set_stage_watcher(FLAG_Stage_watcher *watcher, void *data)
{
    const flag_call call = flag_call_begin(__func__);
    if (flag_ok(&call)) {
        call.context->stages.watcher = watcher;
        call.context->stages.data = data;
    }
    return call.error;
}

FLAG_Error FLAG_Set_reduction(FLAG_Reduction reduction)
{
    flag_call call = flag_call_begin(__func__);
    if (FLAG_CHECK_CONSTANT(&call, reduction, FLAG_REDUCTION_AUTO, FLAG_REDUCTION_TWO_STAGES))
        call.context->stages.reduction = reduction;
    return call.error;
}

FLAG_Reduction FLAG_Get_reduction(void)
{
    const FLAG_Context *context = FLAG_Get_context();
    return context != NULL && context->stages.reduction != 0 ? context->stages.reduction
                                                             : FLAG_REDUCTION_AUTO;
}

bool flag_stage_begin(flag_call *call, const char *name)
{
    if (!flag_ok(call))
        return false;
    FLAG_Context *context = call->context;
    const flag_stage_options options = context->stages;
    if (options.watcher != NULL && !context->async)
        flag_wait(context, call->name);
    const FLAG_Error kept = flag_kept()->code;
    if (call->batch_source == NULL || kept < FLAG_ERROR_NOT_POSITIVE_DEFINITE)
        call->error = kept;
    if (flag_ok(call) && options.watcher != NULL)
        options.watcher(name, options.data);
    if (flag_ok(call))
        call->error = FLAG_Trace_push(name);
    return flag_ok(call);
}

void flag_stage_end(void)
{
    FLAG_Trace_pop();
}
