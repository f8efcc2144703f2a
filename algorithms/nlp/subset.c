#include "subset.h"

#include <math.h>

#include "common/columns.h"
#include "common/readback.h"
#include "common/slice.h"
#include "core/heap.h"
#include "core/operand.h"
#include "object/workspace.h"
#include "schedule/submit.h"

flag_subset flag_subset_open(flag_call *call, flag_qr_method *qr, FLAG_Obj A, FLAG_Obj b)
{
    const FLAG_Dim m = FLAG_Obj_length(A), n = FLAG_Obj_width(A), most = flag_min(m, n) + 1;
    flag_subset s = {.call = call, .qr = qr, .A = A, .b = b};
    s.order = flag_host_array(call, n, sizeof *s.order);
    s.places = flag_host_array(call, n, sizeof *s.places);
    s.exchanges = flag_host_array(call, most, sizeof *s.exchanges);
    s.distances = flag_host_array(call, 2 * most, sizeof *s.distances);
    s.F = flag_workspace(call, FLAG_DOUBLE, m, most);
    s.t = flag_workspace(call, FLAG_DOUBLE, most, 1);
    s.V = flag_workspace(call, FLAG_DOUBLE, m + 1, MOST_TRIALS);
    s.w = flag_workspace(call, FLAG_DOUBLE, flag_max(n, MOST_TRIALS), 1);
    s.pivots = flag_workspace(call, FLAG_INT, most, 1);
    for (FLAG_Dim j = 0; j < n && flag_ok(call); j++)
        s.order[j] = s.places[j] = j;
    return s;
}

void flag_subset_close(flag_subset *s)
{
    flag_workspace_free(&s->pivots);
    flag_workspace_free(&s->w);
    flag_workspace_free(&s->V);
    flag_workspace_free(&s->t);
    flag_workspace_free(&s->F);
    flag_heap_release(s->distances);
    flag_heap_release(s->exchanges);
    flag_heap_release(s->places);
    flag_heap_release(s->order);
}

static FLAG_Obj triangle(const flag_subset *s)
{
    return FLAG_Obj_view(s->F, 0, 0, s->count, s->count);
}

/* B := op(Q) B, for the first `count` reflectors. */
static void reflect(const flag_subset *s, FLAG_Trans trans, FLAG_Dim count, FLAG_Obj B)
{
    FLAG_QR_apply_Q(FLAG_LEFT, trans, flag_first_columns(s->F, count), flag_rows_at(s->t, 0, count),
                    B);
}

/* Brings the list to the front of A, where its first `kept` columns are already. */
static void arrange(const flag_subset *s, const FLAG_Dim *list, FLAG_Dim kept)
{
    for (FLAG_Dim k = kept; k < s->count; k++) {
        const FLAG_Dim from = s->places[list[k]], displaced = s->order[k];
        s->exchanges[k - kept] = (int32_t)(from - k);
        s->order[from] = displaced;
        s->places[displaced] = from;
        s->order[k] = list[k];
        s->places[list[k]] = k;
    }
    const FLAG_Obj p = flag_rows_at(s->pivots, 0, s->count - kept);
    FLAG_Obj_set_from_buffer(s->exchanges, &p);
    FLAG_Apply_pivots(FLAG_RIGHT, FLAG_TRANSPOSE, p,
                      flag_columns_at(s->A, kept, FLAG_Obj_width(s->A) - kept));
}

static void factor(const flag_subset *s, FLAG_Dim kept)
{
    const FLAG_Dim m = FLAG_Obj_length(s->A), added = s->count - kept;
    const FLAG_Obj rest = FLAG_Obj_view(s->F, kept, kept, m - kept, added + 1);
    FLAG_Copy(flag_columns_at(s->A, kept, added), flag_columns_at(s->F, kept, added));
    FLAG_Copy(s->b, flag_column_of(s->F, s->count));
    reflect(s, FLAG_TRANSPOSE, kept, flag_columns_at(s->F, kept, added + 1));
    flag_factor_by(s->call, s->qr, rest, flag_rows_at(s->t, kept, FLAG_Obj_min_dim(rest)));
}

