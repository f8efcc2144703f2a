/* The leaves of factorizations: on the device or on the CPU, as the strategy says. */
#include "move.h"
#include "submit.h"

static FLAG_Error submit_leaf(flag_call *call, flag_op_kind kind, FLAG_Obj A, flag_view a)
{
    if (!flag_ok(call) || flag_is_empty(a))
        return call->error;

    FLAG_Context *context = call->context;
    const flag_op op = {.kind = kind, .c = a, .first_column = FLAG_Obj_col_offset(A)};
    context->last_leaf = context->scope != NULL ? context->scope : call->name;
    if (context->strategy == FLAG_STRATEGY_DEVICE)
        flag_submit(call, op);
    else
        flag_run_on_cpu(call, op);
    context->unchecked = true;
    return call->error;
}

FLAG_Error FLAG_Sqrt(FLAG_Obj alpha)
{
    flag_call call = flag_call_begin(__func__);
    const flag_view a = flag_matrix(&call, "alpha", alpha);
    flag_check_shapes(&call, a.m == 1 && a.n == 1, "alpha must be 1 x 1");
    return submit_leaf(&call, OP_SQRT, alpha, a);
}

FLAG_Error FLAG_Chol_leaf(FLAG_Obj A)
{
    flag_call call = flag_call_begin(__func__);
    const flag_view a = flag_matrix(&call, "A", A);
    flag_check_square(&call, a);
    return submit_leaf(&call, OP_CHOL, A, a);
}
