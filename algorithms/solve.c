/* The solve in one call. */
#include "band_factor.h"
#include "hazard.h"
#include "lstsq.h"
#include "norm.h"
#include "parts.h"
#include "readback.h"
#include "report.h"
#include "system.h"

/* From here on a GPU solves a narrow band several times in parts before it has factored it once. */
enum { LEAST_ROWS_FOR_PARTS = 4096 };

/* Whether the choice of the factorization is left to the library. */
static bool is_open(FLAG_Method method)
{
    return method == FLAG_METHOD_AUTO || method == FLAG_METHOD_BAND;
}

typedef struct solver {
    flag_call *call;
    flag_system M; /* its F starts as a copy of A, and ends as the factors */
    bool is_band;
    double norm;
    flag_findings found;
} solver;

/* ---- Factoring. Each leaves a failure in the call. ---- */

static bool copy_matrix(const solver *s)
{
    if (flag_ok(s->call))
        s->call->error = (s->is_band ? FLAG_Band_copy : FLAG_Copy)(s->M.A, s->M.F);
    return flag_ok(s->call);
}

static void factor_by_cholesky(solver *s)
{
    s->found.method = FLAG_METHOD_CHOL;
    s->M.means = s->is_band ? BY_BAND_CHOL : BY_CHOL;
    (s->is_band ? FLAG_Band_Chol : FLAG_Chol)(s->M.uplo, s->M.F);
    if (flag_catch_up(s->call))
        flag_system_rcond(s->call, &s->M, s->norm, &s->found.rcond);
}

static void factor_by_lu(solver *s)
{
    s->found.method = FLAG_METHOD_LU;
    s->M.means = s->is_band ? BY_BAND_LU : BY_LU;
    (s->is_band ? FLAG_Band_LU : FLAG_LU_piv)(s->M.F, s->M.p);
    if (flag_catch_up(s->call))
        flag_system_rcond(s->call, &s->M, s->norm, &s->found.rcond);
    else if (s->call->error == FLAG_ERROR_SINGULAR)
        s->found.rcond = 0.0;
}

static void factor_as_suits(solver *s)
{
    if (flag_is_hermitian(s->call, s->M.F)) {
        factor_by_cholesky(s);
        if (!flag_take_back(s->call, FLAG_ERROR_NOT_POSITIVE_DEFINITE))
            return;
        copy_matrix(s);
    }
    if (flag_ok(s->call))
        factor_by_lu(s);
}

/* Returns whether the band needs no factors. One that is close to singular does: they show where,
   and take no harm from columns of different sizes. */
static bool prepare_parts(solver *s, flag_band a)
{
    const FLAG_Context *context = s->call->context;
    if (flag_is_host(context) || context->strategy != FLAG_STRATEGY_DEVICE ||
        a.whole.n < LEAST_ROWS_FOR_PARTS || a.kl + a.ku > flag_widest_part(a.whole.type))
        return false;
    double rcond = 0.0;
    s->M.means = BY_PARTS;
    flag_system_rcond(s->call, &s->M, flag_general_norm(s->call, FLAG_NO_TRANSPOSE, s->M.A),
                      &rcond);
    if (flag_take_back(s->call, FLAG_ERROR_SINGULAR) || rcond < flag_epsilon(a.whole.type))
        return false;
    s->found.method = FLAG_METHOD_BAND;
    s->found.rcond = rcond;
    return true;
}

static bool factor(solver *s, FLAG_Method method, flag_band a)
{
    if (s->is_band && is_open(method) && prepare_parts(s, a))
        return true;
    const FLAG_Dim n = a.whole.n;
    s->M.F = s->is_band ? flag_band_workspace(s->call, a.whole.type, n, n, a.kl, a.ku)
                        : flag_workspace(s->call, a.whole.type, n, n);
    s->M.p = flag_workspace(s->call, FLAG_INT, n, 1);
    copy_matrix(s);
    s->norm = flag_general_norm(s->call, FLAG_NO_TRANSPOSE, s->M.F);
    if (!flag_ok(s->call))
        return false;
    if (is_open(method))
        factor_as_suits(s);
    else if (method == FLAG_METHOD_LU)
        factor_by_lu(s);
    else if (flag_check_hermitian(s->call, s->M.F, s->norm))
        factor_by_cholesky(s);
    return flag_catch_up(s->call);
}

/* ---- Solving ---- */

