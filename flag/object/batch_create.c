/* Making batches. */
#include <inttypes.h>

#include "batch.h"
#include "object.h"
#include "schedule/hazard.h"

bool flag_check_count(flag_call *call, FLAG_Dim count)
{
    if (count < 0 || count > INT32_MAX)
        flag_call_fail(call, FLAG_ERROR_ARGUMENT, "count is %" PRId64 ", not from 0 to 2^31 - 1",
                       count);
    return flag_ok(call);
}

flag_handle flag_with_members(flag_handle handle, FLAG_Dim count, FLAG_Dim ms)
{
    if (handle.base != NULL) {
        handle.is_batch = true;
        handle.count = (int32_t)count;
        handle.base->whole.count = count;
        handle.base->whole.ms = flag_max(ms, 1);
    }
    return handle;
}

/* A batch whose members follow each other without gaps, with no memory yet. */
static flag_handle describe(flag_call *call, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n,
                            FLAG_Dim count)
{
    if (flag_check_count(call, count) && flag_check_size(call, type, m, n) &&
        flag_max(m, 1) > MOST_BYTES / flag_type_size(type) / flag_max(n, 1) / flag_max(count, 1))
        flag_call_fail(call, FLAG_ERROR_MEMORY,
                       "%" PRId64 " members of %" PRId64 " x %" PRId64
                       " overflow the address space",
                       count, m, n);
    const flag_handle matrix = flag_describe(call, type, m, n);
    return flag_with_members(matrix, count, flag_ok(call) ? m * n : 0);
}

/* Members that are one matrix are never factored, and keep no status. */
flag_handle flag_add_failures(flag_call *call, flag_handle batch)
{
    if (batch.base == NULL || (flag_ok(call) && flag_is_shared(batch.base->whole)))
        return batch;
    const FLAG_Dim words = sizeof(flag_failure) / sizeof(int32_t);
    const flag_handle failures = flag_create(call, MEMORY_OBJECT, FLAG_INT, words, batch.count);
    if (failures.base != NULL)
        flag_base_hide(failures.base);
    batch.base->failures = flag_wrap(failures);
    flag_clear_failures(call, flag_wrap(batch));
    if (flag_ok(call))
        return batch;
    flag_destroy(call, batch.base);
    return (flag_handle){0};
}

flag_handle flag_create_batch(flag_call *call, flag_memory memory, FLAG_Datatype type, FLAG_Dim m,
                              FLAG_Dim n, FLAG_Dim count)
{
    flag_handle batch = describe(call, type, m, n, count);
    if (batch.base != NULL && !flag_is_empty(batch.base->whole))
        batch = flag_allocate(call, memory, batch, m * n * count);
    return memory == MEMORY_OBJECT ? flag_add_failures(call, batch) : batch;
}

FLAG_Error FLAG_Obj_create_batch(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim count,
                                 FLAG_Obj *A)
{
    flag_call call = flag_call_begin(__func__);
    flag_check_pointer(&call, "A", A);
    return flag_deliver(&call, flag_create_batch(&call, MEMORY_OBJECT, type, m, n, count), A);
}

/* If any two do, so do the first and a later one. */
static bool members_meet(flag_view v)
{
    return flag_member_count(v) > 1 &&
           flag_overlap(flag_member(v, 0), flag_members(v, 1, v.count - 1));
}

bool flag_check_batch_buffer(flag_call *call, flag_view *whole, int *device)
{
    const FLAG_Dim ms = whole->ms;
    if (!flag_check_buffer(call, whole, device))
        return false;
    whole->ms = whole->count == 1 ? flag_extent(*whole) : ms;
    if (whole->ms < 0 || whole->ms > MOST_BYTES / flag_type_size(whole->type) / whole->count)
        flag_call_fail(call, FLAG_ERROR_ARGUMENT,
                       "the stride ms = %" PRId64 " cannot hold %" PRId64 " members", ms,
                       whole->count);
    else if (members_meet(*whole))
        flag_call_fail(call, FLAG_ERROR_ARGUMENT,
                       "with rs = %" PRId64 ", cs = %" PRId64 " and ms = %" PRId64
                       ", two of the %" PRId64 " members share an element",
                       whole->rs, whole->cs, ms, whole->count);
    return flag_ok(call);
}

flag_handle flag_attach_batch(flag_call *call, flag_view whole)
{
    const flag_handle batch = describe(call, whole.type, whole.m, whole.n, whole.count);
    if (batch.base != NULL && !flag_is_empty(batch.base->whole)) {
        batch.base->whole = whole;
        flag_check_batch_buffer(call, &batch.base->whole, &batch.base->device);
    }
    return batch;
}

FLAG_Error FLAG_Obj_attach_batch(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim count,
                                 void *buffer, FLAG_Dim rs, FLAG_Dim cs, FLAG_Dim ms, FLAG_Obj *A)
{
    flag_call call = flag_call_begin(__func__);
    flag_check_pointer(&call, "A", A);
    const flag_view whole = {buffer, m, n, rs, cs, type, .count = count, .ms = ms};
    return flag_deliver(&call, flag_add_failures(&call, flag_attach_batch(&call, whole)), A);
}
