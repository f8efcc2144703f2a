#include "sparse.h"

#include "core/constant.h"
#include "core/context.h"
#include "core/element.h"
#include "core/heap.h"
#include "core/operand.h"
#include "object/workspace.h"
#include "schedule/hazard.h"
#include "schedule/move.h"
#include "schedule/submit.h"

/* Hazards do not cover these operations, so the lanes join first. */
static void run(flag_call *call, FLAG_Error (*kernel)(flag_device *, const flag_sparse_op *),
                const flag_sparse_op *op)
{
    if (flag_is_empty(op->c) || !flag_sparse_make_resident(call, op->a))
        return;
    flag_device *device = &call->context->device;
    flag_plan_settle(call->context);
    const size_t span = flag_trace_begin(call, device, FLAG_EVENT_UPDATE, op->c);
    flag_check_backend(call, device, kernel(device, op));
    flag_trace_end(call->context, device, span);
}

void flag_sparse_solve(FLAG_Trans trans, FLAG_Obj T, FLAG_Obj W)
{
    flag_call call = flag_call_begin(FLAG_Get_context()->scope);
    const flag_sparse_view t = flag_sparse_matrix(&call, "T", T);
    const flag_sparse_op op = {
        .a = t.whole, .transposed = flag_transposes(trans), .c = flag_matrix(&call, "W", W)};
    if (t.whole != NULL)
        run(&call, t.whole->backend->solve, &op);
}

/* ---- Products ---- */

static bool is_plain(flag_view v)
{
    return !v.conj && !v.foreign && (v.rs == 1 || v.m == 1);
}

/* Whatever a backend cannot take is a part of the whole product with a padded b. The conjugate of a
   times b is the conjugate of a times that of b. */
static void multiply_in_workspace(flag_call *call, flag_sparse_view a, bool conjugates,
                                  const flag_sparse_op *op)
{
    const flag_compressed *whole = &a.whole->host[BY_COLUMNS];
    const FLAG_Dim size[] = {whole->m, whole->n}, start[] = {a.i, a.j}, n = op->c.n;
    const int outer = op->transposed, inner = !op->transposed;
    FLAG_Obj X = flag_workspace(call, call->type, size[inner], n);
    FLAG_Obj Y = flag_workspace(call, call->type, size[outer], n);
    const flag_view x = flag_resolve(call, "workspace", X), y = flag_resolve(call, "workspace", Y);
    if (flag_ok(call)) {
        const flag_view b = flag_block(x, start[inner], 0, op->b.m, n);
        const flag_view c = flag_conj_if(conjugates, flag_block(y, start[outer], 0, op->c.m, n));
        flag_submit_update(call, OP_FILL, flag_value(0.0), x, REGION_ALL);
        flag_submit(call, (flag_op){.kind = OP_COPY, .a = flag_conj_if(conjugates, op->b), .c = b});
        run(call, a.whole->backend->multiply,
            &(flag_sparse_op){a.whole, 0, whole->n, op->transposed, flag_value(1.0),
                              flag_value(0.0), x, y});
        flag_submit_update(call, OP_SCALE, op->beta, op->c, REGION_ALL);
        flag_submit(call, (flag_op){.kind = OP_AXPY, .alpha = op->alpha, .a = c, .c = op->c});
    }
    flag_workspace_free(&Y);
    flag_workspace_free(&X);
}

FLAG_Error flag_sparse_product(flag_call *call, FLAG_Trans trans, FLAG_Obj alpha,
                               flag_sparse_view a, flag_view b, FLAG_Obj beta, flag_view c)
{
    const flag_view shape = flag_dense(NULL, c.type, a.m, a.n);
    const flag_view applied =
        FLAG_APPLY_TRANS(call, trans, a.transposed ? flag_transposed(shape) : shape);
    if (call->batch_source != NULL)
        flag_call_fail(call, FLAG_ERROR_OBJECT, "%s is a batch, but A is sparse",
                       call->batch_source);
    flag_check_shapes(call, applied.m == c.m && applied.n == b.m && b.n == c.n,
                      "the factors must conform with each other and with the result");
    const flag_sparse_op op = {.a = a.whole,
                               .first = a.j,
                               .count = a.n,
                               .transposed = a.transposed != flag_transposes(trans),
                               .alpha = flag_coefficient(call, "alpha", alpha),
                               .beta = flag_coefficient(call, "beta", beta),
                               .b = b,
                               .c = c};
    if (!flag_ok(call) || flag_is_empty(c))
        return call->error;
    if (b.m == 0 || flag_scalar_is(op.alpha, 0.0))
        return flag_submit_update(call, OP_SCALE, op.beta, c, REGION_ALL);

    const flag_compressed *whole = &a.whole->host[BY_COLUMNS];
    if (a.m == whole->m && (a.n == whole->n || a.whole->backend->works_in_place) && !applied.conj &&
        op.alpha.stored.data == NULL && op.beta.stored.data == NULL && is_plain(b) && is_plain(c) &&
        !flag_overlap(b, c))
        run(call, a.whole->backend->multiply, &op);
    else
        multiply_in_workspace(call, a, applied.conj, &op);
    return call->error;
}

