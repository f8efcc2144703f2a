/* The calls by which a program learns of its errors. */
#include "call.h"
#include "context.h"
#include "kept.h"

/* Notes that the program has been told of the errors so far. */
static void note_report(void)
{
    flag_history *after = flag_kept_history();
    after->is_reported = flag_kept()->code != FLAG_SUCCESS;
    after->unreported.code = FLAG_SUCCESS;
    after->in_variant = false;
}

static void note_handling(void)
{
    if (flag_is_outermost()) {
        note_report();
        flag_kept_history()->is_handled = flag_kept_history()->is_reported;
    }
}

/* The kept error, which is then the one described. */
static FLAG_Error report_kept(void)
{
    flag_kept_history()->described.code = FLAG_SUCCESS;
    if (flag_is_outermost())
        note_report();
    return flag_kept()->code;
}

/* A variant's own error goes before one that was reported earlier. Without any, it still returns
   the earlier one, on which its input may depend, unless that has been handled. */
static FLAG_Error report_variant(void)
{
    flag_history *after = flag_kept_history();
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
        flag_plan_end_loop(call.context);
        if (!call.context->async && call.context->scope == NULL)
            flag_wait(call.context, call.name);
    }
    return flag_kept_history()->in_variant && flag_is_outermost() ? report_variant()
                                                                  : report_kept();
}

FLAG_Error FLAG_Sync(void)
{
    const flag_call call = flag_call_begin(__func__);
    if (call.context != NULL) {
        flag_plan_end_loop(call.context);
        flag_wait(call.context, call.name);
    }
    if (call.context != NULL && call.context->async &&
        flag_kept()->code >= FLAG_ERROR_NOT_POSITIVE_DEFINITE)
        note_handling(); /* asynchronous calls have no other way to return a failure */
    return report_kept();
}

static const flag_status *described(void)
{
    return flag_kept_history()->described.code != FLAG_SUCCESS ? &flag_kept_history()->described
                                                               : flag_kept();
}

const char *FLAG_Status_message(void)
{
    note_handling();
    return described()->message;
}

const char *flag_status_cause(void)
{
    return FLAG_Status_message() + described()->cause;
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
    if (context != NULL) {
        flag_plan_end_loop(context);
        if (context->unchecked && !context->async)
            flag_wait(context, __func__);
    }
    return flag_forget().code;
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
