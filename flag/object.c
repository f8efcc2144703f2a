/* Making and freeing objects. */
#include <inttypes.h>

#include "band.h"
#include "handle.h"
#include "submit.h"

/* Long columns start on a boundary that suits the widest loads. */
enum { COLUMN_ALIGNMENT = 128, SHORTEST_PADDED_COLUMN = 1024 };

/* Small enough that no sum of offsets in bytes overflows. */
static const FLAG_Dim MOST_BYTES = INT64_MAX / 8;

static FLAG_Dim padded_length(FLAG_Dim m, FLAG_Dim n, FLAG_Dim element)
{
    const FLAG_Dim step = COLUMN_ALIGNMENT / element;
    if (n <= 1 || m * element < SHORTEST_PADDED_COLUMN)
        return flag_max(m, 1);
    return (m + step - 1) / step * step;
}

/* A new object with no memory yet, or a handle of zeros. */
static flag_handle describe(flag_call *call, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    const flag_handle none = {0};
    if (FLAG_Obj_datatype_size(type) == 0)
        flag_call_fail(call, FLAG_ERROR_ARGUMENT, "type is %d, not one of FLAG_FLOAT .. FLAG_INT",
                       type);
    else if (m < 0 || n < 0)
        flag_call_fail(call, FLAG_ERROR_ARGUMENT, "the size %" PRId64 " x %" PRId64 " is negative",
                       m, n);
    else if (flag_max(m, 1) > MOST_BYTES / flag_type_size(type) / flag_max(n, 1))
        flag_call_fail(call, FLAG_ERROR_MEMORY,
                       "the size %" PRId64 " x %" PRId64 " overflows the address space", m, n);
    if (!flag_ok(call))
        return none;

    flag_base *base = flag_base_take();
    if (base == NULL) {
        flag_call_fail(call, FLAG_ERROR_MEMORY, "no host memory for an object");
        return none;
    }
    base->whole = flag_dense(NULL, type, m, n);
    base->stored[ROWS] = base->stored[COLS] = base->most_block = MOST_BYTES;
    base->device = call->context->device.number;
    base->owner = NULL;
    return (flag_handle){.base = base, .serial = base->serial, .size = {m, n}, .type = type};
}

/* Gives a described object its memory, in the strides that it has. */
static flag_handle allocate(flag_call *call, flag_memory memory, flag_handle handle)
{
    if (handle.base == NULL || flag_is_empty(handle.base->whole))
        return handle;

    flag_device *device = &call->context->device;
    flag_view *whole = &handle.base->whole;
    const FLAG_Dim m = whole->m, n = whole->n;
    const size_t bytes =
        (size_t)(((m - 1) * whole->rs + (n - 1) * whole->cs + 1) * flag_type_size(whole->type));
    whole->data = device->backend->allocate(device, memory, bytes);
    if (whole->data != NULL) {
        handle.base->allocation = whole->data;
        handle.base->owner = device->backend;
        handle.base->memory = memory;
        return handle;
    }

    size_t free_bytes = 0;
    size_t total_bytes = 0;
    if (flag_check_backend(call, device,
                           device->backend->measure(device, &free_bytes, &total_bytes)))
        flag_call_fail(call, FLAG_ERROR_MEMORY,
                       "a matrix of %" PRId64 " x %" PRId64 " needs %zu bytes, and %zu are free", m,
                       n, bytes, free_bytes);
    flag_base_retire(handle.base);
    return (flag_handle){0};
}

static flag_handle create(flag_call *call, flag_memory memory, FLAG_Datatype type, FLAG_Dim m,
                          FLAG_Dim n)
{
    const flag_handle handle = describe(call, type, m, n);
    if (handle.base != NULL)
        handle.base->whole.cs = padded_length(m, n, flag_type_size(type));
    return allocate(call, memory, handle);
}

static FLAG_Error deliver(const flag_call *call, flag_handle handle, FLAG_Obj *object)
{
    if (object != NULL)
        *object = flag_wrap(handle);
    return call->error;
}

FLAG_Error FLAG_Obj_create(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Obj *A)
{
    flag_call call = flag_call_begin(__func__);
    flag_check_pointer(&call, "A", A);
    return deliver(&call, create(&call, MEMORY_OBJECT, type, m, n), A);
}

FLAG_Error FLAG_Obj_create_strided(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim rs,
                                   FLAG_Dim cs, FLAG_Obj *A)
{
    flag_call call = flag_call_begin(__func__);
    flag_check_pointer(&call, "A", A);
    const flag_view whole = {.m = m, .n = n, .rs = rs, .cs = cs, .type = type};
    if (m > 0 && n > 0)
        flag_check_strides(&call, whole);
    const flag_handle handle = describe(&call, type, m, n);
    if (handle.base != NULL && !flag_is_empty(whole))
        handle.base->whole = whole;
    return deliver(&call, allocate(&call, MEMORY_OBJECT, handle), A);
}

FLAG_Error FLAG_Obj_create_without_buffer(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Obj *A)
{
    flag_call call = flag_call_begin(__func__);
    flag_check_pointer(&call, "A", A);
    return deliver(&call, describe(&call, type, m, n), A);
}

/* Blocks about as wide as the band at most double its memory. The stored diagonals end where such
   blocks do. Both halves hold the wider one, which a Hermitian update takes as a square. */
