/* The leaves of factorizations: on the device or on the CPU, as the strategy says. */
#include "move.h"
#include "submit.h"

static FLAG_Error submit_leaf(flag_call *call, flag_op_kind kind, FLAG_Obj A, flag_view a)
{
    if (!flag_ok(call) || flag_is_empty(a))
        return call->error;

    FLAG_Context *context = call->context;
    const flag_op op = {.kind = kind, .c = a, .first_column = FLAG_Obj_col_offset(A)};
    if (context->strategy == FLAG_STRATEGY_DEVICE)
        flag_submit(call, op);
    else
        flag_run_on_cpu(call, op);
    if (kind != OP_TTMM) {
        context->last_leaf = context->scope != NULL ? context->scope : call->name;
        context->unchecked = true;
    }
    return call->error;
}

static flag_view one_element(flag_call *call, FLAG_Obj alpha)
{
    const flag_view a = flag_matrix(call, "alpha", alpha);
    flag_check_shapes(call, a.m == 1 && a.n == 1, "alpha must be 1 x 1");
    return a;
}

static FLAG_Error on_triangle(const char *name, flag_op_kind kind, FLAG_Obj A)
{
    flag_call call = flag_call_begin(name);
    const flag_view a = flag_matrix(&call, "A", A);
    flag_check_square(&call, a);
    return submit_leaf(&call, kind, A, a);
}

FLAG_Error FLAG_Sqrt(FLAG_Obj alpha)
{
    flag_call call = flag_call_begin(__func__);
    return submit_leaf(&call, OP_SQRT, alpha, one_element(&call, alpha));
}

FLAG_Error FLAG_Invert(FLAG_Conj conj, FLAG_Obj alpha)
{
    flag_call call = flag_call_begin(__func__);
    const flag_view a = one_element(&call, alpha);
    const flag_view taken = FLAG_APPLY_CONJ(&call, conj, a);
    if (taken.conj)
        flag_submit(&call, (flag_op){.kind = OP_COPY, .a = taken, .c = a});
    return submit_leaf(&call, OP_TRINV, alpha, a);
}

/* The square of a scalar needs no CPU, whatever the strategy. */
FLAG_Error FLAG_Absolute_square(FLAG_Obj alpha)
{
    flag_call call = flag_call_begin(__func__);
    return flag_submit(&call, (flag_op){.kind = OP_TTMM, .c = one_element(&call, alpha)});
}

FLAG_Error FLAG_Chol_leaf(FLAG_Obj A)
{
    return on_triangle(__func__, OP_CHOL, A);
}

FLAG_Error FLAG_Trinv_leaf(FLAG_Obj A)
{
    return on_triangle(__func__, OP_TRINV, A);
}

FLAG_Error FLAG_Ttmm_leaf(FLAG_Obj A)
{
    return on_triangle(__func__, OP_TTMM, A);
}
