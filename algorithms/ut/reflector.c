/* One reflector of the UT transform. Its first element need not adjoin the others. */

#include "common/slice.h"
#include "core/constant.h"
#include "core/operand.h"
#include "object/workspace.h"
#include "schedule/submit.h"

FLAG_Error FLAG_Househ2_UT(FLAG_Side side, FLAG_Obj chi, FLAG_Obj x2, FLAG_Obj tau)
{
    const flag_scope scope = flag_scope_open_queued(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    const bool right = flag_is_right(&call, side);
    const flag_view rest = flag_vector(&call, "x2", x2);
    const flag_view first = flag_result(&call, "chi", chi, rest.type);
    const flag_view scale = flag_result(&call, "tau", tau, rest.type);
    flag_check_apart(&call, "chi", first, "x2", rest);
    flag_check_apart(&call, "tau", scale, "x2", rest);
    flag_check_apart(&call, "tau", scale, "chi", first);
    flag_check_members(&call, first);
    flag_check_members(&call, rest);
    flag_check_members(&call, scale);

    FLAG_Obj X = flag_member_workspace(&call, call.type, rest.m + 1, 1);
    if (flag_ok(&call)) {
        const flag_view x = flag_resolve(&call, "x", X), below = flag_block(x, 1, 0, rest.m, 1);
        FLAG_Copy(chi, flag_rows_at(X, 0, 1));
        flag_submit(&call, (flag_op){.kind = OP_COPY, .a = rest, .c = below});
        FLAG_QR_UT_panel(X, tau);
        FLAG_Copy(flag_rows_at(X, 0, 1), chi);
        flag_submit(&call, (flag_op){.kind = OP_COPY, .a = flag_conj_if(right, below), .c = rest});
        flag_submit_update(&call, OP_RECIPROCAL, flag_value(0.0), scale, REGION_ALL);
    }
    flag_workspace_free(&X);
    return flag_scope_close_queued(&scope);
}

/* t := 1 / tau, or 0 if tau is. */
static void invert_unless_zero(flag_call *call, flag_scalar tau, flag_view t)
{
    const flag_op divide = {.kind = OP_DIVIDE, .alpha = tau, .c = t, .pivoting = true};
    flag_submit_update(call, OP_FILL, tau, t, REGION_ALL);
    flag_submit(call, divide);
    flag_submit(call, divide);
}

/* The left side is the right one for the transpose, with u conjugated. */
FLAG_Error FLAG_Apply_H2_UT(FLAG_Side side, FLAG_Obj tau, FLAG_Obj u2, FLAG_Obj a1, FLAG_Obj A2)
{
    const flag_scope scope = flag_scope_open_queued(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    const bool right = flag_is_right(&call, side);
    const flag_view u = flag_vector(&call, "u2", u2), first = flag_vector(&call, "a1", a1);
    const flag_view rest =
        flag_op_of(right ? FLAG_NO_TRANSPOSE : FLAG_TRANSPOSE, flag_matrix(&call, "A2", A2));
    const flag_scalar divisor = flag_coefficient(&call, "tau", tau);
    flag_check_shapes(&call, rest.m == first.m && rest.n == u.m,
                      right ? "A2 needs the rows of a1, and a column for each element of u2"
                            : "A2 needs the columns of a1, and a row for each element of u2");
    flag_check_apart(&call, "a1", first, "A2", rest);
    flag_check_apart(&call, "a1", first, "u2", u);
    flag_check_members(&call, first);
    flag_check_members(&call, rest);

    FLAG_Obj W = flag_member_workspace(&call, call.type, first.m + 1, 1);
    if (flag_ok(&call) && first.m > 0) {
        const FLAG_Obj w = flag_rows_at(W, 0, first.m), t = flag_rows_at(W, first.m, 1);
        const FLAG_Obj B = right ? A2 : FLAG_Obj_transposed(A2);
        invert_unless_zero(&call, divisor, flag_resolve(&call, "t", t));
        FLAG_Copy(a1, w);
        FLAG_Gemvc(FLAG_NO_TRANSPOSE, right ? FLAG_NO_CONJUGATE : FLAG_CONJUGATE, t, B, u2, t, w);
        FLAG_Axpy(FLAG_MINUS_ONE, w, a1);
        FLAG_Gerc(FLAG_NO_CONJUGATE, right ? FLAG_CONJUGATE : FLAG_NO_CONJUGATE, FLAG_MINUS_ONE, w,
                  u2, B);
    }
    flag_workspace_free(&W);
    return flag_scope_close_queued(&scope);
}
