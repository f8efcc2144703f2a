/* Objects that the CPU reads and writes through pointers. On a GPU such an object moves to memory
   whose pages follow their user. Calls note that they have queued work on one. */
#include "exposed.h"

#include "core/context.h"
#include "core/operand.h"
#include "schedule/submit.h"

/* Of all exposed objects. Any of their pages may be away from the device, and may come back. */
static _Atomic size_t managed_bytes;

void flag_forget_managed(const flag_base *base)
{
    managed_bytes -= base->bytes;
}

static void *take_memory(flag_call *call, size_t bytes)
{
    flag_device *device = &call->context->device;
    const size_t needed = atomic_fetch_add(&managed_bytes, bytes) + bytes;
    size_t free_bytes = 0, total_bytes = 0;
    flag_check_backend(call, device, device->backend->measure(device, &free_bytes, &total_bytes));
    void *data = flag_ok(call) && needed <= free_bytes
                     ? device->backend->allocate(device, MEMORY_MANAGED, bytes)
                     : NULL;
    if (data == NULL) {
        managed_bytes -= bytes;
        flag_call_fail(call, FLAG_ERROR_MEMORY,
                       "the exposed objects would need %zu bytes, and %zu are free", needed,
                       free_bytes);
    }
    return data;
}

static void move_to_managed(flag_call *call, flag_base *base)
{
    flag_device *device = &call->context->device;
    void *data = take_memory(call, base->bytes);
    if (data == NULL)
        return;
    const FLAG_Dim words = (FLAG_Dim)(base->bytes / sizeof(int32_t));
    flag_plan_settle(call->context);
    device->backend->prefetch(device, data, base->bytes);
    flag_submit(call, (flag_op){.kind = OP_COPY,
                                .a = flag_dense(base->whole.data, FLAG_INT, words, 1),
                                .c = flag_dense(data, FLAG_INT, words, 1)});
    flag_plan_settle(call->context);
    if (!flag_ok(call)) {
        flag_forget_managed(base);
        base->owner->release(device, MEMORY_MANAGED, data);
        return;
    }
    base->owner->release(device, base->memory, base->whole.data);
    base->whole.data = data;
    base->memory = MEMORY_MANAGED;
}

/* An algorithm that has called the program back may hold the old address too. */
static bool is_to_move(const flag_call *call, const flag_base *base)
{
    return base->device != DEVICE_HOST && base->owner != NULL && base->memory == MEMORY_OBJECT &&
           !base->is_pinned && call->context->scope == NULL;
}

void *FLAG_Obj_expose(FLAG_Obj A)
{
    flag_call call = flag_call_begin_query(__func__);
    call.takes_band = true;
    flag_resolve(&call, "A", A);
    if (!flag_ok(&call))
        return NULL;
    flag_base *base = flag_unwrap(A).base;
    if (is_to_move(&call, base)) {
        flag_call copy = flag_call_begin(__func__);
        move_to_managed(&copy, base);
        if (!flag_ok(&copy))
            return NULL;
    }
    base->is_exposed = true;
    void *data = flag_resolve(&call, "A", A).data;
    return FLAG_Sync_exposed() == FLAG_SUCCESS ? data : NULL;
}

FLAG_Error FLAG_Sync_exposed(void)
{
    FLAG_Context *context = FLAG_Get_context();
    if (context == NULL || !context->uses_exposed)
        return FLAG_SUCCESS;
    context->uses_exposed = false;
    return flag_wait(context, __func__);
}
