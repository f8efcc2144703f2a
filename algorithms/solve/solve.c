/* The solve in one call. */
#include "solve.h"

#include <math.h>

#include "common/columns.h"
#include "common/norm.h"
#include "common/readback.h"
#include "core/constant.h"
#include "core/operand.h"
#include "factor/band_factor.h"
#include "lstsq/lstsq.h"
#include "members.h"
#include "object/workspace.h"
#include "square.h"

/* A X = B, with the 1-norm of A. */
typedef struct equations {
    FLAG_Obj A, B;
    double norm;
    bool reports; /* whether the caller wants the findings */
} equations;

static void check_operands(flag_call *call, FLAG_Method method, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X)
{
    if (FLAG_Obj_is_band(A) && method != FLAG_METHOD_LDL) {
        const flag_band a = flag_check_band_system(call, A, B, X);
        if (!flag_asks_for_qr(method, A))
            flag_check_square(call, a.whole);
    } else if (flag_asks_for_qr(method, A)) {
        flag_check_least_squares(call, A, B, X);
    } else {
        flag_check_system(call, A, B, X);
    }
}

/* ---- Scaling. A factor that A and B share leaves X as it is. ---- */

/* Workspace that holds scale A, and is a band if A is. */
static FLAG_Obj scaled_copy(flag_call *call, double scale, FLAG_Obj A)
{
    const flag_band a = flag_band_matrix(call, "A", A);
    const FLAG_Dim m = a.whole.m, n = a.whole.n;
    const FLAG_Obj S = FLAG_Obj_is_band(A) ? flag_band_workspace(call, call->type, m, n, a.kl, a.ku)
                                           : flag_workspace(call, call->type, m, n);
    const flag_view s = flag_band_matrix(call, "workspace", S).whole;
    const flag_op steps[] = {{.kind = OP_FILL, .alpha = flag_value(0.0), .c = s},
                             {.kind = OP_AXPY, .alpha = flag_value(scale), .a = a.whole, .c = s}};
    for (size_t k = 0; k < sizeof steps / sizeof *steps; k++)
        flag_submit_on_band(call, steps[k], a.kl, a.ku);
    return S;
}

/* ---- Solving, for an X apart from B ---- */

static flag_findings solve_by_qr(flag_call *call, FLAG_Method method, equations e, FLAG_Obj X)
{
    flag_findings found = flag_no_findings();
    bool as_band = FLAG_Obj_is_band(e.A);
    const FLAG_Dim rank =
        as_band ? flag_band_least_squares(call, e.A, e.B, X, &found.rcond, &as_band)
                : flag_least_squares(call, e.A, e.B, X, FLAG_RANK_TOLERANCE, NULL, &found.rcond);
    found.method = as_band && flag_is_open(method) ? FLAG_METHOD_BAND : FLAG_METHOD_QR;
    if (flag_catch_up(call) && !flag_is_finite(call, X))
        flag_refuse_overflow(call);
    if (flag_ok(call))
        found.rank = (double)rank;
    return found;
}

static flag_findings solve(flag_call *call, FLAG_Method method, FLAG_Refinement refinement,
                           equations e, FLAG_Obj X)
{
    flag_findings found = flag_no_findings();
    if (!flag_ok(call) ||
        (!flag_asks_for_qr(method, e.A) &&
         flag_solve_square(call, method, refinement, e.A, e.norm, e.B, X, e.reports, &found)))
        return found;
    return solve_by_qr(call, method, e, X);
}

static flag_findings solve_in_range(flag_call *call, FLAG_Method method, FLAG_Refinement refinement,
                                    equations e, FLAG_Obj X)
{
    const FLAG_Obj A = e.A, B = e.B;
    e.norm = flag_general_norm(call, FLAG_NO_TRANSPOSE, A);
    const double largest = flag_largest_in_band(call, flag_band_matrix(call, "B", B));
    if (!isfinite(largest))
        flag_call_fail(call, FLAG_ERROR_ARGUMENT, "B holds a NaN or an infinity");
    const double scale = flag_ok(call) ? flag_safe_scale(call->type, e.norm, largest) : 1.0;

    /* Scaling down costs the smallest elements some digits, so it waits for an overflow. */
    if (scale == 1.0 || (scale < 1.0 && isfinite(e.norm))) {
        const flag_findings found = solve(call, method, refinement, e, X);
        if (scale == 1.0 || !flag_take_back(call, FLAG_ERROR_SINGULAR))
            return found;
    }

    e.A = scaled_copy(call, scale, A);
    e.B = scaled_copy(call, scale, B);
    e.norm = flag_general_norm(call, FLAG_NO_TRANSPOSE, e.A);
    const flag_findings found = solve(call, method, refinement, e, X);
    flag_workspace_free(&e.B);
    flag_workspace_free(&e.A);
    return found;
}

