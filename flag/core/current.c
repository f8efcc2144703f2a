/* The context that each thread works in. */
#include <flag/context.h>

static _Thread_local FLAG_Context *current;

FLAG_Error FLAG_Set_context(FLAG_Context *context)
{
    current = context;
    return FLAG_SUCCESS;
}

FLAG_Context *FLAG_Get_context(void)
{
    return current;
}
