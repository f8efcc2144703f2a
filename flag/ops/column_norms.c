/* The norms of columns, and their downdate in pivoted QR. */
#include "column_norms.h"

#include "core/operand.h"
#include "schedule/submit.h"

void flag_column_norms(flag_call *call, FLAG_Obj A, FLAG_Obj norms)
{
    const flag_view a = flag_resolve(call, "A", A), v = flag_resolve(call, "norms", norms);
    const flag_view c = v.n == 1 ? v : flag_transposed(v);
    if (flag_is_empty(a))
        flag_submit_update(call, OP_FILL, flag_value(0.0), c, REGION_ALL);
    else
        flag_submit(call, (flag_op){.kind = OP_COLUMN_NORMS, .a = a, .c = c});
}

static flag_view real_matrix(flag_call *call, const char *name, FLAG_Obj object)
{
    const flag_view v = flag_object(call, name, object);
    if (flag_ok(call) && v.type != flag_type_real(call->type))
        flag_call_fail(call, FLAG_ERROR_TYPE, "%s must have the real type of A", name);
    return v;
}

FLAG_Error FLAG_Column_norms(FLAG_Obj A, FLAG_Obj norms)
{
    flag_call call = flag_call_begin_batched(__func__);
    const flag_view a = flag_matrix(&call, "A", A), v = real_matrix(&call, "norms", norms);
    flag_check_shapes(&call, flag_min(v.m, v.n) <= 1 && v.m * v.n == a.n,
                      "norms must be a vector with an element for each column of A");
    flag_column_norms(&call, A, norms);
    return call.error;
}

FLAG_Error FLAG_Downdate_norms(FLAG_Obj A, FLAG_Obj F, FLAG_Obj N)
{
    flag_call call = flag_call_begin(__func__);
    flag_op op = {.kind = OP_DOWNDATE, .a = flag_matrix(&call, "A", A)};
    op.b = flag_matrix(&call, "F", F);
    op.c = real_matrix(&call, "N", N);
    flag_check_shapes(&call, op.a.m > 0, "A needs a row");
    flag_check_shapes(&call, op.a.n == op.b.m + op.b.n,
                      "A needs a column for each row and each column of F");
    flag_check_shapes(&call, op.c.m == op.b.m && op.c.n == 2,
                      "N needs the rows of F, and two columns");
    return flag_submit(&call, op);
}
