/* Checks of where a figure goes: to a number for one matrix, or to an object for each member. */
#ifndef FLAG_ALGORITHMS_RESULT_H
#define FLAG_ALGORITHMS_RESULT_H

#include <string.h>

#include "core/operand.h"

/* For a call FLAG_x that gives a number, and has a form FLAG_Batch_x. */
static inline void flag_check_one_matrix(flag_call *call)
{
    if (call->batch_source != NULL)
        flag_call_fail(call, FLAG_ERROR_OBJECT,
                       "%s is a batch, and this call gives one number; see FLAG_Batch_%s",
                       call->batch_source, call->name + strlen("FLAG_"));
}

/* A 1 x 1 result of the given type for each member, which must not overlap what is read of A. */
static inline flag_view flag_result_apart(flag_call *call, const char *name, FLAG_Obj object,
                                          FLAG_Datatype type, flag_view a)
{
    const flag_view v = flag_result(call, name, object, type);
    flag_check_members(call, v);
    flag_check_apart(call, name, v, "A", a);
    return v;
}

#endif
