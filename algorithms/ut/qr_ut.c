/* QR and LQ by the UT transform, through the calls of qr.h. */

#include "blocks.h"
#include "common/finite.h"
#include "common/slice.h"
#include "common/staged.h"
#include "core/constant.h"
#include "core/operand.h"
#include "hermitian.h"
#include "lstsq/lstsq.h"
#include "object/workspace.h"

/* The work of making complex reflectors Hermitian grows with the width of their panel. */
enum { COMPLEX_PANEL = 256 };

/* The reflectors of an LQ are the conjugates of those of the QR of the transpose. */
static FLAG_Error factor(const char *name, bool by_rows, FLAG_Obj A, FLAG_Obj T)
{
    const flag_scope scope = flag_scope_open_queued(name);
    flag_call call = flag_call_begin_batched(name);
    const flag_view a = flag_matrix(&call, "A", A);
    const FLAG_Dim k = flag_min(a.m, a.n);
    flag_ut_new_blocks(&call, "T", T, k, a);
    flag_check_members(&call, a);
    flag_staged factors = flag_staged_open(&call, A, REGION_ALL);
    FLAG_Obj t = flag_member_workspace(&call, call.type, k, 1);
    if (flag_ok(&call)) {
        const FLAG_Obj F = by_rows ? FLAG_Obj_transposed(factors.object) : factors.object;
        call.error = flag_type_is_complex(a.type) ? FLAG_QR_UT_blocked(F, t, COMPLEX_PANEL)
                                                  : FLAG_QR_UT_panel(F, t);
        if (by_rows)
            flag_conjugate_reflectors(&call, F);
        flag_ut_store(&call, F, t, T);
    }
    flag_workspace_free(&t);
    flag_staged_close(&call, &factors);
    return flag_scope_close_queued(&scope);
}

FLAG_Error FLAG_QR_UT(FLAG_Obj A, FLAG_Obj T)
{
    return factor(__func__, false, A, T);
}

FLAG_Error FLAG_LQ_UT(FLAG_Obj A, FLAG_Obj T)
{
    return factor(__func__, true, A, T);
}

/* Checks A and T, and gives the t of all reflectors. */
static FLAG_Obj load(flag_call *call, FLAG_Obj A, FLAG_Obj T)
{
    const FLAG_Dim k = flag_diagonal(flag_matrix(call, "A", A)).m;
    return flag_ut_load(call, "T", T, k, k);
}

FLAG_Error FLAG_Apply_Q_UT(FLAG_Side side, FLAG_Trans trans, FLAG_Direct direct, FLAG_Store storev,
                           FLAG_Obj A, FLAG_Obj T, FLAG_Obj B)
{
    /* The backward product is the conjugate transpose of the forward one. */
    static const FLAG_Trans of_adjoint[] = {FLAG_CONJ_TRANSPOSE, FLAG_CONJ_NO_TRANSPOSE,
                                            FLAG_NO_TRANSPOSE, FLAG_TRANSPOSE};
    const flag_scope scope = flag_scope_open_queued(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    FLAG_CHECK_CONSTANT(&call, trans, FLAG_NO_TRANSPOSE, FLAG_CONJ_NO_TRANSPOSE);
    FLAG_CHECK_CONSTANT(&call, direct, FLAG_FORWARD, FLAG_BACKWARD);
    FLAG_CHECK_CONSTANT(&call, storev, FLAG_COLUMNWISE, FLAG_ROWWISE);
    FLAG_Obj t = load(&call, A, T);
    if (flag_ok(&call))
        FLAG_QR_apply_Q(side,
                        direct == FLAG_FORWARD ? trans : of_adjoint[trans - FLAG_NO_TRANSPOSE],
                        storev == FLAG_ROWWISE ? FLAG_Obj_transposed(A) : A, t, B);
    flag_workspace_free(&t);
    return flag_scope_close_queued(&scope);
}

static FLAG_Error form(const char *name, bool by_rows, FLAG_Obj A, FLAG_Obj T, FLAG_Obj Q)
{
    const flag_scope scope = flag_scope_open_queued(name);
    flag_call call = flag_call_begin_batched(name);
    FLAG_Obj t = load(&call, A, T);
    if (flag_ok(&call))
        call.error = (by_rows ? FLAG_LQ_form_Q : FLAG_QR_form_Q)(A, t, Q);
    if (flag_ok(&call) && by_rows)
        FLAG_Conjugate(Q);
    flag_workspace_free(&t);
    return flag_scope_close_queued(&scope);
}

FLAG_Error FLAG_QR_UT_form_Q(FLAG_Obj A, FLAG_Obj T, FLAG_Obj Q)
{
    return form(__func__, false, A, T, Q);
}

FLAG_Error FLAG_LQ_UT_form_Q(FLAG_Obj A, FLAG_Obj T, FLAG_Obj Q)
{
    return form(__func__, true, A, T, Q);
}

FLAG_Error FLAG_QR_UT_solve(FLAG_Obj A, FLAG_Obj T, FLAG_Obj B, FLAG_Obj X)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    FLAG_Obj t = load(&call, A, T);
    if (flag_ok(&call))
        FLAG_QR_solve(A, t, B, X);
    flag_workspace_free(&t);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_LQ_UT_solve(FLAG_Obj A, FLAG_Obj T, FLAG_Obj B, FLAG_Obj X)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    const flag_view a = flag_check_least_squares(&call, A, B, X);
    flag_check_shapes(&call, a.m <= a.n, "A needs at least as many columns as rows");
    FLAG_Obj t = flag_ut_load(&call, "T", T, a.m, a.m);
    if (flag_ok(&call)) {
        const FLAG_Obj L = flag_first_columns(A, a.m), XT = flag_rows_at(X, 0, a.m);
        flag_check_factor(&call, L);
        FLAG_Copy(B, XT);
        FLAG_Trsm(FLAG_LEFT, FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG, FLAG_ONE,
                  L, XT);
        FLAG_Set(FLAG_ZERO, flag_rows_at(X, a.m, a.n - a.m));
        FLAG_QR_apply_Q(FLAG_LEFT, FLAG_NO_TRANSPOSE, FLAG_Obj_transposed(A), t, X);
        flag_check_solution(&call, A, X);
    }
    flag_workspace_free(&t);
    return flag_scope_close(&scope);
}
