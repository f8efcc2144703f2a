/* Least squares from given factors. */
#include "common/finite.h"
#include "common/readback.h"
#include "core/operand.h"
#include "lstsq/lstsq.h"
#include "object/workspace.h"

FLAG_Error FLAG_QR_solve(FLAG_Obj A, FLAG_Obj t, FLAG_Obj B, FLAG_Obj X)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    const flag_view a = flag_check_least_squares(&call, A, B, X);
    flag_check_shapes(&call, a.m >= a.n, "A needs at least as many rows as columns");
    flag_taus(&call, t, a);

    FLAG_Obj W = flag_member_workspace(&call, call.type, a.m, FLAG_Obj_width(B));
    if (flag_ok(&call)) {
        const FLAG_Obj R = FLAG_Obj_view(A, 0, 0, a.n, a.n);
        flag_check_factor(&call, R);
        FLAG_Copy(B, W);
        FLAG_QR_apply_Q(FLAG_LEFT, FLAG_CONJ_TRANSPOSE, A, t, W);
        FLAG_Copy(FLAG_Obj_view(W, 0, 0, a.n, FLAG_Obj_width(B)), X);
        FLAG_Trsm(FLAG_LEFT, FLAG_UPPER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG, FLAG_ONE,
                  R, X);
        flag_check_solution(&call, A, X);
    }
    flag_workspace_free(&W);
    return flag_scope_close(&scope);
}
