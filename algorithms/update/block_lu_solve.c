/* The block-LU update: FTRAN and BTRAN. */
#include "block_lu.h"
#include "common/finite.h"
#include "core/operand.h"

/* Views of the slots in use, for a strip of right-hand sides. */
typedef struct bordered {
    FLAG_Obj Y, Z, C, p, swaps;
    FLAG_Obj W, W1, W2; /* all unknowns, those of B0, and those of the slots */
} bordered;

static bordered in_use(const FLAG_Block_LU *lu, FLAG_Dim width)
{
    const flag_border *border = &lu->border;
    bordered s = {.Y = flag_first_columns(border->Y, lu->slots),
                  .Z = flag_first_columns(border->Z, lu->slots),
                  .C = FLAG_Obj_view(border->C, 0, 0, lu->slots, lu->slots),
                  .p = FLAG_Obj_view(border->p, 0, 0, lu->packed, 1),
                  .swaps = FLAG_Obj_view(border->swaps, 0, 0, lu->slots, 1),
                  .W = flag_first_columns(border->W, width)};
    FLAG_Obj WT, unused;
    FLAG_Part_2x1(s.W, &WT, &s.W1, lu->m, FLAG_BOTTOM);
    FLAG_Part_2x1(WT, &s.W2, &unused, lu->slots, FLAG_TOP);
    return s;
}

/* ---- Substitution ---- */

static void solve_with_l(FLAG_Trans trans, FLAG_Obj LU, FLAG_Obj p, FLAG_Obj W)
{
    if (trans == FLAG_NO_TRANSPOSE)
        FLAG_Apply_pivots(FLAG_LEFT, trans, p, W);
    FLAG_Trsm(FLAG_LEFT, FLAG_LOWER_TRIANGULAR, trans, FLAG_UNIT_DIAG, FLAG_ONE, LU, W);
    if (trans == FLAG_TRANSPOSE)
        FLAG_Apply_pivots(FLAG_LEFT, trans, p, W);
}

static void solve_with_u(FLAG_Trans trans, FLAG_Obj LU, FLAG_Obj W)
{
    FLAG_Trsm(FLAG_LEFT, FLAG_UPPER_TRIANGULAR, trans, FLAG_NONUNIT_DIAG, FLAG_ONE, LU, W);
}

/* The first half of FTRAN. Of one column it leaves what that would add to Y, and to the U of C. */
static void forward(const FLAG_Block_LU *lu, const bordered *s, FLAG_Obj A)
{
    FLAG_Copy(A, s->W1);
    solve_with_l(FLAG_NO_TRANSPOSE, lu->B0.LU, lu->B0.p, s->W1);
    FLAG_Gemm(FLAG_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, s->Z, s->W1, FLAG_ZERO, s->W2);
    solve_with_l(FLAG_NO_TRANSPOSE, s->C, s->p, s->W2);
}

static void backward(const FLAG_Block_LU *lu, const bordered *s)
{
    solve_with_u(FLAG_NO_TRANSPOSE, s->C, s->W2);
    FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, s->Y, s->W2, FLAG_ONE, s->W1);
    solve_with_u(FLAG_NO_TRANSPOSE, lu->B0.LU, s->W1);
    if (lu->has_moves)
        FLAG_Apply_pivots(FLAG_LEFT, FLAG_NO_TRANSPOSE, lu->moves, s->W1);
    FLAG_Apply_pivots(FLAG_LEFT, FLAG_NO_TRANSPOSE, s->swaps, s->W);
}

/* The transposes of those steps, from the last to the first. */
static void btran(const FLAG_Block_LU *lu, const bordered *s, FLAG_Obj A)
{
    FLAG_Copy(A, s->W1);
    FLAG_Set(FLAG_ZERO, s->W2);
    FLAG_Apply_pivots(FLAG_LEFT, FLAG_TRANSPOSE, s->swaps, s->W);
    if (lu->has_moves)
        FLAG_Apply_pivots(FLAG_LEFT, FLAG_TRANSPOSE, lu->moves, s->W1);
    solve_with_u(FLAG_TRANSPOSE, lu->B0.LU, s->W1);
    FLAG_Gemm(FLAG_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, s->Y, s->W1, FLAG_ONE, s->W2);
    solve_with_u(FLAG_TRANSPOSE, s->C, s->W2);
    solve_with_l(FLAG_TRANSPOSE, s->C, s->p, s->W2);
    FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, s->Z, s->W2, FLAG_ONE, s->W1);
    solve_with_l(FLAG_TRANSPOSE, lu->B0.LU, lu->B0.p, s->W1);
}

/* W1 := inv(op(B)) A */
static void substitute(const FLAG_Block_LU *lu, const bordered *s, FLAG_Trans trans, FLAG_Obj A)
{
    if (trans == FLAG_TRANSPOSE) {
        btran(lu, s, A);
    } else {
        forward(lu, s, A);
        backward(lu, s);
    }
}

/* ---- Refinement ---- */

static bool refines(const FLAG_Block_LU *lu)
{
    return lu->refinement == FLAG_REFINE && lu->slots > 0;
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
    flag_matrix(call, "the basis", lu->B);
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
    for (FLAG_Dim j = 0; j < n; j += STRIP) {
        const FLAG_Dim b = flag_min(STRIP, n - j);
        const FLAG_Obj A1 = FLAG_Obj_view(A, 0, j, lu->m, b), X1 = FLAG_Obj_view(X, 0, j, lu->m, b);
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
    FLAG_Copy(a, lu->entering);
    forward(lu, &s, lu->entering);
    FLAG_Copy(s.W1, flag_column_of(lu->border.Y, lu->slots));
    FLAG_Copy(s.W2, FLAG_Obj_view(lu->border.C, 0, lu->slots, lu->slots, 1));
    backward(lu, &s);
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
