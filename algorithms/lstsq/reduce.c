/* A and B pass through the workspace in strips of rows, so a tall system needs no copy of A. */
#include "reduce.h"

#include "common/choice.h"
#include "common/readback.h"
#include "common/slice.h"
#include "core/operand.h"
#include "core/settings.h"
#include "object/workspace.h"
#include "qr/gram.h"
#include "qr/tall.h"

/* The rows of a strip of `width` columns. The strips are of one size, as far as that is possible:
   enough to fill a GPU, and on the host what its cache holds. A positive `limit` bounds them. */
static FLAG_Dim strip_length(const flag_call *call, FLAG_Obj A, FLAG_Dim width, FLAG_Dim limit)
{
    enum { LEAST_ROWS_PER_COLUMN = 8 };
    const FLAG_Dim m = FLAG_Obj_length(A), row = width * flag_type_size(FLAG_Obj_datatype(A));
    const FLAG_Dim bytes = flag_advise(call).strip_bytes;
    const FLAG_Dim fitting = limit > 0 ? flag_min(bytes / row, limit) : bytes / row;
    const FLAG_Dim most = flag_max(fitting, LEAST_ROWS_PER_COLUMN * FLAG_Obj_width(A));
    const FLAG_Dim strips = (m + most - 1) / most;
    return (m + strips - 1) / strips;
}

/* W := the rows of V from i on, as many as it has. */
static void form_rows(flag_transformed V, FLAG_Dim i, FLAG_Obj W)
{
    FLAG_Copy(flag_rows_at(V.A, i, FLAG_Obj_length(W)), W);
    if (V.d != NULL)
        FLAG_Apply_diag_matrix(FLAG_RIGHT, FLAG_NO_CONJUGATE, *V.d, W);
    if (V.p != NULL)
        FLAG_Apply_pivots(FLAG_RIGHT, FLAG_TRANSPOSE, *V.p, W);
    if (V.U != NULL)
        FLAG_Trsm(FLAG_RIGHT, FLAG_UPPER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG, FLAG_ONE,
                  *V.U, W);
}

/* Sums V^H V in R1, in strips like W if V has to be formed. The first is then left in W. */
static void measure(const flag_gram *gram, flag_transformed V, FLAG_Obj W)
{
    const FLAG_Dim m = FLAG_Obj_length(V.A), step = FLAG_Obj_length(W);
    if (V.d == NULL) {
        flag_gram_measure_rows(gram, V.A);
        return;
    }
    for (FLAG_Dim i = (m - 1) / step * step; i >= 0; i -= step) {
        const FLAG_Obj rows = flag_rows_at(W, 0, flag_min(step, m - i));
        form_rows(V, i, rows);
        flag_gram_measure_rows(gram, rows);
    }
}

/* Sums Q1^H Q1 in R2 and Q1^H B in C, in strips like W. */
static void project(const flag_gram *gram, flag_transformed V, FLAG_Obj B, FLAG_Obj C, FLAG_Obj W)
{
    const FLAG_Dim m = FLAG_Obj_length(V.A), step = FLAG_Obj_length(W);
    for (FLAG_Dim i = 0; i < m; i += step) {
        const FLAG_Dim rows = flag_min(step, m - i);
        const FLAG_Obj Q1 = flag_rows_at(W, 0, rows);
        if (i > 0 || V.d == NULL)
            form_rows(V, i, Q1);
        flag_gram_add_rows(gram, Q1);
        FLAG_Gemm(FLAG_CONJ_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, Q1, flag_rows_at(B, i, rows),
                  i > 0 ? FLAG_ONE : FLAG_ZERO, C);
    }
}

/* Returns whether there is an R: if the guard lets it finish, or if a rough one will do. */
static bool by_cholqr(flag_call *call, flag_transformed V, FLAG_Obj B, FLAG_Obj R, FLAG_Obj C,
                      bool *is_rough)
{
    const FLAG_Datatype type = FLAG_Obj_datatype(V.A);
    const FLAG_Dim n = FLAG_Obj_width(V.A);
    flag_gram gram = flag_gram_open(call, type, n);
    FLAG_Obj W = flag_workspace(call, type, strip_length(call, V.A, n, 0), n);
    if (flag_ok(call)) {
        measure(&gram, V, W);
        flag_gram_precondition(call, &gram);
        project(&gram, V, B, C, W);
        flag_gram_guard(call, &gram);
    }
    flag_workspace_free(&W);
    const bool passed = flag_gram_has_passed(call, &gram);
    if (passed) {
        flag_gram_finish(call, &gram);
        FLAG_Trsm(FLAG_LEFT, FLAG_UPPER_TRIANGULAR, FLAG_CONJ_TRANSPOSE, FLAG_NONUNIT_DIAG,
                  FLAG_ONE, gram.R2, C);
    } else if (is_rough != NULL && flag_ok(call)) {
        *is_rough = flag_gram_finish_roughly(call, &gram);
    }
    const bool has_R = passed || (is_rough != NULL && *is_rough);
    if (has_R)
        FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, gram.R2, gram.R1, FLAG_ZERO, R);
    flag_gram_close(&gram);
    return has_R;
}

