/* Keeping the first error, and what has happened since. */
#include <inttypes.h>
#include <string.h>

#include "context.h"
#include "kept.h"

/* For calls on a thread that has no context. */
static _Thread_local flag_status stray;
static _Thread_local flag_history stray_history;

flag_status *flag_kept(void)
{
    FLAG_Context *context = FLAG_Get_context();
    return context != NULL ? &context->status : &stray;
}

flag_history *flag_kept_history(void)
{
    FLAG_Context *context = FLAG_Get_context();
    return context != NULL ? &context->history : &stray_history;
}

bool flag_is_outermost(void)
{
    const FLAG_Context *context = FLAG_Get_context();
    return (context == NULL || context->scope == NULL) && flag_kept_history()->open_steps == 0;
}

/* Whether `code` takes the place of a status: the first error stays, but outranks a warning. */
static bool displaces(FLAG_Error code, const flag_status *status)
{
    const FLAG_Error warning = FLAG_WARNING_ILL_CONDITIONED;
    return code != FLAG_SUCCESS &&
           (status->code == FLAG_SUCCESS || (status->code == warning && code != warning));
}

flag_status flag_forget(void)
{
    const flag_status before = *flag_kept();
    *flag_kept() = (flag_status){.code = FLAG_SUCCESS};
    *flag_kept_history() = (flag_history){.open_steps = 0};
    return before;
}

/* Whether a later error would hide what matters more: an error behind a warning, or the lack of
   memory behind the object that could not be made. */
static bool would_hide(FLAG_Error later, FLAG_Error first)
{
    return (later == FLAG_WARNING_ILL_CONDITIONED && first != later) ||
           (later == FLAG_ERROR_OBJECT && first == FLAG_ERROR_MEMORY);
}

void flag_record_error(const flag_status *status)
{
    flag_history *after = flag_kept_history();
    if (displaces(status->code, flag_kept()) ||
        (after->is_handled && status->code != FLAG_WARNING_ILL_CONDITIONED)) {
        *flag_kept() = *status;
        after->described.code = after->unreported.code = FLAG_SUCCESS;
        after->is_reported = after->is_handled = false;
    } else if (after->is_handled || !would_hide(status->code, flag_kept()->code)) {
        after->described = *status;
    }
}

FLAG_Error flag_keep(const flag_status *status)
{
    if (status->code == FLAG_SUCCESS)
        return FLAG_SUCCESS;
    flag_record_error(status);
    flag_history *after = flag_kept_history();
    if (after->is_reported && displaces(status->code, &after->unreported))
        after->unreported = *status;
    return status->code;
}

__attribute__((format(printf, 3, 0))) static flag_status
worded(FLAG_Error code, const char *call, const char *format, va_list arguments)
{
    flag_status status = {.code = code};
    status.cause = snprintf(status.message, sizeof status.message, "%s: ", call);
    vsnprintf(status.message + status.cause, sizeof status.message - (size_t)status.cause, format,
              arguments);
    return status;
}

flag_status flag_status_of(FLAG_Error code, const char *call, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const flag_status status = worded(code, call, format, arguments);
    va_end(arguments);
    return status;
}

flag_status flag_status_at(FLAG_Error code, const char *call, const char *cause, FLAG_Dim column)
{
    flag_status status =
        column > 0 ? flag_status_of(code, call, "%.300s at column %" PRId64, cause, column)
                   : flag_status_of(code, call, "%.300s", cause);
    status.index = column;
    return status;
}

FLAG_Error flag_vfail(FLAG_Error code, const char *call, const char *format, va_list arguments)
{
    const flag_status status = worded(code, call, format, arguments);
    if (FLAG_Get_context() != NULL && code < FLAG_ERROR_NOT_POSITIVE_DEFINITE)
        flag_trace_error(FLAG_Get_context(), call, status.message);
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

void flag_name_member(flag_status *status, int32_t member)
{
    const size_t used = strlen(status->message);
    snprintf(status->message + used, sizeof status->message - used, " in member %" PRId32,
             member - 1);
    status->member = member;
}

void flag_blame_member(int32_t member)
{
    flag_name_member(flag_kept(), member);
}

void flag_note_variant(void)
{
    flag_kept_history()->in_variant = true;
}

void flag_note_step_begun(void)
{
    flag_note_variant();
    flag_kept_history()->open_steps++;
}

void flag_note_step_ended(void)
{
    if (flag_kept_history()->open_steps > 0)
        flag_kept_history()->open_steps--;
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
