/* Block rotations: their workspace, and their products with rows. */
#include "core/constant.h"
#include "core/operand.h"
#include "product.h"
#include "schedule/submit.h"

enum { LEAST_STRIP_LENGTH = 128, STRIP_BYTES = 32 << 20 };

FLAG_Rotation_work FLAG_Rotation_workspace(FLAG_Workspace *space, FLAG_Obj R, FLAG_Dim k,
                                           FLAG_Dim m, FLAG_Dim nb)
{
    flag_call call = flag_call_begin_batched(__func__);
    const flag_view r = flag_matrix(&call, "R", R);
    if (k < 0 || k > INT32_MAX || m < 0 || nb < 1)
        flag_call_fail(&call, FLAG_ERROR_ARGUMENT,
                       "k must be from 0 to 2^31 - 1, m at least 0, and nb at least 1");
    FLAG_Rotation_work work = {.nb = 0};
    if (!flag_check_pointer(&call, "space", space))
        return work;

    const FLAG_Dim order = flag_max(flag_min(nb, flag_min(r.m, r.n)) + k, 1);
    const FLAG_Dim fitting = STRIP_BYTES / (order * flag_type_size(r.type));
    const FLAG_Dim length = flag_min(flag_max(r.n, m), flag_max(fitting, LEAST_STRIP_LENGTH));
    work.nb = nb;
    work.panels = FLAG_Workspace_like(space, R, order, 2 * order);
    work.t = FLAG_Workspace_like(space, R, order, 1);
    work.by_columns = FLAG_Workspace_like(space, R, order, length);
    work.by_rows = FLAG_Workspace_like(space, R, length, order);
    return work;
}

FLAG_Error FLAG_Rotation_start(FLAG_Dim m, FLAG_Dim n, FLAG_Obj *P, FLAG_Obj *G,
                               FLAG_Rotation_work work)
{
    flag_call call = flag_call_begin_batched(__func__);
    const flag_view room = flag_matrix(&call, "work", work.panels);
    flag_check_shapes(&call, m >= 0 && m <= room.m && n >= 0 && n <= room.n - m,
                      "P and G must fit in the workspace");
    if (!flag_check_pointer(&call, "P", P) || !flag_check_pointer(&call, "G", G)) {
        FLAG_Obj *const results[] = {P, G};
        for (int k = 0; k < 2; k++)
            if (results[k] != NULL)
                *results[k] = (FLAG_Obj){{0}};
        return call.error;
    }

    FLAG_Part_1x2(FLAG_Obj_view(work.panels, 0, 0, m, n + m), P, G, n, FLAG_LEFT);
    flag_submit_update(&call, OP_FILL, flag_value(0.0), flag_block(room, 0, 0, m, n + m),
                       REGION_ALL);
    return flag_submit_update(&call, OP_SHIFT, flag_value(1.0),
                              flag_diagonal(flag_block(room, 0, n, m, m)), REGION_ALL);
}

/* The host backend copies far faster down the columns of a view. */
static void copy_as_stored(flag_call *call, bool by_rows, flag_view from, flag_view to)
{
    flag_submit(call, (flag_op){.kind = OP_COPY,
                                .a = by_rows ? flag_transposed(from) : from,
                                .c = by_rows ? flag_transposed(to) : to});
}

/* Rows that need not lie together. */
typedef struct rows {
    flag_view top, bottom;
} rows;

/* to := g from. The rows pass through a strip that is stored as they are. */
static FLAG_Error rotate(flag_call *call, flag_view g, rows from, rows to,
                         const FLAG_Rotation_work *work)
{
    const FLAG_Dim n = from.top.n;
    const bool by_rows = from.top.rs > from.top.cs;
    const flag_view room = flag_matrix(call, "work", by_rows ? work->by_rows : work->by_columns);
    const flag_view strip = by_rows ? flag_transposed(room) : room;
    flag_check_shapes(call, g.n == from.top.m + from.bottom.m && g.m == to.top.m + to.bottom.m,
                      "G needs a column for each row that is read, and a row for each one written");
    flag_check_shapes(call, g.n <= strip.m && (strip.n > 0 || n == 0),
                      "the rows must fit in the workspace");
    flag_check_apart(call, "the result", to.top, "G", g);
    flag_check_apart(call, "the result", to.bottom, "G", g);

    for (FLAG_Dim j = 0; j < n && flag_ok(call); j += strip.n) {
        const FLAG_Dim b = flag_min(strip.n, n - j);
        const flag_view s = flag_block(strip, 0, 0, g.n, b);
        copy_as_stored(call, by_rows, flag_block(from.top, 0, j, from.top.m, b),
                       flag_block(s, 0, 0, from.top.m, b));
        copy_as_stored(call, by_rows, flag_block(from.bottom, 0, j, from.bottom.m, b),
                       flag_block(s, from.top.m, 0, from.bottom.m, b));
        flag_general_product(call, FLAG_ONE, flag_block(g, 0, 0, to.top.m, g.n), s, FLAG_ZERO,
                             flag_block(to.top, 0, j, to.top.m, b));
        flag_general_product(call, FLAG_ONE, flag_block(g, to.top.m, 0, to.bottom.m, g.n), s,
                             FLAG_ZERO, flag_block(to.bottom, 0, j, to.bottom.m, b));
    }
    return call->error;
}

FLAG_Error FLAG_Rotate(FLAG_Conj conj, FLAG_Obj G, FLAG_Obj A, FLAG_Rotation_work work)
{
    flag_call call = flag_call_begin_batched(__func__);
    const flag_view g = FLAG_APPLY_CONJ(&call, conj, flag_matrix(&call, "G", G));
    const flag_view a = flag_matrix(&call, "A", A);
    const rows all = {a, flag_block(a, 0, 0, 0, a.n)};
    return rotate(&call, g, all, all, &work);
}

FLAG_Error FLAG_Rotate_2x1(FLAG_Conj conj, FLAG_Obj G, FLAG_Obj AT, FLAG_Obj AB, FLAG_Obj BT,
                           FLAG_Obj BB, FLAG_Rotation_work work)
{
    flag_call call = flag_call_begin_batched(__func__);
    const flag_view g = FLAG_APPLY_CONJ(&call, conj, flag_matrix(&call, "G", G));
    const flag_view at = flag_matrix(&call, "AT", AT), ab = flag_matrix(&call, "AB", AB);
    const flag_view bt = flag_matrix(&call, "BT", BT), bb = flag_matrix(&call, "BB", BB);
    flag_check_shapes(&call, ab.n == at.n && bt.n == at.n && bb.n == at.n,
                      "the four blocks must be of one width");
    flag_check_apart(&call, "BT", bt, "BB", bb);
    return rotate(&call, g, (rows){at, ab}, (rows){bt, bb}, &work);
}