static flag_handle create_band(flag_call *call, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n,
                               FLAG_Dim kl, FLAG_Dim ku)
{
    enum { USUAL_BLOCK = 128, WIDE_BLOCK = 256, LEAST_WIDTH_FOR_WIDE = 2048 };
    if (kl < 0 || ku < 0)
        flag_call_fail(call, FLAG_ERROR_ARGUMENT,
                       "the widths %" PRId64 " and %" PRId64 " must not be negative", kl, ku);
    flag_handle handle = describe(call, type, m, n);
    if (handle.base == NULL)
        return handle;
    kl = flag_min(kl, flag_max(m - 1, 0));
    ku = flag_min(ku, flag_max(n - 1, 0));
    FLAG_Dim block = kl + ku < LEAST_WIDTH_FOR_WIDE ? USUAL_BLOCK : WIDE_BLOCK;
    while (block > 2 && block / 2 >= kl + ku)
        block /= 2;
    const FLAG_Dim below = (flag_max(kl, ku) + block - 1) / block * block + block - 1;
    const FLAG_Dim above = (kl + ku + block - 1) / block * block + block - 1;

    /* With a column stride of 1 less than that of the storage, rows run straight. */
    flag_base *base = handle.base;
    base->whole = flag_dense(NULL, type, m > 0 ? above + 1 + below : 0, n);
    base->whole.cs = above + 1 + below;
    handle = allocate(call, MEMORY_OBJECT, handle);
    if (handle.base == NULL)
        return handle;
    flag_submit_update(call, OP_FILL, flag_value(0.0), base->whole, REGION_ALL);
    base->whole = flag_block(base->whole, above, 0, m, n);
    base->whole.cs--;
    base->stored[ROWS] = below;
    base->stored[COLS] = above;
    base->most_block = block;
    handle.band[ROWS] = kl;
    handle.band[COLS] = ku;
    handle.is_band = true;
    return handle;
}

FLAG_Error FLAG_Obj_create_band(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim kl,
                                FLAG_Dim ku, FLAG_Obj *A)
{
    flag_call call = flag_call_begin(__func__);
    flag_check_pointer(&call, "A", A);
    return deliver(&call, create_band(&call, type, m, n, kl, ku), A);
}

FLAG_Obj flag_band_workspace(flag_call *call, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n,
                             FLAG_Dim kl, FLAG_Dim ku)
{
    if (flag_ok(call))
        flag_plan_settle(call->context);
    return flag_wrap(create_band(call, type, m, n, kl, ku));
}

FLAG_Obj flag_workspace(flag_call *call, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    if (flag_ok(call))
        flag_plan_settle(call->context); /* or the critical lane could get ahead of the memory */
    return flag_wrap(create(call, MEMORY_SCRATCH, type, m, n));
}

static FLAG_Error create_like(const char *name, FLAG_Trans trans, FLAG_Obj A, FLAG_Obj *B)
{
    flag_call call = flag_call_begin(name);
    flag_check_pointer(&call, "B", B);
    const flag_view a = FLAG_APPLY_TRANS(&call, trans, flag_object(&call, "A", A));
    return deliver(&call, create(&call, MEMORY_OBJECT, a.type, a.m, a.n), B);
}

FLAG_Error FLAG_Obj_create_conf_to(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj *B)
{
    return create_like(__func__, trans, A, B);
}

FLAG_Error FLAG_Obj_create_copy_of(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj *B)
{
    FLAG_Error error = create_like(__func__, trans, A, B);
    if (error != FLAG_SUCCESS)
        return error;
    error = FLAG_Copyt(trans, A, *B);
    if (error != FLAG_SUCCESS)
        FLAG_Obj_free(B);
    return error;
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

FLAG_Error FLAG_Obj_attach_buffer(void *buffer, FLAG_Dim rs, FLAG_Dim cs, FLAG_Obj *A)
{
    flag_call call = flag_call_begin(__func__);
    flag_base *base = own_base(&call, A);
    if (base != NULL && base->owner != NULL)
        flag_call_fail(&call, FLAG_ERROR_OBJECT,
                       "A has memory of its own; make it with FLAG_Obj_create_without_buffer");
    if (base == NULL || !flag_ok(&call) || flag_is_empty(base->whole))
        return call.error;

    flag_view whole = base->whole;
    whole.data = buffer;
    whole.rs = rs;
    whole.cs = cs;
    if (!flag_check_pointer(&call, "buffer", buffer) || !flag_check_strides(&call, whole))
        return call.error;

    /* A GPU loads a complex number in one piece, and a CPU in two. */
    const int device = call.context->device.backend->locate(buffer);
    const FLAG_Dim alignment =
        flag_type_size(device == DEVICE_HOST ? flag_type_real(whole.type) : whole.type);
    if ((uintptr_t)buffer % (uintptr_t)alignment != 0) {
        flag_call_fail(&call, FLAG_ERROR_ARGUMENT, "buffer is not aligned to %" PRId64 " bytes",
                       alignment);
        return call.error;
    }
    base->whole = whole;
    base->device = device;
    return FLAG_SUCCESS;
}

FLAG_Error FLAG_Obj_free(FLAG_Obj *A)
{
    flag_call call = flag_call_begin(__func__);
    flag_base *base = own_base(&call, A);
    if (base == NULL)
        return call.error;

    flag_plan_settle(call.context);
    /* Releasing memory waits by itself. The caller's memory needs the wait said. */
    if (base->owner != NULL)
        base->owner->release(&call.context->device, base->memory, base->allocation);
    else if (base->whole.data != NULL && !call.context->async)
        call.error = flag_wait(call.context, call.name);
    flag_base_retire(base);
    return deliver(&call, (flag_handle){0}, A);
}
