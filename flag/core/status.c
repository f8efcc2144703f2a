#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "call.h"
#include "context.h"

/* For calls on a thread that has no context. */
static _Thread_local flag_status stray;
static _Thread_local flag_sequel stray_sequel;

static flag_status *kept(void)
{
    FLAG_Context *context = FLAG_Get_context();
    return context != NULL ? &context->status : &stray;
}

static flag_sequel *sequel(void)
{
    FLAG_Context *context = FLAG_Get_context();
    return context != NULL ? &context->sequel : &stray_sequel;
}

/* Whether the call in hand is the program's own: neither an algorithm's nor a loop's. */
static bool is_outermost(void)
{
    const FLAG_Context *context = FLAG_Get_context();
    return (context == NULL || context->scope == NULL) && sequel()->open_steps == 0;
}

/* Whether `code` takes the place of a status: the first error stays, but outranks a warning. */
static bool displaces(FLAG_Error code, const flag_status *status)
{
    const FLAG_Error warning = FLAG_WARNING_ILL_CONDITIONED;
    return code != FLAG_SUCCESS &&
           (status->code == FLAG_SUCCESS || (status->code == warning && code != warning));
}

/* Clears the kept status, and gives what it was. */
static flag_status forget(void)
{
    const flag_status before = *kept();
    *kept() = (flag_status){.code = FLAG_SUCCESS};
    *sequel() = (flag_sequel){.open_steps = 0};
    return before;
}

/* Whether a later error would hide what matters more: an error behind a warning, or the lack of
   memory behind the object that could not be made. */
static bool would_hide(FLAG_Error later, FLAG_Error first)
{
    return (later == FLAG_WARNING_ILL_CONDITIONED && first != later) ||
           (later == FLAG_ERROR_OBJECT && first == FLAG_ERROR_MEMORY);
}

/* Keeps an error, or notes it as a later one. */
static void record(const flag_status *status)
{
    flag_sequel *after = sequel();
    if (displaces(status->code, kept()) ||
        (after->is_handled && status->code != FLAG_WARNING_ILL_CONDITIONED)) {
        *kept() = *status;
        after->described.code = after->unreported.code = FLAG_SUCCESS;
        after->is_reported = after->is_handled = false;
    } else if (after->is_handled || !would_hide(status->code, kept()->code)) {
        after->described = *status;
    }
}

FLAG_Error flag_keep(const flag_status *status)
{
    if (status->code == FLAG_SUCCESS)
        return FLAG_SUCCESS;
    record(status);
    flag_sequel *after = sequel();
    if (after->is_reported && displaces(status->code, &after->unreported))
        after->unreported = *status;
    return status->code;
}

FLAG_Error flag_vfail(FLAG_Error code, const char *call, const char *format, va_list arguments)
{
    flag_status status = {.code = code};
    const int used = snprintf(status.message, sizeof status.message, "%s: ", call);
    vsnprintf(status.message + used, sizeof status.message - (size_t)used, format, arguments);
    return flag_keep(&status);
}

FLAG_Error flag_fail(FLAG_Error code, const char *call, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    flag_vfail(code, call, format, arguments);
    va_end(arguments);
    return code;
}

static void blame_member(flag_status *status, int32_t member)
{
    const size_t used = strlen(status->message);
    snprintf(status->message + used, sizeof status->message - used, " in member %" PRId32,
             member - 1);
    status->member = member;
}

void flag_blame_member(int32_t member)
{
    blame_member(kept(), member);
}

static void keep_failure(flag_failure failure, const char *call)
{
    flag_status status = {.code = failure.code};
    if (failure.code == FLAG_ERROR_ARGUMENT) {
        snprintf(status.message, sizeof status.message,
                 "FLAG_Apply_pivots: pivot %" PRId64 " is out of range", failure.column);
    } else if (failure.column == 0) {
        snprintf(status.message, sizeof status.message,
                 "%s: a number is not finite: the data hold a NaN or an infinity, or the result "
                 "overflows",
                 call);
    } else {
        snprintf(status.message, sizeof status.message, "%s: %s at column %" PRId64, call,
                 FLAG_Error_string(failure.code), failure.column);
        status.index = failure.column;
    }
    if (failure.member > 0)
        blame_member(&status, failure.member);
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
    if (failure.code != FLAG_SUCCESS)
        keep_failure(failure, context->last_leaf != NULL ? context->last_leaf : call);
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
    if (context->plan.forked)
        context->device.backend->activate(&context->device);
    flag_plan_settle(context);
    context->unchecked = false;
    return flag_wait_for(context, &context->device, call);
}

flag_scope flag_scope_open(const char *name)
{
    FLAG_Context *context = FLAG_Get_context();
    flag_scope scope = {.outer_name = NULL};
    if (context != NULL) {
        flag_plan_settle(context);
        /* A failure that is still on the device belongs to the earlier work. */
        if (context->scope == NULL && !context->async && context->unchecked)
            flag_wait(context, name);
        scope.outer_name = context->scope;
        if (context->scope == NULL)
            context->scope = name;
    }
    scope.outer_sequel = *sequel();
    scope.outer = forget();
    return scope;
}

flag_scope flag_scope_open_idle(const char *name)
{
    FLAG_Context *context = FLAG_Get_context();
    if (context != NULL)
        flag_wait(context, name);
    return flag_scope_open(name);
}

