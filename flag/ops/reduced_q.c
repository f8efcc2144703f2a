/* The steps for the loops that apply the Q of a reduction. */
#include "reduced_q.h"

#include <inttypes.h>

#include "core/constant.h"
#include "core/operand.h"
#include "schedule/submit.h"

bool flag_check_bandwidth(flag_call *call, FLAG_Dim k, FLAG_Dim least)
{
    if (k < least)
        flag_call_fail(call, FLAG_ERROR_ARGUMENT,
                       "the bandwidth k is %" PRId64 "; the least is %" PRId64, k, least);
    return flag_ok(call);
}

bool flag_check_sweeps(flag_call *call, flag_view h, FLAG_Dim k, const char *name, flag_view c)
{
    flag_check_bandwidth(call, k, 0);
    flag_check_shapes(call, c.m == h.m, "the order of Q, which is the length of H, must match");
    flag_check_members(call, c);
    return flag_check_apart(call, name, c, "H", h);
}

FLAG_Error FLAG_Chase_apply_sweeps(FLAG_Trans trans, FLAG_Obj H, FLAG_Dim k, FLAG_Obj B)
{
    flag_call call = flag_call_begin_batched(__func__);
    FLAG_CHECK_CONSTANT(&call, trans, FLAG_NO_TRANSPOSE, FLAG_CONJ_NO_TRANSPOSE);
    const flag_view h = flag_matrix(&call, "H", H), b = flag_matrix(&call, "B", B);
    flag_check_shapes(&call, h.n <= h.m, "H must not be wider than it is long");
    if (!flag_check_sweeps(&call, h, k, "B", b) || k == 0 || h.m < 2 || h.n == 0)
        return call.error;

    const bool conj = trans == FLAG_TRANSPOSE || trans == FLAG_CONJ_NO_TRANSPOSE;
    return flag_submit(&call, (flag_op){.kind = OP_CHASE_APPLY,
                                        .a = flag_conj_if(conj, h),
                                        .c = b,
                                        .block = k,
                                        .reversed = !flag_transposes(trans)});
}

FLAG_Obj FLAG_Matching_sweeps(FLAG_Obj H, FLAG_Dim k, FLAG_Obj B)
{
    flag_call call = flag_call_begin_query(__func__);
    const flag_view h = flag_matrix(&call, "H", H), b = flag_matrix(&call, "B", B);
    flag_check_shapes(&call, h.m == h.n, "H must be square");
    return flag_check_sweeps(&call, h, k, "B", b) ? H : (FLAG_Obj){{0}};
}

FLAG_Obj FLAG_Matching_reflectors(FLAG_Obj A, FLAG_Dim k, FLAG_Obj t, FLAG_Obj B)
{
    flag_call call = flag_call_begin_query(__func__);
    const flag_view a = flag_matrix(&call, "A", A), tau = flag_given_taus(&call, t, a);
    const flag_view b = flag_matrix(&call, "B", B);
    flag_check_square(&call, a);
    if (flag_check_bandwidth(&call, k, 1))
        flag_check_shapes(&call, tau.m == flag_max(a.m - k, 0), "t needs max(n - k, 0) elements");
    flag_check_shapes(&call, b.m == a.m, "B needs a row for each column of Q");
    flag_check_members(&call, b);
    flag_check_apart(&call, "B", b, "A", a);
    flag_check_apart(&call, "B", b, "t", tau);
    return flag_ok(&call) ? FLAG_Obj_view(A, a.m - tau.m, 0, tau.m, tau.m) : (FLAG_Obj){{0}};
}
