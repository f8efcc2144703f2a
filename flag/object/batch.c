/* Views of the members of a batch, and how many to take. */
#include <inttypes.h>

#include "core/context.h"
#include "core/status.h"
#include "handle.h"

static flag_handle some_members(const char *name, FLAG_Obj A, FLAG_Dim first, FLAG_Dim count)
{
    flag_handle view = flag_unwrap(A);
    if (!flag_is_live(view) || !view.is_batch) {
        flag_fail(FLAG_ERROR_OBJECT, name, "A is not a live batch");
        return (flag_handle){0};
    }
    if (first < 0 || count < 0 || count > view.count - first) {
        flag_fail(FLAG_ERROR_SHAPE, name,
                  "%" PRId64 " members from number %" PRId64 " must lie in A, but A has %" PRId32,
                  count, first, view.count);
        return (flag_handle){0};
    }
    view.first += (int32_t)first;
    view.count = (int32_t)count;
    view.is_view = true;
    return view;
}

FLAG_Obj FLAG_Obj_member(FLAG_Obj A, FLAG_Dim k)
{
    flag_handle view = some_members(__func__, A, k, 1);
    view.is_batch = false;
    return flag_wrap(view);
}

FLAG_Obj FLAG_Obj_members(FLAG_Obj A, FLAG_Dim first, FLAG_Dim count)
{
    return flag_wrap(some_members(__func__, A, first, count));
}

bool FLAG_Obj_is_batch(FLAG_Obj A)
{
    return flag_unwrap(A).is_batch;
}

FLAG_Dim FLAG_Obj_member_count(FLAG_Obj A)
{
    return FLAG_Obj_is_batch(A) ? flag_unwrap(A).count : 1;
}

size_t FLAG_Batch_bytes(void)
{
    const FLAG_Context *context = FLAG_Get_context();
    return context != NULL ? (size_t)context->device.advice.batch_bytes : 0;
}
