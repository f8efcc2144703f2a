/* The triangular Sylvester and Lyapunov equations. */

#include "core/constant.h"
#include "core/operand.h"
#include "leaf.h"
#include "object/batch.h"
#include "schedule/submit.h"

static flag_view right_side(flag_call *call, flag_view a, flag_view b, FLAG_Obj C)
{
    const flag_view c = flag_matrix(call, "C", C);
    flag_check_square(call, a);
    flag_check_shapes(call, b.m == b.n, "B must be square");
    flag_check_shapes(call, c.m == a.m, "C must have the rows of A");
    flag_check_shapes(call, c.n == b.n,
                      flag_is_same(a, b) ? "C must be square" : "C must have the columns of B");
    flag_check_members(call, c);
    flag_check_apart(call, "C", c, "A", a);
    flag_check_apart(call, "C", c, "B", b);
    return c;
}

static flag_op equation(flag_call *call, FLAG_Trans trans, FLAG_Obj isgn, FLAG_Obj C)
{
    const flag_scalar sign = flag_real_coefficient(call, "isgn", isgn);
    if (flag_ok(call) && sign.stored.data == NULL && sign.re != 1.0 && sign.re != -1.0)
        flag_call_fail(call, FLAG_ERROR_ARGUMENT, "isgn must be 1 or -1, but is %g", sign.re);
    return (flag_op){.kind = OP_SYLVESTER,
                     .region = flag_transposes(trans) ? REGION_LOWER : REGION_UPPER,
                     .beta = sign,
                     .failures = flag_ok(call) ? flag_failures_of(C) : NULL};
}

static flag_op sylvester(flag_call *call, FLAG_Trans transa, FLAG_Trans transb, FLAG_Obj isgn,
                         FLAG_Obj A, FLAG_Obj B, FLAG_Obj C)
{
    const flag_view a = flag_matrix(call, "A", A), b = flag_matrix(call, "B", B);
    const flag_view c = right_side(call, a, b, C);
    flag_op op = equation(call, transa, isgn, C);
    op.a = FLAG_APPLY_TRANS(call, transa, a);
    op.alpha.stored = FLAG_APPLY_TRANS(call, transb, b);
    op.reversed = flag_transposes(transb);
    op.c = c;
    return op;
}

static flag_op lyapunov(flag_call *call, FLAG_Trans trans, FLAG_Obj isgn, FLAG_Obj A, FLAG_Obj C)
{
    const flag_view a = flag_matrix(call, "A", A), c = right_side(call, a, a, C);
    flag_op op = equation(call, trans, isgn, C);
    op.a = FLAG_APPLY_TRANS(call, trans, a);
    op.c = c;
    return op;
}

static void solve_scaled(flag_call *call, flag_op op, FLAG_Obj C, FLAG_Obj scale)
{
    const bool is_like_c = FLAG_Obj_datatype(scale) == op.c.type;
    const flag_view s =
        flag_result(call, "scale", scale, is_like_c ? op.c.type : flag_type_real(op.c.type));
    flag_check_members(call, s);
    flag_check_members(call, op.c);
    flag_check_apart(call, "scale", s, "A", op.a);
    flag_check_apart(call, "scale", s, "B", op.alpha.stored);
    if (!flag_check_apart(call, "scale", s, "C", op.c))
        return;
    if (flag_is_empty(op.c))
        flag_clear_failures(call, C);
    if (flag_is_empty(op.c) || flag_type_is_complex(s.type))
        flag_submit_update(call, OP_FILL, flag_value(1.0), s, REGION_ALL);
    op.b = flag_real_parts(s);
    op.restarts = true;
    flag_submit(call, op);
    flag_expect_singular_equation(call);
}

static FLAG_Error solve_block(flag_call *call, flag_op op, FLAG_Obj A)
{
    op.first_column = flag_ok(call) ? FLAG_Obj_col_offset(A) : 0;
    flag_submit(call, op);
    return flag_expect_singular_equation(call);
}

FLAG_Error FLAG_Sylv(FLAG_Trans transa, FLAG_Trans transb, FLAG_Obj isgn, FLAG_Obj A, FLAG_Obj B,
                     FLAG_Obj C, FLAG_Obj scale)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    solve_scaled(&call, sylvester(&call, transa, transb, isgn, A, B, C), C, scale);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Lyap(FLAG_Trans trans, FLAG_Obj isgn, FLAG_Obj A, FLAG_Obj C, FLAG_Obj scale)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    solve_scaled(&call, lyapunov(&call, trans, isgn, A, C), C, scale);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Sylv_leaf(FLAG_Trans transa, FLAG_Trans transb, FLAG_Obj isgn, FLAG_Obj A,
                          FLAG_Obj B, FLAG_Obj C)
{
    flag_call call = flag_call_begin_batched(__func__);
    return solve_block(&call, sylvester(&call, transa, transb, isgn, A, B, C), A);
}

FLAG_Error FLAG_Lyap_leaf(FLAG_Trans trans, FLAG_Obj isgn, FLAG_Obj A, FLAG_Obj C)
{
    flag_call call = flag_call_begin_batched(__func__);
    return solve_block(&call, lyapunov(&call, trans, isgn, A, C), A);
}

FLAG_Obj FLAG_Matching_triangles(FLAG_Obj A, FLAG_Obj B, FLAG_Obj C)
{
    flag_call call = flag_call_begin_query(__func__);
    const flag_view a = flag_matrix(&call, "A", A), b = flag_matrix(&call, "B", B);
    right_side(&call, a, b, C);
    return flag_ok(&call) ? C : (FLAG_Obj){{0}};
}