/* A few right-hand sides join A as its last columns, which spares applying Q. But one that A fits
   well makes a panel fail the guard of its Gram matrix. That is no loss to a narrow A, which does
   without, and little to a wide one. */
static bool joins(FLAG_Dim n, FLAG_Dim k)
{
    enum { NARROW = 15, WIDE = 1024, COLUMNS_PER_JOINED_SIDE = 64 };
    return n + k <= NARROW || (n >= WIDE && k <= n / COLUMNS_PER_JOINED_SIDE);
}

/* TSQR in a row: each strip is factored below the triangle of those before it, in a fused panel
   if there is one. Invariant: the first `kept` rows of W are the [R C] of the rows so far. */
static FLAG_Obj by_householder(flag_call *call, flag_choice choice, flag_transformed V, FLAG_Obj B)
{
    const FLAG_Obj A = V.A;
    const FLAG_Datatype type = FLAG_Obj_datatype(A);
    const FLAG_Dim m = FLAG_Obj_length(A), n = FLAG_Obj_width(A), k = FLAG_Obj_width(B);
    const FLAG_Dim step = strip_length(call, A, n + k, flag_advise(call).panel_rows - n);
    const FLAG_Dim room = flag_min(m, n + step), width = joins(n, k) ? n + k : n;
    FLAG_Obj W = flag_workspace(call, type, room, n + k), t = flag_workspace(call, type, width, 1);
    for (FLAG_Dim i = 0, kept = 0; i < m && flag_ok(call); i += step, kept = n) {
        const FLAG_Dim rows = flag_min(step, m - i);
        const FLAG_Obj Wi = flag_rows_at(W, 0, kept + rows), F = flag_first_columns(Wi, width);
        const FLAG_Obj Y = flag_columns_at(Wi, n, k), ti = flag_rows_at(t, 0, FLAG_Obj_min_dim(F));
        form_rows(V, i, FLAG_Obj_view(W, kept, 0, rows, n));
        FLAG_Copy(flag_rows_at(B, i, rows), flag_rows_at(Y, kept, rows));
        flag_qr_by(call, choice, F, ti);
        if (width == n)
            FLAG_QR_apply_Q(FLAG_LEFT, FLAG_CONJ_TRANSPOSE, F, ti, Y);
        FLAG_Triangularize(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, FLAG_Obj_view(W, 0, 0, n, n));
    }
    flag_workspace_free(&t);
    return W;
}

static FLAG_Obj by_cholqr_or_householder(flag_call *call, flag_transformed V, FLAG_Obj B,
                                         bool *is_rough)
{
    const FLAG_Dim n = FLAG_Obj_width(V.A), k = FLAG_Obj_width(B);
    FLAG_Obj W = flag_workspace(call, FLAG_Obj_datatype(V.A), n, n + k);
    if (flag_ok(call) &&
        by_cholqr(call, V, B, flag_first_columns(W, n), flag_columns_at(W, n, k), is_rough))
        return W;
    flag_workspace_free(&W);
    const flag_choice blocked = {VARIANT_qr_blk_var2, .nb = flag_panel_width(call, V.A)};
    return by_householder(call, blocked, V, B);
}

FLAG_Obj flag_reduced_system(flag_call *call, flag_transformed V, FLAG_Obj B, bool *is_rough)
{
    const flag_chosen chosen = flag_choose(call, TUNABLE_LSTSQ, V.A);
    const FLAG_Obj W = chosen.choice.variant == VARIANT_qr_cholqr
                           ? by_cholqr_or_householder(call, V, B, is_rough)
                           : by_householder(call, chosen.choice, V, B);
    flag_choice_end(call, &chosen);
    if (flag_ok(call))
        call->error = FLAG_Status();
    return W;
}

void flag_reduce_system(flag_call *call, flag_transformed V, FLAG_Obj B, FLAG_Obj R, FLAG_Obj C)
{
    const flag_view a = flag_resolve(call, "A", V.A);
    if (flag_is_empty(a))
        return;
    FLAG_Obj W = flag_reduced_system(call, V, B, NULL);
    if (flag_ok(call)) {
        FLAG_Copy(FLAG_Obj_view(W, 0, 0, a.n, a.n), R);
        FLAG_Copy(FLAG_Obj_view(W, 0, a.n, a.n, FLAG_Obj_width(B)), C);
    }
    flag_workspace_free(&W);
}
