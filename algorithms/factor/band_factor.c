/* The factorizations of bands that users call, and their solves. */
#include "band_factor.h"

#include "common/finite.h"
#include "common/readback.h"
#include "common/slice.h"
#include "core/constant.h"
#include "core/operand.h"
#include "core/settings.h"
#include "object/workspace.h"
#include "ops/leaf.h"
#include "system.h"

/* ---- Factoring ---- */

/* The largest block whose corners lie in the storage, when the factors are kl and ku wide. */
static FLAG_Dim block_size(const flag_call *call, flag_band a, FLAG_Dim kl, FLAG_Dim ku)
{
    FLAG_Dim b = flag_advise(call).band_block;
    if (a.below < a.whole.m - 1)
        b = flag_min(b, a.below - kl + 1);
    if (a.above < a.whole.n - 1)
        b = flag_min(b, a.above - ku + 1);
    return b;
}

/* Factors the whole band in one leaf, if the strategy and the backend allow it. That starts from
   zeros on one side of the band. */
static bool fuse(flag_call *call, FLAG_Uplo zeros, FLAG_Obj A, flag_op leaf)
{
    leaf.banded = true;
    if (flag_is_empty(leaf.c))
        return true;
    if (FLAG_Get_strategy() != FLAG_STRATEGY_DEVICE || !flag_band_is_fused(call, &leaf))
        return false;
    if (FLAG_Band_clear_beyond(zeros, A) == FLAG_SUCCESS)
        flag_submit_leaf(call, A, leaf);
    return true;
}

/* The leaf of LU or QR, which gives its pivots or tau to `steps`. */
static flag_op filling_leaf(flag_op_kind kind, flag_band a, flag_view steps)
{
    return (flag_op){.kind = kind,
                     .a = steps,
                     .c = flag_band_reach(a.whole, a.kl, a.kl + a.ku),
                     .pivoting = kind == OP_LU,
                     .kl = a.kl,
                     .ku = a.ku};
}

FLAG_Error FLAG_Band_LU(FLAG_Obj A, FLAG_Obj p)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin(__func__);
    const flag_band a = flag_band_matrix(&call, "A", A);
    const flag_view pivots = flag_pivots_of(&call, p, a.whole);
    flag_check_fill(&call, a);
    if (flag_check_beside(&call, "p", pivots, a) &&
        !fuse(&call, FLAG_UPPER_TRIANGULAR, flag_reset_origin(A), filling_leaf(OP_LU, a, pivots)))
        FLAG_Band_LU_blk_var5(flag_reset_origin(A), p, block_size(&call, a, a.kl, a.kl + a.ku));
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Band_QR(FLAG_Obj A, FLAG_Obj t)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin(__func__);
    const flag_band a = flag_band_matrix(&call, "A", A);
    const flag_view taus = flag_taus(&call, t, flag_band_reach(a.whole, a.kl, a.kl + a.ku));
    flag_check_fill(&call, a);
    if (flag_check_beside(&call, "t", taus, a) &&
        !fuse(&call, FLAG_UPPER_TRIANGULAR, flag_reset_origin(A), filling_leaf(OP_QR, a, taus)))
        FLAG_Band_QR_blk_var2(flag_reset_origin(A), t, block_size(&call, a, a.kl, a.kl + a.ku));
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Band_Chol(FLAG_Uplo uplo, FLAG_Obj A)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin(__func__);
    const bool lower = flag_triangle(&call, uplo) == REGION_LOWER;
    const flag_band l = flag_band_op_of(lower ? FLAG_NO_TRANSPOSE : FLAG_TRANSPOSE,
                                        flag_band_matrix(&call, "A", A));
    if (flag_check_square(&call, l.whole)) {
        const FLAG_Obj L = lower ? flag_reset_origin(A) : FLAG_Obj_transposed(flag_reset_origin(A));
        const flag_op leaf = {.kind = OP_CHOL, .c = l.whole, .kl = l.kl, .block = l.below - l.kl};
        if (!fuse(&call, FLAG_LOWER_TRIANGULAR, L, leaf))
            FLAG_Band_Chol_blk_var3(L, block_size(&call, l, l.kl, 0));
    }
    return flag_scope_close(&scope);
}

/* ---- Solving ---- */

flag_band flag_check_band_system(flag_call *call, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X)
{
    const flag_band a = flag_band_matrix(call, "A", A);
    const flag_view b = flag_matrix(call, "B", B);
    const flag_view x = flag_matrix(call, "X", X);
    flag_check_shapes(call, b.m == a.whole.m, "B must have the rows of A");
    flag_check_shapes(call, x.m == a.whole.n && x.n == b.n,
                      "X needs a row for each column of A, and the columns of B");
    flag_check_beside(call, "X", x, a);
    return a;
}

FLAG_Error FLAG_Band_LU_solve(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj p, FLAG_Obj B, FLAG_Obj X)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin(__func__);
    FLAG_CHECK_CONSTANT(&call, trans, FLAG_NO_TRANSPOSE, FLAG_CONJ_NO_TRANSPOSE);
    const flag_band a = flag_check_band_system(&call, A, B, X);
    flag_check_square(&call, a.whole);
    flag_check_fill(&call, a);
    flag_pivots_of(&call, p, a.whole);
    const flag_system M = {.means = BY_BAND_LU, .trans = trans, .F = A, .p = p};
    flag_system_solve_checked(&call, &M, B, X);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Band_Chol_solve(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin(__func__);
    flag_triangle(&call, uplo);
    flag_check_square(&call, flag_check_band_system(&call, A, B, X).whole);
    const flag_system M = {.means = BY_BAND_CHOL, .uplo = uplo, .F = A};
    flag_system_solve_checked(&call, &M, B, X);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Band_QR_solve(FLAG_Obj A, FLAG_Obj t, FLAG_Obj B, FLAG_Obj X)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin(__func__);
    const flag_band a = flag_check_band_system(&call, A, B, X);
    flag_check_shapes(&call, a.whole.m >= a.whole.n, "A needs at least as many rows as columns");
    flag_check_fill(&call, a);
    flag_taus(&call, t, flag_band_reach(a.whole, a.kl, a.kl + a.ku));

    FLAG_Obj W = flag_workspace(&call, call.type, a.whole.m, FLAG_Obj_width(B));
    if (flag_ok(&call)) {
        const FLAG_Obj R = flag_upper_factor(A, a), top = flag_rows_at(W, 0, a.whole.n);
        flag_check_factor(&call, R);
        FLAG_Copy(B, W);
        FLAG_Band_QR_apply_Q(FLAG_LEFT, FLAG_CONJ_TRANSPOSE, A, t, W);
        FLAG_Tbsm(FLAG_UPPER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG, R, top);
        flag_check_solution(&call, A, W); /* with the rows of B that no reflector reaches */
        FLAG_Copy(top, X);
    }
    flag_workspace_free(&W);
    return flag_scope_close(&scope);
}