static bool substitute(const solver *s, FLAG_Obj B, FLAG_Obj X)
{
    flag_system_solve(&s->M, false, B, X);
    return flag_catch_up(s->call);
}

static void substitute_and_refine(solver *s, FLAG_Obj B, FLAG_Obj X)
{
    if (!substitute(s, B, X))
        return;
    int steps = 0;
    flag_system_refine(s->call, &s->M, B, X, &steps, &s->found.backward_error);
    if (flag_catch_up(s->call))
        s->found.steps = steps;
}

/* Refinement needs B after X is written. */
static void solve_with_refinement(solver *s, FLAG_Obj B, FLAG_Obj X)
{
    const flag_view b = flag_resolve(s->call, "B", B);
    if (!flag_overlap(b, flag_resolve(s->call, "X", X))) {
        substitute_and_refine(s, B, X);
        return;
    }
    FLAG_Obj kept = flag_workspace(s->call, b.type, b.m, b.n);
    if (flag_ok(s->call) && FLAG_Copy(B, kept) == FLAG_SUCCESS)
        substitute_and_refine(s, kept, X);
    flag_workspace_free(&kept);
}

static flag_findings solve_square(flag_call *call, FLAG_Method method, FLAG_Refinement refinement,
                                  FLAG_Obj A, FLAG_Obj B, FLAG_Obj X)
{
    solver s = {.call = call,
                .M = {.uplo = FLAG_LOWER_TRIANGULAR, .trans = FLAG_NO_TRANSPOSE, .A = A},
                .is_band = FLAG_Obj_is_band(A),
                .found = flag_no_findings()};
    const flag_band a = s.is_band ? flag_check_band_system(call, A, B, X)
                                  : (flag_band){.whole = flag_check_system(call, A, B, X)};
    if (flag_check_square(call, a.whole) && factor(&s, method, a)) {
        if (refinement == FLAG_REFINE)
            solve_with_refinement(&s, B, X);
        else
            substitute(&s, B, X);
    }
    flag_workspace_free(&s.M.p);
    flag_workspace_free(&s.M.F);
    if (s.is_band && is_open(method) && s.found.method != FLAG_METHOD_AUTO)
        s.found.method = FLAG_METHOD_BAND;
    return s.found;
}

static flag_findings solve_by_qr(flag_call *call, FLAG_Method method, FLAG_Obj A, FLAG_Obj B,
                                 FLAG_Obj X)
{
    flag_findings found = flag_no_findings();
    bool as_band = FLAG_Obj_is_band(A);
    if (as_band)
        flag_check_band_system(call, A, B, X);
    else
        flag_check_least_squares(call, A, B, X);
    if (!flag_ok(call))
        return found;
    const FLAG_Dim rank =
        as_band ? flag_band_least_squares(call, A, B, X, &found.rcond, &as_band)
                : flag_least_squares(call, A, B, X, FLAG_RANK_TOLERANCE, NULL, &found.rcond);
    found.method = as_band && is_open(method) ? FLAG_METHOD_BAND : FLAG_METHOD_QR;
    if (flag_ok(call))
        found.rank = (double)rank;
    return found;
}

FLAG_Error FLAG_Solve(FLAG_Method method, FLAG_Refinement refinement, FLAG_Obj A, FLAG_Obj B,
                      FLAG_Obj X, FLAG_Report *report)
{
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin(__func__);
    FLAG_CHECK_CONSTANT(&call, method, FLAG_METHOD_AUTO, FLAG_METHOD_BAND);
    FLAG_CHECK_CONSTANT(&call, refinement, FLAG_NO_REFINE, FLAG_REFINE);
    if (method == FLAG_METHOD_BAND && !FLAG_Obj_is_band(A))
        A = flag_narrowest_band(&call, A);
    const bool is_square = FLAG_Obj_length(A) == FLAG_Obj_width(A);
    const flag_findings found = method == FLAG_METHOD_QR || (is_open(method) && !is_square)
                                    ? solve_by_qr(&call, method, A, B, X)
                                    : solve_square(&call, method, refinement, A, B, X);
    if (flag_catch_up(&call) && is_square && found.rcond < flag_epsilon(call.type))
        flag_call_fail(&call, FLAG_WARNING_ILL_CONDITIONED, "%s: rcond is %.2g",
                       FLAG_Error_string(FLAG_WARNING_ILL_CONDITIONED), found.rcond);
    flag_report_fill(report, found);
    return flag_scope_close(&scope);
}
