#include "narrow_solve.h"

#include "core/operand.h"
#include "leaf.h"
#include "object/batch.h"
#include "schedule/submit.h"

static flag_op with_sides(flag_call *call, flag_op op, FLAG_Obj B, FLAG_Obj X)
{
    op.b = flag_resolve(call, "B", B);
    op.c = flag_resolve(call, "X", X);
    if (flag_is_same(op.b, op.c))
        op.b = (flag_view){0};
    op.failures = flag_failures_of(X);
    op.restarts = true;
    return op;
}

FLAG_Error flag_solve_tridiagonal(flag_call *call, flag_tridiagonal t, FLAG_Obj B, FLAG_Obj X)
{
    flag_op op = {.kind = OP_TRIDIAGONAL, .a = t.main};
    op.alpha.stored = t.lower;
    op.beta.stored = t.upper;
    op = with_sides(call, op, B, X);
    if (flag_ok(call) && flag_is_empty(op.c))
        flag_clear_failures(call, X);
    flag_submit(call, op);
    return flag_expect_failure(call);
}

bool flag_solve_if_fused(flag_call *call, flag_band a, double most_growth, FLAG_Obj B, FLAG_Obj X)
{
    flag_op op = {.kind = OP_SOLVE,
                  .alpha = flag_value(most_growth),
                  .a = a.whole,
                  .pivoting = true,
                  .banded = true,
                  .kl = a.kl,
                  .ku = a.ku};
    op = with_sides(call, op, B, X);
    if (!flag_band_is_fused(call, &op))
        return false;
    flag_submit(call, op);
    flag_expect_failure(call);
    return true;
}

/* The n - 1 elements of an outer diagonal. One of n has a spare element at the `start` or the end.
 */
static flag_view outer_diagonal(flag_call *call, flag_view v, FLAG_Dim n, bool start)
{
    if (!flag_check_shapes(call, v.m == n || v.m == n - 1,
                           "dl and du must be as long as d, or 1 shorter"))
        return v;
    return flag_block(v, start && v.m == n, 0, flag_max(n - 1, 0), 1);
}

FLAG_Error FLAG_Tridiagonal_solve(FLAG_Obj dl, FLAG_Obj d, FLAG_Obj du, FLAG_Obj B, FLAG_Obj X)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    flag_tridiagonal t = {.lower = flag_vector(&call, "dl", dl)};
    t.main = flag_vector(&call, "d", d);
    t.upper = flag_vector(&call, "du", du);
    const flag_view b = flag_matrix(&call, "B", B);
    const flag_view x = flag_matrix(&call, "X", X);
    t.lower = outer_diagonal(&call, t.lower, t.main.m, true);
    t.upper = outer_diagonal(&call, t.upper, t.main.m, false);
    flag_check_shapes(&call, b.m == t.main.m, "B needs a row for each element of d");
    flag_check_shapes(&call, x.m == b.m && x.n == b.n, "X must have the shape of B");
    flag_check_apart(&call, "X", x, "dl", t.lower);
    flag_check_apart(&call, "X", x, "d", t.main);
    flag_check_apart(&call, "X", x, "du", t.upper);
    flag_solve_tridiagonal(&call, t, B, X);
    return flag_scope_close(&scope);
}
