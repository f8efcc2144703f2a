/* The least squares that users call. */
#include "batch_lstsq.h"
#include "core/operand.h"
#include "lstsq.h"
#include "schedule/hazard.h"

flag_view flag_check_least_squares(flag_call *call, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X)
{
    const flag_view a = flag_matrix(call, "A", A);
    const flag_view b = flag_matrix(call, "B", B);
    const flag_view x = flag_matrix(call, "X", X);
    flag_check_shapes(call, b.m == a.m, "B must have the rows of A");
    flag_check_shapes(call, x.m == a.n && x.n == b.n,
                      "X needs a row for each column of A, and the columns of B");
    flag_check_shapes(call, a.n < INT32_MAX, "the columns of A must be countable in a FLAG_INT");
    flag_check_members(call, x);
    flag_check_apart(call, "X", x, "A", a);
    return a;
}

void flag_check_residuals(flag_call *call, FLAG_Obj residuals, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X)
{
    const flag_view r = flag_object(call, "residuals", residuals), b = flag_resolve(call, "B", B);
    if (r.type != flag_type_real(call->type))
        flag_call_fail(call, FLAG_ERROR_TYPE, "residuals must have the real type of A");
    flag_check_shapes(call, flag_min(r.m, r.n) <= 1 && r.m * r.n == b.n,
                      "residuals must be a vector with an element for each column of B");
    flag_check_members(call, r);
    flag_check_members(call, flag_resolve(call, "X", X));
    if (flag_overlap(r, flag_resolve(call, "A", A)) || flag_overlap(r, b) ||
        flag_overlap(r, flag_resolve(call, "X", X)))
        flag_call_fail(call, FLAG_ERROR_ARGUMENT, "residuals overlaps A, B or X");
}

static FLAG_Error fit(const char *name, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X, double tolerance,
                      flag_ranks ranks, const FLAG_Obj *residuals)
{
    const flag_scope scope = flag_scope_open_idle(name);
    flag_call call = flag_call_begin_batched(name);
    flag_check_least_squares(&call, A, B, X);
    if (residuals != NULL)
        flag_check_residuals(&call, *residuals, A, B, X);
    if (call.batch_source != NULL) {
        flag_batch_least_squares(&call, A, B, X, tolerance, ranks, residuals);
    } else {
        const FLAG_Dim found = flag_least_squares(&call, A, B, X, tolerance, residuals, NULL);
        if (flag_ok(&call))
            flag_note_rank(ranks, 0, found);
    }
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Lstsq(FLAG_Obj A, FLAG_Obj B, FLAG_Obj X, double tolerance, FLAG_Dim *rank,
                      const FLAG_Obj *residuals)
{
    return fit(__func__, A, B, X, tolerance, (flag_ranks){.least = rank}, residuals);
}

FLAG_Error FLAG_Batch_lstsq(FLAG_Obj A, FLAG_Obj B, FLAG_Obj X, double tolerance, FLAG_Dim *ranks,
                            const FLAG_Obj *residuals)
{
    return fit(__func__, A, B, X, tolerance, (flag_ranks){.each = ranks}, residuals);
}
