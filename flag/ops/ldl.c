/* The steps of the indefinite factorization, and its conversions. */
#include "ldl.h"

#include "backend/ldl.h"
#include "core/constant.h"
#include "core/context.h"
#include "core/operand.h"
#include "leaf.h"
#include "object/batch.h"
#include "schedule/submit.h"

flag_op flag_ldl_op(flag_call *call, FLAG_Conj conj, FLAG_Pivoting pivoting, FLAG_Obj A, FLAG_Obj e,
                    FLAG_Obj p)
{
    FLAG_CHECK_CONSTANT(call, pivoting, FLAG_BUNCH_KAUFMAN, FLAG_ROOK);
    flag_op op = {.kind = OP_LDL, .block = LDL_WHOLE, .pivoting = pivoting == FLAG_ROOK};
    op.c = flag_matrix(call, "A", A);
    op.hermitian = FLAG_APPLY_CONJ(call, conj, op.c).conj;
    flag_check_square(call, op.c);
    op.b = flag_subdiagonal_of(call, e, op.c);
    op.a = flag_pivots_of(call, p, op.c);
    flag_check_apart(call, "e", op.b, "A", op.c);
    flag_check_members(call, op.c);
    flag_check_members(call, op.b);
    return op;
}

FLAG_Obj FLAG_Matching_ldl(FLAG_Conj conj, FLAG_Pivoting pivoting, FLAG_Obj A, FLAG_Obj e,
                           FLAG_Obj p)
{
    flag_call call = flag_call_begin_query(__func__);
    flag_ldl_op(&call, conj, pivoting, A, e, p);
    if (flag_ok(&call))
        return A;
    flag_note_variant();
    return (FLAG_Obj){{0}};
}

static FLAG_Error submit(flag_call *call, FLAG_Obj A, flag_op op)
{
    if (!flag_ok(call) || flag_is_empty(op.c))
        return call->error;
    op.failures = flag_failures_of(A);
    flag_submit(call, op);
    return flag_expect_failure(call);
}

/* The runtime takes a stored scalar for an input, so it must have no cause to copy this one. */
static flag_view workspace(flag_call *call, const char *name, FLAG_Obj object, const flag_op *op)
{
    const flag_view v = flag_matrix(call, name, object);
    flag_check_members(call, v);
    flag_check_apart(call, name, v, "A", op->c);
    flag_check_apart(call, name, v, "e", op->b);
    if (v.foreign)
        flag_call_fail(call, FLAG_ERROR_OBJECT, "%s must be in the backend's memory", name);
    return v;
}

FLAG_Error FLAG_LDL_panel(FLAG_Conj conj, FLAG_Pivoting pivoting, FLAG_Obj A, FLAG_Obj e,
                          FLAG_Obj p, FLAG_Obj L, FLAG_Obj W)
{
    flag_call call = flag_call_begin_batched(__func__);
    flag_op op = flag_ldl_op(&call, conj, pivoting, A, e, p);
    const flag_view l = workspace(&call, "L", L, &op), w = workspace(&call, "W", W, &op);
    flag_check_apart(&call, "L", l, "W", w);
    flag_check_members(&call, op.c);
    flag_check_shapes(&call, l.m == w.m && l.n == w.n && w.m <= op.c.m,
                      "L and W must have one shape, and no more rows than A");
    if (!flag_check_shapes(&call, w.n >= 2 && w.n <= FLAG_LDL_WIDEST + 1,
                           "W needs from 2 to FLAG_LDL_WIDEST + 1 columns") ||
        w.m == 0)
        return call.error;
    op.block = LDL_PANEL;
    op.alpha.stored = l;
    op.beta.stored = w;
    op.first_column = FLAG_Obj_col_offset(A);
    flag_plan_settle(call.context); /* since look-ahead does not know that those are written */
    return submit(&call, A, op);
}

static FLAG_Error convert(const char *name, flag_ldl_task task, FLAG_Uplo uplo,
                          FLAG_Pivoting pivoting, FLAG_Obj A, FLAG_Obj e, FLAG_Obj p)
{
    flag_call call = flag_call_begin_batched(name);
    const bool upper = flag_triangle(&call, uplo) == REGION_UPPER;
    flag_op op = flag_ldl_op(&call, FLAG_NO_CONJUGATE, pivoting, A, e, p);
    op.block = task;
    op.reversed = upper;
    op.c = upper ? flag_transposed(op.c) : op.c;
    return submit(&call, A, op);
}

FLAG_Error FLAG_LDL_to_LAPACK(FLAG_Uplo uplo, FLAG_Pivoting pivoting, FLAG_Obj A, FLAG_Obj e,
                              FLAG_Obj p)
{
    return convert(__func__, LDL_TO_LAPACK, uplo, pivoting, A, e, p);
}

FLAG_Error FLAG_LDL_from_LAPACK(FLAG_Uplo uplo, FLAG_Pivoting pivoting, FLAG_Obj A, FLAG_Obj e,
                                FLAG_Obj p)
{
    return convert(__func__, LDL_FROM_LAPACK, uplo, pivoting, A, e, p);
}

FLAG_Error FLAG_LDL_flip(FLAG_Uplo uplo, FLAG_Obj A)
{
    flag_call call = flag_call_begin_batched(__func__);
    const bool upper = flag_triangle(&call, uplo) == REGION_UPPER;
    const flag_view a = flag_matrix(&call, "A", A);
    flag_check_square(&call, a);
    return flag_submit(
        &call, (flag_op){.kind = OP_LDL, .block = LDL_FLIP, .c = upper ? flag_transposed(a) : a});
}
