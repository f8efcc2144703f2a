/* The scopes in which algorithms have a status of their own. */
#include "context.h"
#include "kept.h"

/* Whether there is nothing to set aside or to bring back, which spares a short call the copies */
static bool is_blank(const flag_status *status, const flag_history *history)
{
    return status->code == FLAG_SUCCESS && history->described.code == FLAG_SUCCESS &&
           history->unreported.code == FLAG_SUCCESS && !history->is_reported &&
           !history->is_handled && !history->in_variant && history->open_steps == 0;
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
    if (!is_blank(flag_kept(), flag_kept_history())) {
        scope.outer_history = *flag_kept_history();
        scope.outer = flag_forget();
    }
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
    if (is_blank(flag_kept(), flag_kept_history()) &&
        is_blank(&scope->outer, &scope->outer_history))
        return FLAG_SUCCESS;
    const flag_status own = *flag_kept();
    *flag_kept() = scope->outer;
    *flag_kept_history() = scope->outer_history;
    if (own.code == FLAG_SUCCESS || !flag_is_outermost())
        return flag_keep(&own);
    flag_record_error(&own);
    flag_kept_history()->is_reported |= flag_kept_history()->described.code == FLAG_SUCCESS;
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
