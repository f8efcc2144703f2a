/* Making and freeing objects. */
#include "object.h"

#include <inttypes.h>

#include "core/context.h"
#include "exposed.h"

/* Long columns start on a boundary that suits the widest loads. */
enum { COLUMN_ALIGNMENT = 128, SHORTEST_PADDED_COLUMN = 1024 };

FLAG_Dim flag_padded_length(FLAG_Dim m, FLAG_Dim n, FLAG_Datatype type)
{
    const FLAG_Dim element = flag_type_size(type), step = COLUMN_ALIGNMENT / element;
    if (n <= 1 || m < SHORTEST_PADDED_COLUMN / element)
        return flag_max(m, 1);
    return (m + step - 1) / step * step;
}

bool flag_check_size(flag_call *call, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    if (FLAG_Obj_datatype_size(type) == 0)
        flag_call_fail(call, FLAG_ERROR_ARGUMENT, "type is %d, not one of FLAG_FLOAT .. FLAG_INT",
                       type);
    else if (m < 0 || n < 0)
        flag_call_fail(call, FLAG_ERROR_ARGUMENT, "the size %" PRId64 " x %" PRId64 " is negative",
                       m, n);
    return flag_ok(call);
}

flag_handle flag_describe(flag_call *call, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    flag_base *base = flag_ok(call) ? flag_base_take(call->context) : NULL;
    if (base == NULL) {
        flag_call_fail(call, FLAG_ERROR_MEMORY, "no host memory for an object");
        return (flag_handle){0};
    }
    base->whole = flag_dense(NULL, type, m, n);
    base->stored[ROWS] = base->stored[COLS] = base->most_block = MOST_BYTES;
    base->device = call->context->device.number;
    base->owner = NULL;
    base->is_exposed = base->is_pinned = false;
    base->failures = flag_wrap((flag_handle){0});
    base->first_member = 0;
    return (flag_handle){.base = base, .serial = base->serial, .size = {m, n}, .type = type};
}

flag_handle flag_allocate(flag_call *call, flag_memory memory, flag_handle handle, FLAG_Dim count)
{
    flag_device *device = &call->context->device;
    const size_t bytes = (size_t)(count * flag_type_size(handle.type));
    handle.base->whole.data = device->backend->allocate(device, memory, bytes);
    if (handle.base->whole.data != NULL) {
        handle.base->owner = device->backend;
        handle.base->memory = memory;
        handle.base->bytes = bytes;
        return handle;
    }

    char widths[64] = "";
    if (handle.is_band)
        snprintf(widths, sizeof widths, " with kl = %" PRId64 " and ku = %" PRId64,
                 handle.band[ROWS], handle.band[COLS]);
    if (handle.is_batch)
        snprintf(widths, sizeof widths, " with %" PRId32 " members", handle.count);
    size_t free_bytes = 0;
    size_t total_bytes = 0;
    if (flag_check_backend(call, device,
                           device->backend->measure(device, &free_bytes, &total_bytes)))
        flag_call_fail(call, FLAG_ERROR_MEMORY,
                       "a %s of %" PRId64 " x %" PRId64 "%s needs %zu bytes, and %zu are free",
                       handle.is_band    ? "band"
                       : handle.is_batch ? "batch"
                                         : "matrix",
                       handle.size[ROWS], handle.size[COLS], widths, bytes, free_bytes);
    flag_base_retire(handle.base);
    return (flag_handle){0};
}

static flag_handle describe(flag_call *call, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    if (flag_check_size(call, type, m, n) &&
        flag_max(m, 1) > MOST_BYTES / flag_type_size(type) / flag_max(n, 1))
        flag_call_fail(call, FLAG_ERROR_MEMORY,
                       "the size %" PRId64 " x %" PRId64 " overflows the address space", m, n);
    return flag_describe(call, type, m, n);
}

/* Gives a described matrix its memory, in the strides that it has. */
static flag_handle allocate(flag_call *call, flag_memory memory, flag_handle handle)
{
    if (handle.base == NULL || flag_is_empty(handle.base->whole))
        return handle;

    /* The last column has its padding too, so that a wide load of its end stays within bounds. */
    const flag_view whole = handle.base->whole;
    const FLAG_Dim gap = whole.rs == 1 && whole.n > 1 ? whole.cs - whole.m : 0;
    const FLAG_Dim padding = flag_min(gap, COLUMN_ALIGNMENT / flag_type_size(whole.type));
    return flag_allocate(call, memory, handle, flag_extent(whole) + padding);
}

flag_handle flag_create(flag_call *call, flag_memory memory, FLAG_Datatype type, FLAG_Dim m,
                        FLAG_Dim n)
{
    const flag_handle handle = describe(call, type, m, n);
    if (handle.base != NULL)
        handle.base->whole.cs = flag_padded_length(m, n, type);
    return allocate(call, memory, handle);
}

