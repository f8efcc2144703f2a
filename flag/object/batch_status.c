#include "batch.h"

#include "core/heap.h"
#include "core/operand.h"
#include "handle.h"
#include "schedule/move.h"
#include "schedule/submit.h"
#include "workspace.h"

/* A column of FLAG_INT for each member of the view, or an empty matrix. */
static flag_view records_of(FLAG_Obj A)
{
    const flag_handle view = flag_unwrap(A);
    const flag_handle records =
        view.is_batch && flag_is_live(view) ? flag_unwrap(view.base->failures) : (flag_handle){0};
    if (records.base == NULL)
        return flag_dense(NULL, FLAG_INT, 0, 0);
    const flag_view all = records.base->whole;
    return flag_block(all, 0, records.start[COLS] + view.first, all.m, view.count);
}

void flag_borrow_failures(FLAG_Obj W, FLAG_Obj A, FLAG_Dim first)
{
    const flag_handle w = flag_unwrap(W), a = flag_unwrap(A);
    if (!flag_is_live(w) || !w.is_batch || !flag_is_live(a))
        return;
    flag_handle records = flag_unwrap(a.base->failures);
    records.start[COLS] += a.first + first;
    records.is_view = true;
    w.base->failures = flag_wrap(records);
    w.base->first_member = a.base->first_member + first;
}

flag_failure *flag_failures_of(FLAG_Obj A)
{
    return records_of(A).data;
}

void flag_clear_failures(flag_call *call, FLAG_Obj A)
{
    flag_call lone = flag_without_batches(call);
    if (flag_failures_of(A) != NULL)
        call->error =
            flag_submit_update(&lone, OP_FILL, flag_value(0.0), records_of(A), REGION_ALL);
}

/* The same as a batch of columns, each of which starts with its code. */
static flag_view record_of_each(FLAG_Obj A)
{
    flag_view each = records_of(A);
    each.count = each.n;
    each.ms = each.cs;
    each.n = 1;
    return each;
}

void flag_inherit_failures(flag_call *call, FLAG_Obj A, FLAG_Obj X)
{
    if (flag_failures_of(A) == NULL || flag_failures_of(X) == NULL)
        return;
    const flag_view from = record_of_each(A), to = record_of_each(X);
    FLAG_Obj W = flag_member_workspace(call, FLAG_INT, from.m, 1);
    const flag_view merged = flag_resolve(call, "workspace", W);
    const flag_view has_failed = flag_block(from, 0, 0, 1, 1);
    flag_submit(call, (flag_op){.kind = OP_COPY, .a = from, .c = merged});
    flag_submit(call, (flag_op){.kind = OP_COPY, .a = to, .b = has_failed, .c = merged});
    flag_submit(call, (flag_op){.kind = OP_COPY, .a = merged, .c = to});
    flag_workspace_free(&W);
}

void flag_repeat_only_failure(const char *name, FLAG_Obj A, FLAG_Obj X)
{
    const flag_view from = records_of(A), to = records_of(X);
    flag_call lone = flag_call_begin(name);
    if (from.n == 1 && to.n == 1 && from.data != to.data)
        flag_submit(&lone, (flag_op){.kind = OP_COPY, .a = from, .c = to});
}

static flag_call begin(const char *name, FLAG_Obj A)
{
    flag_call call = flag_call_begin_batched(name);
    call.takes_band = true;
    flag_object(&call, "A", A);
    if (!FLAG_Obj_is_batch(A))
        flag_call_fail(&call, FLAG_ERROR_OBJECT, "A is not a batch");
    return call;
}

FLAG_Error FLAG_Batch_status(FLAG_Obj A, FLAG_Error *codes, FLAG_Dim *indices)
{
    flag_call call = begin(__func__, A);
    const flag_view records = records_of(A);
    if (flag_ok(&call) && records.m == 0)
        flag_call_fail(&call, FLAG_ERROR_OBJECT,
                       "A keeps no status: it is from a workspace, or its member stride is 0");
    if (!flag_ok(&call) || flag_is_empty(records))
        return call.error;
    flag_failure *failures = flag_heap_allocate(flag_dense_bytes(records));
    if (failures == NULL) {
        flag_call_fail(&call, FLAG_ERROR_MEMORY, "no host memory for the members' failures");
        return call.error;
    }
    flag_move(&call, DOWNLOAD, flag_packed(failures, records), records);
    for (FLAG_Dim k = 0; k < records.n && flag_ok(&call); k++) {
        if (codes != NULL)
            codes[k] = failures[k].code;
        if (indices != NULL)
            indices[k] = failures[k].column;
    }
    flag_heap_release(failures);
    return call.error;
}

FLAG_Error FLAG_Batch_status_clear(FLAG_Obj A)
{
    flag_call call = begin(__func__, A);
    flag_clear_failures(&call, A);
    return call.error;
}
