/* The steps of the reductions to a band: their checks, and the fused panel. */
#include "to_band.h"

#include <inttypes.h>

#include "core/context.h"
#include "core/operand.h"
#include "schedule/submit.h"
#include "spectral.h"

static flag_view reduced_matrix(flag_call *call, FLAG_Obj A, FLAG_Dim k)
{
    const flag_view a = flag_matrix(call, "A", A);
    if (k < 1)
        flag_call_fail(call, FLAG_ERROR_ARGUMENT, "the bandwidth k is %" PRId64 "; the least is 1",
                       k);
    return a;
}

/* A column of `count` taus, or of a smaller multiple of `unit` unless that is 0. */
static flag_view taus(flag_call *call, const char *name, FLAG_Obj t, flag_view a, FLAG_Dim count,
                      FLAG_Dim unit)
{
    const flag_view tau = flag_matrix(call, name, t);
    const bool stops_short = unit > 0 && tau.m < count && tau.m % unit == 0;
    if (tau.n != 1 || (tau.m != count && !stops_short))
        flag_call_fail(call, FLAG_ERROR_SHAPE,
                       "%s must be %" PRId64 " x 1, but is %" PRId64 " x %" PRId64, name, count,
                       tau.m, tau.n);
    flag_check_apart(call, name, tau, "A", a);
    flag_check_members(call, a);
    flag_check_members(call, tau);
    return tau;
}

static FLAG_Dim beyond_band(flag_view a, FLAG_Dim k)
{
    return a.n - flag_max(0, flag_min(k, a.n));
}

flag_view flag_check_hermitian_to_band(flag_call *call, FLAG_Obj A, FLAG_Dim k, FLAG_Obj t,
                                       flag_extent_of_steps extent)
{
    const flag_view a = reduced_matrix(call, A, k);
    flag_check_square(call, a);
    taus(call, "t", t, a, beyond_band(a, k), extent == SOME_PANELS ? k : 0);
    return a;
}

flag_view flag_check_general_to_band(flag_call *call, FLAG_Obj A, FLAG_Dim k, FLAG_Obj tu,
                                     FLAG_Obj tv, flag_extent_of_steps extent)
{
    const flag_view a = reduced_matrix(call, A, k);
    flag_check_shapes(call, a.m >= a.n, "A needs at least as many rows as columns");
    const flag_view u = taus(call, "tu", tu, a, a.n, extent == SOME_PANELS ? k : 0);
    const flag_view v = taus(call, "tv", tv, a, flag_min(u.m, beyond_band(a, k)), 0);
    flag_check_apart(call, "tv", v, "tu", u);
    flag_check_members(call, u);
    return a;
}

FLAG_Obj FLAG_Matching_hermitian_to_band(FLAG_Obj A, FLAG_Dim k, FLAG_Obj t)
{
    flag_call call = flag_call_begin_query(__func__);
    flag_check_hermitian_to_band(&call, A, k, t, SOME_PANELS);
    return flag_ok(&call) ? A : (FLAG_Obj){{0}};
}

FLAG_Obj FLAG_Matching_general_to_band(FLAG_Obj A, FLAG_Dim k, FLAG_Obj tu, FLAG_Obj tv)
{
    flag_call call = flag_call_begin_query(__func__);
    flag_check_general_to_band(&call, A, k, tu, tv, SOME_PANELS);
    return flag_ok(&call) ? A : (FLAG_Obj){{0}};
}

FLAG_Error FLAG_QR_expanded_fused(FLAG_Obj A, FLAG_Obj t, FLAG_Obj VU, bool *is_done)
{
    flag_call call = flag_call_begin_batched(__func__);
    flag_op op = {.kind = OP_QR, .c = flag_matrix(&call, "A", A)};
    op.a = flag_taus(&call, t, op.c);
    op.b = flag_matrix(&call, "VU", VU);
    flag_check_shapes(&call, op.b.m == op.c.m && op.b.n == 2 * op.a.m,
                      "VU needs the rows of A, and two columns for each element of t");
    flag_check_apart(&call, "VU", op.b, "A", op.c);
    flag_check_apart(&call, "VU", op.b, "t", op.a);
    flag_check_members(&call, op.c);
    flag_check_members(&call, op.a);
    flag_check_members(&call, op.b);
    if (!flag_check_pointer(&call, "is_done", is_done))
        return call.error;
    const bool runs_on_device = call.context->strategy == FLAG_STRATEGY_DEVICE;
    *is_done = flag_is_empty(op.c) ||
               (runs_on_device && !flag_is_batch(op.c) && flag_fuses_spectral(&call, &op));
    return *is_done ? flag_submit(&call, op) : FLAG_SUCCESS;
}