FLAG_Error flag_deliver(const flag_call *call, flag_handle handle, FLAG_Obj *object)
{
    if (object != NULL)
        *object = flag_wrap(handle);
    return call->error;
}

FLAG_Error FLAG_Obj_create(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Obj *A)
{
    flag_call call = flag_call_begin(__func__);
    flag_check_pointer(&call, "A", A);
    return flag_deliver(&call, flag_create(&call, MEMORY_OBJECT, type, m, n), A);
}

FLAG_Error FLAG_Obj_create_strided(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim rs,
                                   FLAG_Dim cs, FLAG_Obj *A)
{
    flag_call call = flag_call_begin(__func__);
    flag_check_pointer(&call, "A", A);
    flag_view whole = {.m = m, .n = n, .rs = rs, .cs = cs, .type = type};
    if (m > 0 && n > 0)
        flag_check_strides(&call, &whole);
    const flag_handle handle = describe(&call, type, m, n);
    if (handle.base != NULL && !flag_is_empty(whole))
        handle.base->whole = whole;
    return flag_deliver(&call, allocate(&call, MEMORY_OBJECT, handle), A);
}

FLAG_Error FLAG_Obj_create_without_buffer(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Obj *A)
{
    flag_call call = flag_call_begin(__func__);
    flag_check_pointer(&call, "A", A);
    return flag_deliver(&call, describe(&call, type, m, n), A);
}

/* The base of an object itself, as opposed to a view, or NULL. */
static flag_base *own_base(flag_call *call, const FLAG_Obj *A)
{
    if (!flag_check_pointer(call, "A", A))
        return NULL;
    const flag_handle handle = flag_unwrap(*A);
    if (!flag_is_live(handle))
        flag_call_fail(call, FLAG_ERROR_OBJECT, "A was freed already, or never created");
    else if (handle.is_view)
        flag_call_fail(call, FLAG_ERROR_OBJECT, "A is a view; pass the object that it came from");
    return flag_ok(call) ? handle.base : NULL;
}

bool flag_check_buffer(flag_call *call, flag_view *whole, int *device)
{
    if (!flag_check_pointer(call, "buffer", whole->data) || !flag_check_strides(call, whole))
        return false;

    /* A GPU loads a complex number in one piece, and a CPU in two. */
    const int place = call->context->device.backend->locate(whole->data);
    const FLAG_Dim alignment =
        flag_type_size(place == DEVICE_HOST ? flag_type_real(whole->type) : whole->type);
    if ((uintptr_t)whole->data % (uintptr_t)alignment != 0)
        flag_call_fail(call, FLAG_ERROR_ARGUMENT, "buffer is not aligned to %" PRId64 " bytes",
                       alignment);
    else
        *device = place;
    return flag_ok(call);
}

FLAG_Error FLAG_Obj_attach_buffer(void *buffer, FLAG_Dim rs, FLAG_Dim cs, FLAG_Obj *A)
{
    flag_call call = flag_call_begin(__func__);
    flag_base *base = own_base(&call, A);
    if (base != NULL && FLAG_Obj_is_batch(*A))
        flag_call_fail(&call, FLAG_ERROR_OBJECT, "A is a batch; see FLAG_Obj_attach_batch");
    if (base != NULL && (base->owner != NULL || base->sparse != NULL))
        flag_call_fail(&call, FLAG_ERROR_OBJECT,
                       "A has memory of its own; make it with FLAG_Obj_create_without_buffer");
    if (base == NULL || !flag_ok(&call) || flag_is_empty(base->whole))
        return call.error;

    flag_view whole = base->whole;
    whole.data = buffer;
    whole.rs = rs;
    whole.cs = cs;
    if (flag_check_buffer(&call, &whole, &base->device))
        base->whole = whole;
    return call.error;
}

void flag_destroy(flag_call *call, flag_base *base)
{
    const flag_handle failures = flag_unwrap(base->failures);
    if (failures.base != NULL && !failures.is_view)
        flag_destroy(call, failures.base);
    if (base->sparse != NULL)
        base->end_sparse(base->sparse);
    if (flag_has_moved(base))
        flag_forget_managed(base);
    if (base->owner != NULL)
        base->owner->release(&call->context->device, base->memory, base->whole.data);
    flag_base_retire(base);
}

FLAG_Error FLAG_Obj_free(FLAG_Obj *A)
{
    flag_call call = flag_call_begin(__func__);
    flag_base *base = own_base(&call, A);
    if (base == NULL)
        return call.error;

    flag_plan_settle(call.context);
    /* Releasing memory waits by itself. The caller's memory needs the wait said. */
    if (base->owner == NULL && base->whole.data != NULL && !call.context->async)
        call.error = flag_wait(call.context, call.name);
    flag_destroy(&call, base);
    return flag_deliver(&call, (flag_handle){0}, A);
}