/* ---- Copies. The CPU makes them. ---- */

enum { PANEL_ELEMENTS = 1 << 17 }; /* of a dense result, that go to the device at a time */

/* Host memory for n columns of v, unless the CPU can reach v itself. */
static flag_view buffer_for(flag_call *call, flag_view v, FLAG_Dim n)
{
    flag_view buffer = flag_dense(NULL, v.type, v.m, n);
    flag_plan_settle(call->context);
    if (call->context->device.number != DEVICE_HOST && !v.foreign &&
        (buffer.data = flag_heap_allocate(flag_dense_bytes(buffer))) == NULL)
        flag_call_fail(call, FLAG_ERROR_MEMORY, "no host memory for a column");
    return buffer;
}

static void expand(flag_call *call, flag_compressed a, flag_view b)
{
    const FLAG_Dim width = flag_min(flag_max(PANEL_ELEMENTS / b.m, 1), b.n);
    const flag_view buffer = buffer_for(call, b, width), values = flag_values_of(&a);
    for (FLAG_Dim first = 0; first < b.n && flag_ok(call); first += width) {
        const flag_view panel = flag_block(b, 0, first, b.m, flag_min(width, b.n - first));
        const flag_view y = buffer.data != NULL ? flag_block(buffer, 0, 0, b.m, panel.n) : panel;
        flag_dispatch(&call->context->cpu, &(flag_op){.kind = OP_FILL, .c = y});
        for (FLAG_Dim j = 0; j < y.n; j++)
            for (FLAG_Dim k = a.starts[first + j]; k < a.ends[first + j]; k++)
                flag_store(y, a.rows[k], j, flag_load(values, k, 0));
        if (buffer.data != NULL)
            flag_move(call, UPLOAD, y, panel);
    }
    flag_heap_release(buffer.data);
}

static void compress(flag_call *call, flag_view a, flag_sparse_view b)
{
    const flag_view buffer = buffer_for(call, a, 1);
    for (FLAG_Dim j = 0; j < b.n && flag_ok(call); j++) {
        const flag_view column = flag_block(a, 0, j, a.m, 1);
        if (buffer.data != NULL)
            flag_move(call, DOWNLOAD, buffer, column);
        flag_compressed_set_column(call, buffer.data != NULL ? buffer : column,
                                   &b.whole->host[BY_COLUMNS], b.j + j);
    }
    flag_heap_release(buffer.data);
}

/* Within one matrix, no column is replaced before it is read. */
static void copy_columns(flag_call *call, flag_sparse_view a, flag_sparse_view b)
{
    for (FLAG_Dim k = 0; k < b.n; k++) {
        const FLAG_Dim j = a.j < b.j ? b.n - 1 - k : k;
        flag_compressed_copy_column(call, &a.whole->host[BY_COLUMNS], a.j + j,
                                    &b.whole->host[BY_COLUMNS], b.j + j);
    }
}

FLAG_Error flag_sparse_copy(flag_call *call, FLAG_Obj A, FLAG_Obj B)
{
    call->takes_batches = false;
    const flag_view a = flag_shape_of(call, "A", A), b = flag_shape_of(call, "B", B);
    if (!flag_check_shapes(call, a.m == b.m && a.n == b.n, "A and B must have one shape") ||
        flag_is_empty(b))
        return call->error;
    if (!FLAG_Obj_is_sparse(B)) {
        expand(call, flag_sparse_host_columns(call, "A", A), b);
        return call->error;
    }
    const flag_sparse_view from =
        FLAG_Obj_is_sparse(A) ? flag_sparse_whole_columns(call, "A", A) : (flag_sparse_view){0};
    const flag_sparse_view to = flag_sparse_whole_columns(call, "B", B);
    if (to.whole == NULL)
        return call->error;
    if (from.whole != NULL)
        copy_columns(call, from, to);
    else
        compress(call, a, to);
    flag_sparse_changed(to.whole);
    return call->error;
}
