/* The block-LU update: FTRAN and BTRAN. */
#include "block_lu.h"
#include "common/finite.h"
#include "core/operand.h"

/* Views of the slots in use, for a strip of right-hand sides. */
typedef struct bordered {
    flag_schur schur;
    FLAG_Obj swaps;
    FLAG_Obj W, W1, W2; /* all unknowns, those of B0, and those of the slots */
} bordered;

static bordered in_use(const FLAG_Block_LU *lu, FLAG_Dim width)
{
    const FLAG_Obj W = flag_first_columns(lu->border.W, width);
    return (bordered){.schur = flag_schur_of(lu, lu->slots),
                      .swaps = flag_rows_at(lu->border.swaps, 0, lu->slots),
                      .W = W,
                      .W1 = flag_rows_at(W, FLAG_Obj_length(W) - lu->m, lu->m),
                      .W2 = flag_rows_at(W, 0, lu->slots)};
}

/* ---- Substitution ---- */

static void begin_ftran(const FLAG_Block_LU *lu, const bordered *s, FLAG_Obj A)
{
    FLAG_Copy(A, s->W1);
    lu->form->solve_l(&lu->B0, FLAG_NO_TRANSPOSE, s->W1);
}

/* The way up, after which each unknown goes to its position. */
static void end_ftran(const FLAG_Block_LU *lu, const bordered *s)
{
    FLAG_Schur_ftran_backward(s->schur.Y, s->schur.C, s->W1, s->W2);
    lu->form->solve_u(&lu->B0, FLAG_NO_TRANSPOSE, s->W1);
    if (lu->has_moves)
        FLAG_Apply_pivots(FLAG_LEFT, FLAG_NO_TRANSPOSE, lu->moves, s->W1);
    FLAG_Apply_pivots(FLAG_LEFT, FLAG_NO_TRANSPOSE, s->swaps, s->W);
}

static void ftran(const FLAG_Block_LU *lu, const bordered *s, FLAG_Obj A)
{
    begin_ftran(lu, s, A);
    FLAG_Schur_ftran_forward(s->schur.Z, s->schur.C, s->schur.p, s->W1, s->W2);
    end_ftran(lu, s);
}

/* The transposes of those steps, from the last to the first. */
static void btran(const FLAG_Block_LU *lu, const bordered *s, FLAG_Obj A)
{
    FLAG_Copy(A, s->W1);
    FLAG_Set(FLAG_ZERO, s->W2);
    FLAG_Apply_pivots(FLAG_LEFT, FLAG_TRANSPOSE, s->swaps, s->W);
    if (lu->has_moves)
        FLAG_Apply_pivots(FLAG_LEFT, FLAG_TRANSPOSE, lu->moves, s->W1);
    lu->form->solve_u(&lu->B0, FLAG_TRANSPOSE, s->W1);
    FLAG_Schur_btran(s->schur.Y, s->schur.Z, s->schur.C, s->schur.p, s->W1, s->W2);
    lu->form->solve_l(&lu->B0, FLAG_TRANSPOSE, s->W1);
}

/* W1 := inv(op(B)) A */
static void substitute(const FLAG_Block_LU *lu, const bordered *s, FLAG_Trans trans, FLAG_Obj A)
{
    (trans == FLAG_TRANSPOSE ? btran : ftran)(lu, s, A);
}

/* ---- Refinement ---- */

/* Sparse factors trade some accuracy for fewer nonzeros, even when they are fresh. */
static bool refines(const FLAG_Block_LU *lu)
{
    return lu->refinement == FLAG_REFINE && (lu->slots > 0 || lu->form->is_sparse);
}

/* A - op(B) W1 */
static FLAG_Obj residual(const FLAG_Block_LU *lu, const bordered *s, FLAG_Trans trans, FLAG_Obj A)
{
    const FLAG_Obj R = flag_first_columns(lu->R, FLAG_Obj_width(A));
    FLAG_Copy(A, R);
    FLAG_Gemm(trans, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, lu->B, s->W1, FLAG_ONE, R);
    return R;
}

/* X := W1, corrected by its residuals R if the solves refine. */
static void deliver(const FLAG_Block_LU *lu, const bordered *s, FLAG_Trans trans, FLAG_Obj R,
                    FLAG_Obj X)
{
    FLAG_Copy(s->W1, X);
    if (refines(lu)) {
        substitute(lu, s, trans, R);
        FLAG_Axpy(FLAG_ONE, s->W1, X);
    }
}

