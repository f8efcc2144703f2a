/* The vectors of a tridiagonal or a bidiagonal matrix. */

#include "core/operand.h"
#include "object/batch.h"
#include "schedule/submit.h"

/* The operation without its vectors. Its two sets of them leave e no place but alpha's. */
static flag_op on_diagonals(flag_call *call, flag_op_kind kind, FLAG_Obj d, FLAG_Obj e)
{
    flag_op op = {.kind = kind, .a = flag_vector(call, "d", d)};
    op.alpha.stored = flag_vector(call, "e", e);
    if (flag_type_is_complex(op.a.type))
        flag_call_fail(call, FLAG_ERROR_TYPE, "d must be real, but is %s",
                       flag_type_name(op.a.type));
    if (flag_check_shapes(call, op.alpha.stored.m == flag_max(op.a.m - 1, 0),
                          "e must have one element fewer than d"))
        op.failures = flag_failures_of(d);
    return op;
}

static flag_view vectors(flag_call *call, const char *name, FLAG_Obj Z, flag_view d)
{
    const flag_view z = flag_matrix(call, name, Z);
    flag_check_shapes(call, z.m == d.m && z.n == d.m,
                      "the vectors must have a row and a column for each element of d");
    flag_check_apart(call, name, z, "d", d);
    return z;
}

FLAG_Error FLAG_Tevd(FLAG_Obj d, FLAG_Obj e, FLAG_Obj Z)
{
    flag_call call = flag_call_begin_batched(__func__);
    flag_op op = on_diagonals(&call, OP_TRIDIAGONAL_EVD, d, e);
    op.c = vectors(&call, "Z", Z, op.a);
    return flag_submit(&call, op);
}

FLAG_Error FLAG_Bsvd(FLAG_Obj d, FLAG_Obj e, FLAG_Obj U, FLAG_Obj V)
{
    flag_call call = flag_call_begin_batched(__func__);
    flag_op op = on_diagonals(&call, OP_BIDIAGONAL_SVD, d, e);
    op.c = vectors(&call, "U", U, op.a);
    op.b = vectors(&call, "V", V, op.a);
    flag_check_apart(&call, "V", op.b, "U", op.c);
    return flag_submit(&call, op);
}
