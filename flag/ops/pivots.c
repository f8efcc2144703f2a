/* Applying and converting pivots. */
#include <inttypes.h>

#include "core/constant.h"
#include "core/context.h"
#include "core/operand.h"
#include "schedule/submit.h"
#include "sweep.h"

FLAG_Error FLAG_Apply_pivots(FLAG_Side side, FLAG_Trans trans, FLAG_Obj p, FLAG_Obj A)
{
    flag_call call = flag_call_begin_batched(__func__);
    const bool right = flag_is_right(&call, side);
    FLAG_CHECK_CONSTANT(&call, trans, FLAG_NO_TRANSPOSE, FLAG_CONJ_NO_TRANSPOSE);
    flag_op op = {.kind = OP_PERMUTE, .a = flag_pivots(&call, p)};
    op.reversed = flag_transposes(trans) != right; /* A P = (P^T A^T)^T */
    op.c = flag_array(&call, "A", A);
    if (right)
        op.c = flag_transposed(op.c);
    if (!flag_check_shapes(&call, op.a.m <= op.c.m,
                           right ? "A needs a column for each pivot"
                                 : "A needs a row for each pivot") ||
        op.a.m == 0)
        return call.error;
    if (!call.context->unchecked)
        call.context->last_leaf = call.context->scope;
    call.context->unchecked = true;
    return flag_submit(&call, op);
}

FLAG_Error FLAG_Band_LU_unswap(FLAG_Obj A, FLAG_Obj p, FLAG_Dim b)
{
    flag_call call = flag_call_begin_batched(__func__);
    const flag_band a = flag_band_matrix(&call, "A", A);
    const flag_view pivots = flag_pivots_of(&call, p, a.whole);
    flag_check_beside(&call, "p", pivots, a);
    if (pivots.m == 0)
        return call.error;
    if (b < 1)
        flag_call_fail(&call, FLAG_ERROR_ARGUMENT, "b is %" PRId64 "; the least is 1", b);
    b = flag_min(b, pivots.m);
    flag_check_shapes(&call, a.below >= flag_min(a.kl + b, a.whole.m) - 1,
                      "A needs room for kl + b - 1 diagonals below the main one");
    return flag_submit(&call, (flag_op){.kind = OP_UNSWAP,
                                        .a = pivots,
                                        .c = flag_band_reach(a.whole, a.kl, 0),
                                        .banded = true,
                                        .kl = a.kl,
                                        .block = b});
}

FLAG_Error FLAG_Shift_pivots_to(FLAG_Pivot_type form, FLAG_Obj p)
{
    flag_call call = flag_call_begin_batched(__func__);
    FLAG_CHECK_CONSTANT(&call, form, FLAG_NATIVE_PIVOTS, FLAG_LAPACK_PIVOTS);
    const flag_scalar sign = flag_value(form == FLAG_LAPACK_PIVOTS ? 1.0 : -1.0);
    return flag_submit_update(&call, OP_COUNT, sign, flag_pivots(&call, p), REGION_ALL);
}
