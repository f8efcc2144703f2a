/* The caller's memory as matrices of a workspace. */
#include <flag/borrow.h>
#include <inttypes.h>

#include "band.h"
#include "batch.h"
#include "core/context.h"
#include "core/operand.h"
#include "object.h"
#include "workspace.h"

_Static_assert(sizeof(flag_failure) == FLAG_STATUS_WORDS * sizeof(int32_t), "as borrow.h says");

static FLAG_Obj add(flag_call *call, FLAG_Workspace *work, flag_handle made)
{
    if (flag_ok(call))
        return flag_workspace_add(work, flag_wrap(made));
    if (made.base != NULL)
        flag_destroy(call, made.base);
    return flag_wrap((flag_handle){0});
}

FLAG_Obj FLAG_Borrow_matrix(FLAG_Workspace *work, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n,
                            void *buffer, FLAG_Dim rs, FLAG_Dim cs)
{
    flag_call call = flag_call_begin_query(__func__);
    flag_check_workspace(&call, work);
    flag_check_size(&call, type, m, n);
    const flag_handle made = flag_describe(&call, type, m, n);
    if (made.base != NULL && !flag_is_empty(made.base->whole)) {
        made.base->whole = (flag_view){buffer, m, n, rs, cs, .type = type};
        flag_check_buffer(&call, &made.base->whole, &made.base->device);
    }
    return add(&call, work, made);
}

FLAG_Obj FLAG_Borrow_batch(FLAG_Workspace *work, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n,
                           FLAG_Dim count, void *buffer, FLAG_Dim rs, FLAG_Dim cs, FLAG_Dim ms)
{
    flag_call call = flag_call_begin_query(__func__);
    flag_check_workspace(&call, work);
    const flag_view whole = {buffer, m, n, rs, cs, type, .count = count, .ms = ms};
    return add(&call, work, flag_attach_batch(&call, whole));
}

FLAG_Obj FLAG_Borrow_band(FLAG_Workspace *work, FLAG_Obj AB, FLAG_Dim kl, FLAG_Dim ku)
{
    flag_call call = flag_call_begin_query(__func__);
    flag_check_workspace(&call, work);
    flag_view array = flag_matrix(&call, "AB", AB);
    const bool is_batch = FLAG_Obj_is_batch(AB);
    if (flag_check_widths(&call, kl, ku))
        flag_check_shapes(&call, array.m - 1 - kl == ku, "AB must have kl + ku + 1 rows");
    array.count = FLAG_Obj_member_count(AB);
    flag_handle band = flag_attach_band(&call, array, array.n, array.n, kl, ku);
    if (band.base != NULL && !is_batch) {
        band.is_batch = false;
        band.base->whole.count = band.base->whole.ms = band.count = 0;
    }
    return add(&call, work, band);
}

static bool is_whole(FLAG_Obj A)
{
    const flag_handle a = flag_unwrap(A);
    return !a.transposed && !a.is_diagonal && a.size[ROWS] == a.base->whole.m &&
           a.size[COLS] == a.base->whole.n && a.count == a.base->whole.count;
}

static bool holds_records(flag_view s, FLAG_Dim count)
{
    return s.type == FLAG_INT && s.m == FLAG_STATUS_WORDS && s.n == count && !flag_is_batch(s) &&
           s.rs == 1 && (count <= 1 || s.cs == s.m) && !s.foreign &&
           (uintptr_t)s.data % _Alignof(flag_failure) == 0;
}

FLAG_Error FLAG_Borrow_status(FLAG_Obj A, FLAG_Obj S)
{
    flag_call call = flag_call_begin_query(__func__);
    call.takes_band = true;
    const flag_view a = flag_object(&call, "A", A), s = flag_object(&call, "S", S);
    if (!flag_ok(&call))
        return call.error;
    flag_base *base = flag_unwrap(A).base;
    flag_handle records = flag_unwrap(S);
    records.is_view = true;
    if (!FLAG_Obj_is_batch(A) || !is_whole(A) || flag_is_shared(a) ||
        flag_unwrap(base->failures).base != NULL)
        flag_call_fail(&call, FLAG_ERROR_OBJECT,
                       "A must be a whole batch of distinct members, which keep no status");
    else if (!is_whole(S) || !holds_records(s, FLAG_Obj_member_count(A)))
        flag_call_fail(&call, FLAG_ERROR_ARGUMENT,
                       "S must be a whole, aligned FLAG_INT matrix of %d x %" PRId64
                       " in the backend's memory, by columns and without gaps",
                       FLAG_STATUS_WORDS, FLAG_Obj_member_count(A));
    else
        base->failures = flag_wrap(records);
    return call.error;
}