FLAG_Error flag_scope_close(const flag_scope *scope)
{
    FLAG_Context *context = FLAG_Get_context();
    if (context != NULL) {
        if (scope->outer_name == NULL && !context->async)
            flag_wait(context, context->scope);
        flag_plan_settle(context);
        context->scope = scope->outer_name;
    }
    const flag_status own = *kept();
    *kept() = scope->outer;
    *sequel() = scope->outer_sequel;
    if (own.code == FLAG_SUCCESS || !is_outermost())
        return flag_keep(&own);
    record(&own);
    sequel()->is_reported |= sequel()->described.code == FLAG_SUCCESS;
    return own.code;
}

/* Gives the mode as it was. */
static bool set_async(bool async)
{
    FLAG_Context *context = FLAG_Get_context();
    const bool before = context != NULL && context->async;
    if (context != NULL)
        context->async = async;
    return before;
}

flag_scope flag_scope_open_queued(const char *name)
{
    const bool async = set_async(true);
    const flag_scope scope = flag_scope_open(name);
    set_async(async);
    return scope;
}

FLAG_Error flag_scope_close_queued(const flag_scope *scope)
{
    const bool async = set_async(true);
    const FLAG_Error own = flag_scope_close(scope);
    set_async(async);
    return own;
}

void flag_note_variant(void)
{
    sequel()->in_variant = true;
}

void flag_note_step_begun(void)
{
    flag_note_variant();
    sequel()->open_steps++;
}

void flag_note_step_ended(void)
{
    if (sequel()->open_steps > 0)
        sequel()->open_steps--;
}

/* Notes that the program has been told of the errors so far. */
static void note_report(void)
{
    flag_sequel *after = sequel();
    after->is_reported = kept()->code != FLAG_SUCCESS;
    after->unreported.code = FLAG_SUCCESS;
    after->in_variant = false;
}

static void note_handling(void)
{
    if (is_outermost()) {
        note_report();
        sequel()->is_handled = sequel()->is_reported;
    }
}

/* The kept error, which is then the one described. */
static FLAG_Error report_kept(void)
{
    sequel()->described.code = FLAG_SUCCESS;
    if (is_outermost())
        note_report();
    return kept()->code;
}

/* A variant's own error goes before one that was reported earlier. Without any, it still returns
   the earlier one, on which its input may depend, unless that has been handled. */
static FLAG_Error report_variant(void)
{
    flag_sequel *after = sequel();
    const FLAG_Error own = after->unreported.code;
    if (own == FLAG_SUCCESS && !after->is_handled)
        return report_kept();
    if (own != FLAG_SUCCESS)
        after->described = after->unreported;
    note_report();
    return own;
}

FLAG_Error FLAG_Status(void)
{
    const flag_call call = flag_call_begin(__func__);
    if (call.context != NULL) {
        flag_plan_settle(call.context);
        call.context->plan.in_loop = false;
        if (!call.context->async && call.context->scope == NULL)
            flag_wait(call.context, call.name);
    }
    return sequel()->in_variant && is_outermost() ? report_variant() : report_kept();
}

FLAG_Error FLAG_Sync(void)
{
    const flag_call call = flag_call_begin(__func__);
    if (call.context != NULL)
        flag_wait(call.context, call.name);
    if (call.context != NULL && call.context->async &&
        kept()->code >= FLAG_ERROR_NOT_POSITIVE_DEFINITE)
        note_handling(); /* asynchronous calls have no other way to return a failure */
    return report_kept();
}

static const flag_status *described(void)
{
    return sequel()->described.code != FLAG_SUCCESS ? &sequel()->described : kept();
}

const char *FLAG_Status_message(void)
{
    note_handling();
    return described()->message;
}

FLAG_Dim FLAG_Status_index(void)
{
    if (described()->index > 0)
        note_handling();
    return described()->index;
}

FLAG_Dim FLAG_Status_member(void)
{
    if (described()->member > 0)
        note_handling();
    return described()->member - 1;
}

FLAG_Error FLAG_Status_clear(void)
{
    FLAG_Context *context = FLAG_Get_context();
    if (context != NULL && context->unchecked && !context->async)
        flag_wait(context, __func__);
    return forget().code;
}

FLAG_Error FLAG_Status_keep(FLAG_Error error, FLAG_Dim index, const char *message)
{
    if (error == FLAG_SUCCESS)
        return error;
    flag_status status = {.code = error, .index = index};
    snprintf(status.message, sizeof status.message, "%s",
             message != NULL ? message : FLAG_Error_string(error));
    return flag_keep(&status);
}

const char *FLAG_Error_string(FLAG_Error error)
{
    switch (error) {
    case FLAG_SUCCESS:
        return "success";
    case FLAG_ERROR_NOT_INITIALIZED:
        return "FLAG is not initialized on this thread";
    case FLAG_ERROR_ARGUMENT:
        return "an argument is not valid";
    case FLAG_ERROR_OBJECT:
        return "an object is not valid";
    case FLAG_ERROR_SHAPE:
        return "the shapes do not match";
    case FLAG_ERROR_TYPE:
        return "the datatypes do not match";
    case FLAG_ERROR_MEMORY:
        return "there is too little memory";
    case FLAG_ERROR_BACKEND:
        return "the backend failed";
    case FLAG_ERROR_FILE:
        return "a file cannot be read or written";
    case FLAG_ERROR_NOT_POSITIVE_DEFINITE:
        return "the matrix is not positive definite";
    case FLAG_ERROR_SINGULAR:
        return "the matrix is singular";
    case FLAG_ERROR_NO_CONVERGENCE:
        return "the method did not converge";
    case FLAG_ERROR_INFEASIBLE:
        return "the constraints cannot be met";
    case FLAG_WARNING_ILL_CONDITIONED:
        return "the matrix is singular to working precision";
    }
    return "unknown error";
}
