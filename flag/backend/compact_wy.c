/* A block acts on C as C - V S V^H C. The lower triangular S, which is LAPACK's T^H, solves the
   system of reflect.c for diag(tau). So new reflectors V2 add the rows [S21 S22] with

       (I + the strict lower triangle of D V2^H V2) [S21 S22] = D [-V2^H V1 S11   I],

   where D holds the conjugates of their tau. */
#include "compact_wy.h"

#include "reflector_block.h"
#include "split.h"

/* Adds the reflectors of `op` from number `known` on. g has a row for each, and a column for all.
 */
static void extend(reflector_block *v, const flag_op *op, flag_view s, FLAG_Dim known, flag_view g)
{
    const FLAG_Dim added = g.m, lower = v->head.m - known;
    const flag_view tau = flag_conj_if(true, flag_block(op->b, known, 0, added, 1));
    const flag_view rows = flag_block(s, known, 0, added, g.n);
    reflector_block v2 = {.device = v->device,
                          .error = v->error,
                          .head = flag_block(v->head, known, known, lower, added),
                          .tail = flag_block(v->tail, 0, known, v->tail.m, added)};

    run(&v2, (flag_op){.kind = OP_UNIT_LOWER,
                       .a = flag_block(op->a, known, known, lower, added),
                       .c = v2.head});
    project(&v2, flag_block(v->head, known, 0, lower, g.n), v->tail, g);
    run(&v2, (flag_op){.kind = OP_PRODUCT, .a = tau, .c = g});
    multiply(&v2, -1.0, flag_block(g, 0, 0, added, known), flag_block(s, 0, 0, known, known), 0.0,
             flag_block(rows, 0, 0, added, known));
    run(&v2, (flag_op){.kind = OP_COPY,
                       .a = tau,
                       .c = flag_diagonal(flag_block(rows, 0, known, added, added))});
    substitute(&v2, REGION_LOWER, flag_block(g, 0, known, added, added), rows);
    v->error = v2.error;
}

/* A block keeps two squares of that order: the first rows of V, and S. Without memory for them it
   is applied like any other. */
static FLAG_Error apply_block(flag_device *device, const flag_op *op, FLAG_Dim order,
                              flag_wy_block *kept)
{
    const flag_backend *backend = device->backend;
    const flag_view c = op->c;
    const FLAG_Dim k = op->a.n, added = flag_max(k - kept->count, 0), rest = c.m - order;
    flag_view both = flag_dense(kept->data, c.type, order, 2 * order);
    flag_view work = flag_dense(NULL, c.type, k, flag_max(added, 2 * c.n));
    if (kept->data == NULL)
        both.data = kept->data = backend->allocate(device, MEMORY_SCRATCH, flag_dense_bytes(both));
    if (kept->data != NULL)
        work.data = backend->allocate(device, MEMORY_SCRATCH, flag_dense_bytes(work));
    if (work.data == NULL)
        return flag_dispatch(device, op);

    const flag_view s = flag_block(both, 0, order, k, k);
    reflector_block v = {.device = device,
                         .head = flag_block(both, 0, 0, order, k),
                         .tail = flag_block(op->a, order, 0, rest, k)};
    if (kept->count == 0)
        run(&v, (flag_op){.kind = OP_FILL, .alpha = flag_value(0.0), .c = both});
    if (added > 0)
        extend(&v, op, s, kept->count, flag_dense(work.data, c.type, added, k));
    kept->count += added;

    const flag_view top = flag_block(c, 0, 0, order, c.n),
                    bottom = flag_block(c, order, 0, rest, c.n);
    const flag_view w = flag_block(work, 0, 0, k, c.n), x = flag_block(work, 0, c.n, k, c.n);
    project(&v, top, bottom, w);
    multiply(&v, 1.0, s, w, 0.0, x);
    subtract(&v, x, top, bottom);
    backend->release(device, MEMORY_SCRATCH, work.data);
    return v.error;
}

/* Whether the views differ at most in how far they go. */
static bool starts_alike(flag_view p, flag_view q)
{
    return p.data == q.data && p.type == q.type && p.rs == q.rs && p.cs == q.cs && p.conj == q.conj;
}

FLAG_Error flag_wy_apply(flag_device *device, const flag_op *op)
{
    flag_wy *wy = op->wy;
    flag_op plain = *op;
    plain.wy = NULL;
    if (wy->buffers != NULL)
        return flag_dispatch(device, &plain);
    const bool is_known =
        starts_alike(wy->a, op->a) && wy->a.m == op->a.m && starts_alike(wy->tau, op->b);
    if (!is_known)
        flag_wy_forget(device, wy);
    if (op->a.n > wy->a.n) {
        wy->a = op->a;
        wy->tau = op->b;
    }

    const FLAG_Dim step =
        device->advice.wy_bytes / flag_max(flag_type_size(op->c.type), sizeof(double));
    const FLAG_Dim count = is_known ? flag_min(op->a.n, MOST_WY_BLOCKS * step) : 0;
    FLAG_Error error = FLAG_SUCCESS;
    for (FLAG_Dim j = 0; j < count && error == FLAG_SUCCESS; j += step) {
        const flag_op part = flag_some_reflectors(&plain, j, flag_min(step, count - j));
        error = apply_block(device, &part, flag_min(step, part.a.m), &wy->blocks[j / step]);
    }
    if (count < op->a.n && error == FLAG_SUCCESS) {
        const flag_op others = flag_some_reflectors(&plain, count, op->a.n - count);
        error = flag_dispatch(device, &others);
    }
    if (error != FLAG_SUCCESS)
        flag_wy_forget(device, wy);
    return error;
}

FLAG_Error flag_wy_prepare(flag_device *device, const flag_op *op, flag_view prepared)
{
    const FLAG_Dim k = op->a.n, rest = op->a.m - k;
    flag_view both = flag_dense(NULL, prepared.type, k, 2 * k);
    if (!take_scratch(device, &both))
        return FLAG_ERROR_MEMORY;
    const flag_view s = flag_block(both, 0, 0, k, k), t = flag_op_of(FLAG_CONJ_TRANSPOSE, s);
    reflector_block v = {.device = device,
                         .head = flag_block(prepared, 0, 0, k, k),
                         .tail = flag_block(op->a, k, 0, rest, k)};
    run(&v, (flag_op){.kind = OP_FILL, .alpha = flag_value(0.0), .c = s});
    extend(&v, op, s, 0, flag_block(both, 0, k, k, k));
    multiply(&v, 1.0, v.head, t, 0.0, flag_block(prepared, k, 0, k, k));
    multiply_in_pieces(&v, rows_of_pieces(op), 1.0, v.tail, t, 0.0,
                       flag_block(prepared, 2 * k, 0, rest, k));
    device->backend->release(device, MEMORY_SCRATCH, both.data);
    return v.error;
}

void flag_wy_forget(flag_device *device, flag_wy *wy)
{
    if (wy->buffers != NULL)
        device->backend->release(device, MEMORY_SCRATCH, wy->buffers);
    else if (wy->a.data == NULL)
        return;
    for (int b = 0; b < MOST_WY_BLOCKS; b++)
        if (wy->blocks[b].data != NULL)
            device->backend->release(device, MEMORY_SCRATCH, wy->blocks[b].data);
    *wy = (flag_wy){0};
}