/* ---- The calls ---- */

static bool prepare(flag_call *call, FLAG_Block_LU *lu, FLAG_Obj A, FLAG_Obj X, bool is_column)
{
    if (!flag_check_pointer(call, "lu", lu))
        return false;
    flag_matrix(call, "the basis", lu->entering);
    const flag_view a = flag_matrix(call, is_column ? "a" : "A", A);
    const flag_view x = flag_matrix(call, is_column ? "x" : "X", X);
    flag_check_shapes(call, a.m == lu->m && x.m == lu->m && a.n == x.n,
                      "the operands need one shape, with the rows of the basis");
    flag_check_shapes(call, !is_column || a.n == 1, "a must be one column");
    if (flag_ok(call) && lu->is_lost)
        flag_block_lu_refactor(call, lu, NONE, NONE);
    return flag_ok(call);
}

/* An algorithm that solves at each step checks its own result instead. */
static FLAG_Error finish(flag_call *call, const flag_scope *scope, FLAG_Obj X)
{
    if (scope->outer_name == NULL)
        flag_check_elements(call, X, REGION_ALL);
    return flag_scope_close_queued(scope);
}

static FLAG_Error solve(const char *name, FLAG_Block_LU *lu, FLAG_Trans trans, FLAG_Obj A,
                        FLAG_Obj X)
{
    const flag_scope scope = flag_scope_open_queued(name);
    flag_call call = flag_call_begin(name);
    const FLAG_Dim n = prepare(&call, lu, A, X, false) ? FLAG_Obj_width(A) : 0;
    for (FLAG_Dim j = 0; j < n; j += lu->form->strip) {
        const FLAG_Dim b = flag_min(lu->form->strip, n - j);
        const FLAG_Obj A1 = flag_columns_at(A, j, b), X1 = flag_columns_at(X, j, b);
        const bordered s = in_use(lu, b);
        substitute(lu, &s, trans, A1);
        deliver(lu, &s, trans, refines(lu) ? residual(lu, &s, trans, A1) : lu->R, X1);
    }
    return finish(&call, &scope, X);
}

FLAG_Error FLAG_Block_LU_ftran(FLAG_Block_LU *lu, FLAG_Obj A, FLAG_Obj X)
{
    return solve(__func__, lu, FLAG_NO_TRANSPOSE, A, X);
}

FLAG_Error FLAG_Block_LU_btran(FLAG_Block_LU *lu, FLAG_Obj A, FLAG_Obj X)
{
    return solve(__func__, lu, FLAG_TRANSPOSE, A, X);
}

/* Fills in the column of the next slot, and measures how well the factors have solved. */
static void enter(const FLAG_Block_LU *lu, FLAG_Obj a, FLAG_Obj x)
{
    const bordered s = in_use(lu, 1);
    const flag_schur next = flag_schur_of(lu, lu->slots + 1);
    FLAG_Copy(a, lu->entering);
    begin_ftran(lu, &s, lu->entering);
    FLAG_Schur_border_column(next.Y, next.Z, next.C, next.p, s.W1, s.W2);
    end_ftran(lu, &s);
    FLAG_Copy(s.W1, lu->solution);

    const FLAG_Obj r = residual(lu, &s, FLAG_NO_TRANSPOSE, lu->entering);
    FLAG_Max_abs_value(s.W1, flag_figure(lu, FIGURE_SOLUTION));
    FLAG_Max_abs_value(r, flag_figure(lu, FIGURE_RESIDUAL));
    FLAG_Max_abs_value(lu->probe, flag_figure(lu, FIGURE_PROBE));
    deliver(lu, &s, FLAG_NO_TRANSPOSE, r, x);
}

FLAG_Error FLAG_Block_LU_enter(FLAG_Block_LU *lu, FLAG_Obj a, FLAG_Obj x)
{
    const flag_scope scope = flag_scope_open_queued(__func__);
    flag_call call = flag_call_begin(__func__);
    if (prepare(&call, lu, a, x, true)) {
        enter(lu, a, x);
        lu->has_entering = FLAG_Status() == FLAG_SUCCESS;
    }
    return finish(&call, &scope, x);
}