void flag_subset_solve(flag_subset *s, const FLAG_Dim *list, FLAG_Dim count)
{
    if (!flag_ok(s->call))
        return;
    FLAG_Dim kept = 0;
    while (kept < flag_min(count, s->count) && s->order[kept] == list[kept])
        kept++;
    s->count = count;
    arrange(s, list, kept);
    factor(s, kept);

    /* The diagonal of R ends with the residual's norm, unless the list spans everything. */
    const FLAG_Obj results = FLAG_Obj_view(s->V, 0, 0, count + 1, 2);
    const FLAG_Obj z = FLAG_Obj_view(results, 0, 1, count, 1);
    const flag_view diagonal =
        flag_diagonal(flag_resolve(s->call, "workspace", flag_first_columns(s->F, count + 1)));
    const flag_view to = flag_block(flag_resolve(s->call, "workspace", s->V), 0, 0, diagonal.m, 1);
    FLAG_Set(FLAG_ZERO, results);
    flag_submit(s->call, (flag_op){.kind = OP_COPY, .a = diagonal, .c = to});
    FLAG_Copy(FLAG_Obj_view(s->F, 0, count, count, 1), z);
    FLAG_Trsv(FLAG_UPPER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG, triangle(s), z);
    flag_get_doubles(s->call, results, s->distances);
    flag_catch_up(s->call);

    s->z = s->distances + count + 1;
    for (FLAG_Dim k = 0; k <= count; k++)
        s->distances[k] = fabs(s->distances[k]);
    s->residual = s->distances[count];
}

void flag_subset_residual(const flag_subset *s, FLAG_Obj r)
{
    FLAG_Set(FLAG_ZERO, r);
    if (s->count < FLAG_Obj_length(r)) {
        FLAG_Copy(FLAG_Obj_view(s->F, s->count, s->count, 1, 1), flag_rows_at(r, s->count, 1));
        reflect(s, FLAG_NO_TRANSPOSE, s->count + 1, r);
    }
}

void flag_subset_slopes(const flag_subset *s, double *slopes)
{
    const FLAG_Dim others = FLAG_Obj_width(s->A) - s->count;
    const FLAG_Obj r = FLAG_Obj_view(s->V, 0, 0, FLAG_Obj_length(s->A), 1);
    const FLAG_Obj w = flag_rows_at(s->w, 0, others);
    flag_subset_residual(s, r);
    FLAG_Gemv(FLAG_TRANSPOSE, FLAG_ONE, flag_columns_at(s->A, s->count, others), r, FLAG_ZERO, w);
    flag_get_doubles(s->call, w, slopes + s->count);
}

void flag_subset_measure(const flag_subset *s, const double *trials, double *norms)
{
    const FLAG_Obj V = flag_rows_at(s->V, 0, s->count), w = flag_rows_at(s->w, 0, MOST_TRIALS);
    flag_put_doubles(s->call, trials, V);
    FLAG_Trmm(FLAG_LEFT, FLAG_UPPER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG, FLAG_ONE,
              triangle(s), V);
    flag_column_norms(s->call, V, w);
    flag_get_doubles(s->call, w, norms);
}

void flag_subset_reach(const flag_subset *s, const double *products, FLAG_Obj v)
{
    const FLAG_Obj top = flag_rows_at(v, 0, s->count);
    FLAG_Set(FLAG_ZERO, v);
    flag_put_doubles(s->call, products, top);
    FLAG_Trsv(FLAG_UPPER_TRIANGULAR, FLAG_TRANSPOSE, FLAG_NONUNIT_DIAG, triangle(s), top);
    reflect(s, FLAG_NO_TRANSPOSE, s->count, v);
}
