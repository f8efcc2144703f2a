/* The checks with which the loops of QR start. A loop over a refused handle takes no step. */
#include <inttypes.h>

#include "core/operand.h"

static FLAG_Obj unless_refused(const flag_call *call, FLAG_Obj A)
{
    return flag_ok(call) ? A : (FLAG_Obj){{0}};
}

FLAG_Obj FLAG_Matching_steps(FLAG_Obj A, FLAG_Obj t)
{
    flag_call call = flag_call_begin_query(__func__);
    flag_some_taus(&call, t, flag_matrix(&call, "A", A));
    return unless_refused(&call, A);
}

FLAG_Obj FLAG_Matching_pivoted_steps(FLAG_Obj A, FLAG_Obj t, FLAG_Obj p)
{
    flag_call call = flag_call_begin_query(__func__);
    const flag_view a = flag_matrix(&call, "A", A), tau = flag_some_taus(&call, t, a);
    const flag_view pivots = flag_pivots(&call, p);
    flag_check_shapes(&call, pivots.m == tau.m, "p must be as long as t");
    flag_check_members(&call, a);
    flag_check_members(&call, tau);
    flag_check_members(&call, pivots);
    flag_check_shapes(&call, a.n < INT32_MAX, "the columns of A must be countable in a FLAG_INT");
    return unless_refused(&call, A);
}

FLAG_Obj FLAG_Matching_stack(FLAG_Obj A, FLAG_Obj t, FLAG_Obj S, FLAG_Dim mb)
{
    flag_call call = flag_call_begin_query(__func__);
    const flag_view a = flag_matrix(&call, "A", A), tau = flag_matrix(&call, "t", t);
    const flag_view s = flag_matrix(&call, "S", S);
    const FLAG_Dim least = flag_max(a.n, 1);
    if (mb < least)
        flag_call_fail(&call, FLAG_ERROR_ARGUMENT,
                       "the block size mb is %" PRId64 "; the least is %" PRId64, mb, least);
    if (flag_check_shapes(&call, a.m >= a.n, "A needs at least as many rows as columns"))
        flag_check_shapes(&call, s.m == flag_max(a.m / mb, 1) * a.n && s.n == a.n,
                          "S needs a square of A's width for each block");
    flag_check_shapes(&call, tau.m == s.m && tau.n == 1, "t must be a column as long as S");
    flag_check_members(&call, a);
    flag_check_members(&call, tau);
    flag_check_members(&call, s);
    flag_check_apart(&call, "t", tau, "A", a);
    flag_check_apart(&call, "S", s, "A", a);
    flag_check_apart(&call, "S", s, "t", tau);
    return unless_refused(&call, S);
}
