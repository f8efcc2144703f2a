#include "window.h"

#include "common/readback.h"
#include "common/slice.h"
#include "core/operand.h"
#include "core/settings.h"
#include "object/workspace.h"
#include "schedule/submit.h"

enum { LEAST_STRIP_LENGTH = 128, STRIP_BYTES = 32 << 20 };

/* G costs a product of this depth however small k is, and a GPU needs it to save launches. */
static FLAG_Dim least_size(const flag_call *call)
{
    return flag_advise(call).update_size;
}

FLAG_Dim flag_window_best_rank(const flag_call *call)
{
    return 2 * least_size(call);
}

/* A step of at least k keeps the cost of the products linear in k. */
flag_window flag_window_open(flag_call *call, FLAG_Obj R, FLAG_Dim k, FLAG_Dim m)
{
    const FLAG_Datatype type = FLAG_Obj_datatype(R);
    flag_window w = {.call = call, .step = flag_max(least_size(call) - k, k)};
    const FLAG_Dim size = flag_max(flag_min(w.step, FLAG_Obj_min_dim(R)) + k, 1);
    const FLAG_Dim fitting = flag_max(STRIP_BYTES / (size * flag_type_size(type)), LEAST_STRIP_LENGTH);
    const FLAG_Dim length = flag_min(flag_max(FLAG_Obj_width(R), m), fitting);

    w.panels = flag_workspace(call, type, size, 2 * size);
    w.t = flag_workspace(call, type, size, 1);
    w.by_columns = flag_workspace(call, type, size, length);
    w.by_rows = flag_workspace(call, type, length, size);
    return w;
}

void flag_window_close(flag_window *w)
{
    flag_workspace_free(&w->by_rows);
    flag_workspace_free(&w->by_columns);
    flag_workspace_free(&w->t);
    flag_workspace_free(&w->panels);
}

void flag_window_start(flag_window *w, FLAG_Dim m, FLAG_Dim n)
{
    const FLAG_Obj both = FLAG_Obj_view(w->panels, 0, 0, m, n + m);
    FLAG_Part_1x2(both, &w->P, &w->G, n, FLAG_LEFT);
    FLAG_Set(FLAG_ZERO, both);
    FLAG_Shift_diag(FLAG_NO_CONJUGATE, FLAG_ONE, w->G);
}

void flag_window_reduce(const flag_window *w, FLAG_Dim steps)
{
    FLAG_Obj both, left, right;
    FLAG_Merge_1x2(w->P, w->G, &both);
    FLAG_Part_1x2(both, &left, &right, steps, FLAG_LEFT);
    const FLAG_Obj t = FLAG_Obj_view(w->t, 0, 0, FLAG_Obj_min_dim(left), 1);

    FLAG_QR_panel(left, t);
    FLAG_QR_apply_Q(FLAG_LEFT, FLAG_CONJ_TRANSPOSE, left, t, right);
    FLAG_Triangularize(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, left);

    const flag_view signs = flag_resolve(w->call, "t", t);
    const flag_view rows =
        flag_block(flag_resolve(w->call, "panel", both), 0, 0, signs.m, FLAG_Obj_width(both));
    flag_submit(w->call, (flag_op){.kind = OP_COPY, .a = flag_diagonal(rows), .c = signs});
    flag_submit(w->call, (flag_op){.kind = OP_SIGN_ROWS,
                                   .alpha = flag_value(1.0),
                                   .a = signs,
                                   .c = rows,
                                   .region = REGION_UPPER});
}

/* The host backend copies far faster down the columns of a view. */
static void copy_as_stored(bool by_rows, FLAG_Obj A, FLAG_Obj B)
{
    FLAG_Copy(by_rows ? FLAG_Obj_transposed(A) : A, by_rows ? FLAG_Obj_transposed(B) : B);
}

/* The rows pass through a strip that is stored as they are. */
void flag_window_turn(const flag_window *w, FLAG_Trans trans, flag_rows from, flag_rows to)
{
    const FLAG_Dim n = FLAG_Obj_width(from.top), most = FLAG_Obj_width(w->by_columns);
    const bool by_rows = FLAG_Obj_row_stride(from.top) > FLAG_Obj_col_stride(from.top);
    const FLAG_Obj strip = by_rows ? FLAG_Obj_transposed(w->by_rows) : w->by_columns;
    FLAG_Obj GT, GB, ST, SB;

    FLAG_Part_2x1(w->G, &GT, &GB, FLAG_Obj_length(to.top), FLAG_TOP);
    for (FLAG_Dim j = 0; j < n; j += most) {
        const FLAG_Dim b = flag_min(most, n - j);
        const FLAG_Obj S = FLAG_Obj_view(strip, 0, 0, FLAG_Obj_length(w->G), b);
        FLAG_Part_2x1(S, &ST, &SB, FLAG_Obj_length(from.top), FLAG_TOP);

        copy_as_stored(by_rows, flag_columns_at(from.top, j, b), ST);
        copy_as_stored(by_rows, flag_columns_at(from.bottom, j, b), SB);
        FLAG_Gemm(trans, FLAG_NO_TRANSPOSE, FLAG_ONE, GT, S, FLAG_ZERO,
                  flag_columns_at(to.top, j, b));
        FLAG_Gemm(trans, FLAG_NO_TRANSPOSE, FLAG_ONE, GB, S, FLAG_ZERO,
                  flag_columns_at(to.bottom, j, b));
    }
}

void flag_window_turn_factors(const flag_window *w, FLAG_Obj Qt1, FLAG_Obj R1)
{
    flag_window_turn(w, FLAG_NO_TRANSPOSE, flag_rows_of(R1), flag_rows_of(R1));
    flag_window_turn(w, FLAG_CONJ_NO_TRANSPOSE, flag_rows_of(Qt1), flag_rows_of(Qt1));
}