static bool is_ill_conditioned(flag_call *call, FLAG_Obj A, flag_findings found)
{
    return flag_catch_up(call) && FLAG_Obj_length(A) == FLAG_Obj_width(A) &&
           found.rcond < flag_least_rcond(A);
}

static flag_findings solve_matrix(flag_call *call, FLAG_Method method, FLAG_Refinement refinement,
                                  equations e, FLAG_Obj X, flag_other_way *other)
{
    /* X is written last, since it may be B, and a failure leaves it as it is. */
    FLAG_Obj Y = flag_workspace(call, call->type, FLAG_Obj_length(X), FLAG_Obj_width(X));
    flag_findings found =
        flag_ok(call) ? solve_in_range(call, method, refinement, e, Y) : flag_no_findings();
    if (other != NULL && is_ill_conditioned(call, e.A, found))
        other(call, method, e.A, e.B, Y, &found);
    if (flag_catch_up(call))
        FLAG_Copy(Y, X);
    flag_workspace_free(&Y);

    if (is_ill_conditioned(call, e.A, found))
        flag_call_fail(call, FLAG_WARNING_ILL_CONDITIONED, "%s: rcond is %.2g",
                       FLAG_Error_string(FLAG_WARNING_ILL_CONDITIONED), found.rcond);
    return found;
}

flag_findings flag_solve_refined(flag_call *call, FLAG_Method method, FLAG_Obj A, FLAG_Obj B,
                                 FLAG_Obj X, bool reports, flag_other_way *other)
{
    return solve_matrix(call, method, FLAG_REFINE, (equations){A, B, .reports = reports}, X, other);
}

/* One of the two reports is NULL. */
static FLAG_Error check_and_solve(const char *name, flag_request r, FLAG_Report *each,
                                  FLAG_Report *worst)
{
    const flag_scope scope = flag_scope_open_idle(name);
    flag_call call = flag_call_begin_batched(name);
    const FLAG_Method method = r.method;
    const FLAG_Refinement refinement = r.refinement;
    FLAG_CHECK_CONSTANT(&call, method, FLAG_METHOD_AUTO, FLAG_METHOD_LDL);
    FLAG_CHECK_CONSTANT(&call, refinement, FLAG_NO_REFINE, FLAG_REFINE);
    const bool has_members =
        FLAG_Obj_is_batch(r.A) || FLAG_Obj_is_batch(r.B) || FLAG_Obj_is_batch(r.X);
    if (method == FLAG_METHOD_BAND && !FLAG_Obj_is_band(r.A) && !has_members)
        r.A = flag_narrowest_band(&call, r.A);
    check_operands(&call, method, r.A, r.B, r.X);
    FLAG_Report *const report = each != NULL ? each : worst;
    const equations e = {r.A, r.B, .reports = report != NULL};
    if (has_members)
        flag_solve_members(&call, r, each, worst);
    else
        flag_report_fill(report, solve_matrix(&call, method, refinement, e, r.X, NULL));
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Solve(FLAG_Method method, FLAG_Refinement refinement, FLAG_Obj A, FLAG_Obj B,
                      FLAG_Obj X, FLAG_Report *report)
{
    const flag_request request = {method, refinement, A, B, X, .alone = FLAG_Solve};
    return check_and_solve(__func__, request, NULL, report);
}

FLAG_Error FLAG_Batch_solve(FLAG_Method method, FLAG_Refinement refinement, FLAG_Obj A, FLAG_Obj B,
                            FLAG_Obj X, FLAG_Report *reports)
{
    const flag_request request = {method, refinement, A, B, X, .alone = FLAG_Solve};
    return check_and_solve(__func__, request, reports, NULL);
}
