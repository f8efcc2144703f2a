#include "sparse.h"

#include "core/context.h"
#include "core/heap.h"
#include "core/operand.h"
#include "object.h"

static const flag_sparse_backend *backend_of(const flag_call *call)
{
#ifdef FLAG_WITH_CUDA
    if (call->context->device.backend->id == FLAG_BACKEND_CUDA)
        return &flag_cuda_sparse;
#endif
    (void)call;
    return &flag_host_sparse;
}

bool flag_sparse_changes_cheaply(const flag_call *call)
{
    return flag_ok(call) && backend_of(call)->works_in_place;
}

/* ---- Life ---- */

bool flag_sparse_make_resident(flag_call *call, flag_sparse *a)
{
    if (a->is_resident || !flag_ok(call))
        return flag_ok(call);
    if (!a->backend->works_in_place && a->host[BY_ROWS].starts == NULL &&
        flag_compressed_pack(call, &a->host[BY_COLUMNS], 0))
        a->host[BY_ROWS] = flag_compressed_transpose(call, &a->host[BY_COLUMNS]);
    flag_device *device = &call->context->device;
    flag_plan_settle(call->context);
    if (flag_ok(call))
        a->is_resident = flag_check_backend(call, device, a->backend->take(device, a));
    return a->is_resident;
}

void flag_sparse_changed(flag_sparse *a)
{
    flag_compressed_free(&a->host[BY_ROWS]);
    a->is_resident = false;
}

static void end(flag_sparse *a)
{
    a->backend->release(a);
    flag_compressed_free(&a->host[BY_COLUMNS]);
    flag_compressed_free(&a->host[BY_ROWS]);
    flag_heap_release(a);
}

static FLAG_Obj adopt(flag_call *call, flag_compressed columns, flag_compressed rows)
{
    flag_sparse *a = flag_ok(call) ? flag_heap_allocate(sizeof *a) : NULL;
    if (a == NULL) {
        flag_call_fail(call, FLAG_ERROR_MEMORY, "no host memory for an object");
        flag_compressed_free(&columns);
        flag_compressed_free(&rows);
        return flag_wrap((flag_handle){0});
    }
    *a = (flag_sparse){.host = {columns, rows}, .backend = backend_of(call)};
    flag_sparse_make_resident(call, a);
    const flag_handle handle = flag_describe(call, columns.type, columns.m, columns.n);
    if (handle.base == NULL) {
        end(a);
    } else {
        handle.base->sparse = a;
        handle.base->end_sparse = end;
    }
    return flag_wrap(handle);
}

FLAG_Obj flag_sparse_adopt(flag_call *call, flag_compressed columns)
{
    return adopt(call, columns, flag_compressed_transpose(call, &columns));
}

FLAG_Obj flag_sparse_adopt_rows(flag_call *call, flag_compressed rows)
{
    return adopt(call, flag_compressed_transpose(call, &rows), rows);
}

/* ---- Operands ---- */

bool FLAG_Obj_is_sparse(FLAG_Obj A)
{
    const flag_handle a = flag_unwrap(A);
    return flag_is_live(a) && a.base->sparse != NULL;
}

flag_sparse_view flag_sparse_matrix(flag_call *call, const char *name, FLAG_Obj A)
{
    const flag_handle a = flag_unwrap(A);
    if (!FLAG_Obj_is_sparse(A)) {
        flag_call_fail(call, FLAG_ERROR_OBJECT, "%s is not a live sparse matrix", name);
        return (flag_sparse_view){0};
    }
    if (flag_ok(call) && a.base->device != call->context->device.number)
        flag_call_fail(call, FLAG_ERROR_OBJECT, "%s is a sparse matrix of another device", name);
    if (a.is_diagonal || a.is_band || a.is_batch)
        flag_call_fail(call, FLAG_ERROR_OBJECT, "%s is a view of a sparse matrix, but no block",
                       name);
    if (flag_call_traces(call))
        flag_trace_object(call->context, name, A);
    const flag_view shape = flag_dense(NULL, a.type, a.size[ROWS], a.size[COLS]);
    flag_note_operand(call, name, shape);
    flag_check_type(call, name, shape);
    if (!flag_ok(call))
        return (flag_sparse_view){0};
    const int down = a.transposed ? COLS : ROWS, across = a.transposed ? ROWS : COLS;
    return (flag_sparse_view){a.base->sparse, a.start[down],  a.start[across],
                              a.size[down],   a.size[across], a.transposed};
}

flag_sparse_view flag_sparse_whole_columns(flag_call *call, const char *name, FLAG_Obj A)
{
    const flag_sparse_view a = flag_sparse_matrix(call, name, A);
    if (a.whole == NULL || (!a.transposed && a.m == a.whole->host[BY_COLUMNS].m))
        return a;
    flag_call_fail(call, FLAG_ERROR_OBJECT,
                   "%s must be whole columns of a sparse matrix, and not transposed", name);
    return (flag_sparse_view){0};
}

flag_view flag_shape_of(flag_call *call, const char *name, FLAG_Obj A)
{
    if (!FLAG_Obj_is_sparse(A))
        return flag_matrix(call, name, A);
    flag_sparse_matrix(call, name, A);
    return flag_dense(NULL, FLAG_Obj_datatype(A), FLAG_Obj_length(A), FLAG_Obj_width(A));
}

static flag_compressed columns_of(flag_sparse_view a, flag_compressed form)
{
    form.starts += a.j;
    form.ends += a.j;
    form.n = a.n;
    return form;
}

flag_compressed flag_sparse_host_columns(flag_call *call, const char *name, FLAG_Obj A)
{
    const flag_sparse_view a = flag_sparse_whole_columns(call, name, A);
    return a.whole != NULL ? columns_of(a, a.whole->host[BY_COLUMNS]) : (flag_compressed){0};
}

flag_compressed flag_sparse_columns(flag_call *call, FLAG_Obj A)
{
    const flag_sparse_view a = flag_sparse_whole_columns(call, "A", A);
    return a.whole != NULL && flag_sparse_make_resident(call, a.whole)
               ? columns_of(a, a.whole->resident[BY_COLUMNS])
               : (flag_compressed){0};
}
