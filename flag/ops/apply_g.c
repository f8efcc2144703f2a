/* Sequences of plane rotations. The right side is the left one for the transpose. */

#include "core/constant.h"
#include "core/operand.h"
#include "schedule/submit.h"

static flag_op rotations(flag_call *call, bool right, FLAG_Obj G, FLAG_Obj A)
{
    const flag_view a = flag_matrix(call, "A", A), g = flag_object(call, "G", G);
    const flag_view c = right ? flag_transposed(a) : a;
    const FLAG_Datatype pairs =
        flag_type_real(a.type) == FLAG_FLOAT ? FLAG_COMPLEX : FLAG_DOUBLE_COMPLEX;
    if (flag_ok(call) && g.type != pairs)
        flag_call_fail(call, FLAG_ERROR_TYPE, "G is %s, but must be %s", flag_type_name(g.type),
                       flag_type_name(pairs));
    flag_check_shapes(call, g.m == flag_max(c.m - 1, 0),
                      right ? "G needs a row for each pair of neighbouring columns of A"
                            : "G needs a row for each pair of neighbouring rows of A");
    flag_check_members(call, c);
    return (flag_op){.kind = OP_ROTATIONS, .a = g, .c = c};
}

FLAG_Error FLAG_Apply_G(FLAG_Side side, FLAG_Direct direct, FLAG_Obj G, FLAG_Obj A)
{
    flag_call call = flag_call_begin_batched(__func__);
    const bool right = flag_is_right(&call, side);
    FLAG_CHECK_CONSTANT(&call, direct, FLAG_FORWARD, FLAG_BACKWARD);
    flag_op op = rotations(&call, right, G, A);
    op.reversed = direct == FLAG_BACKWARD;
    return flag_is_empty(op.a) ? call.error : flag_submit(&call, op);
}

FLAG_Obj FLAG_Matching_rotations(FLAG_Obj G, FLAG_Obj A)
{
    flag_call call = flag_call_begin_query(__func__);
    const flag_op op = rotations(&call, false, G, A);
    flag_check_apart(&call, "G", op.a, "A", op.c);
    return flag_ok(&call) ? G : (FLAG_Obj){{0}};
}
