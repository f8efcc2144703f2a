
#include "core/operand.h"
#include "leaf.h"
#include "object/batch.h"
#include "schedule/submit.h"

static flag_op on_diagonals(flag_call *call, FLAG_Obj d, FLAG_Obj e)
{
    flag_op op = {.kind = OP_BISECT, .a = flag_vector(call, "d", d)};
    op.b = flag_vector(call, "e", e);
    if (flag_type_is_complex(op.a.type))
        flag_call_fail(call, FLAG_ERROR_TYPE, "d must be real, but is %s",
                       flag_type_name(op.a.type));
    flag_check_shapes(call, op.b.m == flag_max(op.a.m - 1, 0), "e must be 1 shorter than d");
    flag_check_shapes(call, op.a.m <= INT32_MAX / 2, "d must have fewer than 2^30 elements");
    return op;
}

static void submit(flag_call *call, flag_op op, FLAG_Obj result)
{
    op.failures = flag_failures_of(result);
    flag_submit(call, op);
    flag_expect_failure(call);
}

FLAG_Error FLAG_Tevd_values(FLAG_Obj d, FLAG_Obj e, FLAG_Dim first, FLAG_Obj l)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    flag_op op = on_diagonals(&call, d, e);
    op.c = flag_vector(&call, "l", l);
    op.first_column = first;
    if (first < 0)
        flag_call_fail(&call, FLAG_ERROR_ARGUMENT, "first must not be negative");
    flag_check_shapes(&call, first <= op.a.m - op.c.m, "l reaches beyond the last eigenvalue");
    submit(&call, op, l);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Tevd_count(FLAG_Obj d, FLAG_Obj e, FLAG_Obj bound, FLAG_Obj count)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    flag_op op = on_diagonals(&call, d, e);
    op.alpha = flag_real_coefficient(&call, "bound", bound);
    op.c = flag_result(&call, "count", count, FLAG_INT);
    submit(&call, op, count);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Bsvd_values(FLAG_Obj d, FLAG_Obj e, FLAG_Obj s)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    flag_op op = on_diagonals(&call, d, e);
    op.c = flag_vector(&call, "s", s);
    op.reversed = true;
    flag_check_shapes(&call, op.c.m <= op.a.m, "s must be no longer than d");
    submit(&call, op, s);
    return flag_scope_close(&scope);
}
