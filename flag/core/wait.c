/* Waiting for a device, and turning the failure that it has recorded into a status. */
#include <inttypes.h>

#include "context.h"
#include "kept.h"

static const char COMMON_EIGENVALUE[] =
    "the equation is singular: A and -isgn B (for Lyapunov's, -A^H) have a common eigenvalue";

static flag_status status_of(flag_failure failure, const char *call, bool of_equation)
{
    if (failure.code == FLAG_ERROR_ARGUMENT)
        return flag_status_of(failure.code, call, "pivot %" PRId64 " is out of range",
                              failure.column);
    if (failure.column == 0 && failure.code != FLAG_ERROR_NO_CONVERGENCE)
        return flag_status_of(failure.code, call,
                              "a number is not finite: the data hold a NaN or an infinity, or the "
                              "result overflows");
    return flag_status_at(failure.code, call,
                          of_equation ? COMMON_EIGENVALUE : FLAG_Error_string(failure.code),
                          failure.column);
}

static void keep_failure(flag_failure failure, const char *call, bool of_equation)
{
    flag_status status = status_of(failure, call, of_equation);
    if (failure.member > 0)
        flag_name_member(&status, failure.member);
    flag_keep(&status);
}

static FLAG_Error collect(FLAG_Context *context, flag_device *device, const char *call)
{
    flag_failure failure = {.code = FLAG_SUCCESS};
    FLAG_Error fault = device->backend->activate(device);
    if (fault == FLAG_SUCCESS)
        fault = device->backend->wait(device, &failure);
    if (fault != FLAG_SUCCESS)
        return flag_fail(fault, call, "%s", device->fault);
    if (failure.code == FLAG_ERROR_ARGUMENT && context->applied_pivots)
        keep_failure(failure, "FLAG_Apply_pivots", false);
    else if (failure.code != FLAG_SUCCESS)
        keep_failure(failure, context->last_leaf != NULL ? context->last_leaf : call,
                     context->has_equations && !context->has_other_leaves);
    return FLAG_SUCCESS;
}

FLAG_Error flag_wait_for(FLAG_Context *context, flag_device *lane, const char *call)
{
    /* The CPU's last leaf came before anything that the device has yet to report. */
    collect(context, &context->cpu, call);
    return collect(context, lane, call);
}

FLAG_Error flag_wait(FLAG_Context *context, const char *call)
{
    flag_plan_settle(context);
    context->unchecked = false;
    const FLAG_Error error = flag_wait_for(context, &context->device, call);
    context->applied_pivots = context->has_equations = context->has_other_leaves = false;
    return error;
}
