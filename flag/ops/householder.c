/* Making and applying Householder reflectors. */
#include "core/constant.h"
#include "core/operand.h"
#include "schedule/hazard.h"
#include "schedule/submit.h"
#include "sweep.h"

FLAG_Error FLAG_Househ(FLAG_Obj x, FLAG_Obj tau)
{
    flag_call call = flag_call_begin_batched(__func__);
    flag_op op = {.kind = OP_QR, .c = flag_vector(&call, "x", x)};
    op.a = flag_result(&call, "tau", tau, op.c.type);
    flag_check_shapes(&call, op.c.m > 0, "x must not be empty");
    flag_check_apart(&call, "tau", op.a, "x", op.c);
    return flag_submit(&call, op);
}

/* The members of a batch keep a device busy without a second stream. */
static FLAG_Error step_together(flag_call *call, flag_view a, flag_view tau)
{
    const flag_view v = flag_block(a, 0, 0, a.m, tau.m);
    flag_submit(call, (flag_op){.kind = OP_QR, .a = tau, .c = v});
    return flag_submit(call, (flag_op){.kind = OP_REFLECT,
                                       .a = v,
                                       .b = tau,
                                       .c = flag_block(a, 0, v.n, a.m, a.n - v.n)});
}

FLAG_Error FLAG_QR_steps(FLAG_Obj A, FLAG_Obj t)
{
    flag_call call = flag_call_begin_batched(__func__);
    flag_op op = {.kind = OP_QR_STEPS, .c = flag_matrix(&call, "A", A)};
    op.a = flag_some_taus(&call, t, op.c);
    if (op.a.m == 0)
        return call.error;
    return flag_is_batch(op.c) ? step_together(&call, op.c, op.a) : flag_submit(&call, op);
}

/* The factors of an LQ are those of the QR of the transpose, with tau conjugated, and its Q is the
   transpose of that one's. B op(Q) is the transpose of op(Q)^T B^T, and Q^T is conj(Q)^H. */
static flag_op reflection(flag_call *call, bool by_rows, bool right, FLAG_Trans trans, flag_view a,
                          FLAG_Obj t, FLAG_Obj B)
{
    const flag_view tau = flag_given_taus(call, t, a);
    const flag_view b = flag_matrix(call, "B", B);
    const flag_view v = by_rows ? flag_transposed(a) : a, c = right ? flag_transposed(b) : b;
    if (!flag_check_shapes(call, c.m == v.m,
                           right ? "B needs a column for each row of Q"
                                 : "B needs a row for each column of Q") ||
        tau.m == 0)
        return (flag_op){.kind = OP_REFLECT, .c = flag_block(c, 0, 0, 0, 0)};

    const bool adjoint = (flag_transposes(trans) != right) != by_rows;
    const bool conj = (trans == FLAG_CONJ_TRANSPOSE || trans == FLAG_CONJ_NO_TRANSPOSE) != adjoint;
    return (flag_op){.kind = OP_REFLECT,
                     .a = flag_conj_if(conj, flag_block(v, 0, 0, v.m, tau.m)),
                     .b = flag_conj_if(conj != by_rows, tau),
                     .c = c,
                     .reversed = !adjoint};
}

static FLAG_Error apply(const char *name, bool by_rows, FLAG_Side side, FLAG_Trans trans,
                        FLAG_Obj A, FLAG_Obj t, FLAG_Obj B)
{
    flag_call call = flag_call_begin_batched(name);
    const bool right = flag_is_right(&call, side);
    FLAG_CHECK_CONSTANT(&call, trans, FLAG_NO_TRANSPOSE, FLAG_CONJ_NO_TRANSPOSE);
    const flag_view a = flag_matrix(&call, "A", A);
    return flag_submit(&call, reflection(&call, by_rows, right, trans, a, t, B));
}

FLAG_Error FLAG_QR_apply_Q(FLAG_Side side, FLAG_Trans trans, FLAG_Obj A, FLAG_Obj t, FLAG_Obj B)
{
    return apply(__func__, false, side, trans, A, t, B);
}

FLAG_Error FLAG_LQ_apply_Q(FLAG_Side side, FLAG_Trans trans, FLAG_Obj A, FLAG_Obj t, FLAG_Obj B)
{
    return apply(__func__, true, side, trans, A, t, B);
}

FLAG_Error FLAG_Band_QR_apply_Q(FLAG_Side side, FLAG_Trans trans, FLAG_Obj A, FLAG_Obj t,
                                FLAG_Obj B)
{
    flag_call call = flag_call_begin_batched(__func__);
    const bool right = flag_is_right(&call, side);
    FLAG_CHECK_CONSTANT(&call, trans, FLAG_NO_TRANSPOSE, FLAG_CONJ_NO_TRANSPOSE);
    const flag_band a = flag_band_matrix(&call, "A", A);
    flag_op op = reflection(&call, false, right, trans, a.whole, t, B);
    flag_check_beside(&call, "B", op.c, a);
    flag_check_apart(&call, "B", op.c, "t", op.b);
    op.kl = a.kl;
    op.a = flag_band_reach(op.a, a.kl, 0);
    op.c = flag_block(op.c, 0, 0, op.a.m, op.c.n);
    return flag_sweep(&call, op);
}
