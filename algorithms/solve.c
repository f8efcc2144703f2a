/* The solve in one call, and its report. */
#include <math.h>
#include <string.h>

#include "hazard.h"
#include "lstsq.h"
#include "norm.h"
#include "readback.h"

/* How many epsilons of its norm a matrix may lie from its adjoint, and still be factored by
   Cholesky on request. */
static const double SKEW_OF_ROUNDING = 32.0;

/* The inside of a FLAG_Report. */
typedef struct findings {
    FLAG_Method method;
    double rcond, steps, backward_error, rank;
} findings;

_Static_assert(sizeof(findings) <= sizeof(FLAG_Report), "the findings must fit in a FLAG_Report");

static findings no_findings(void)
{
    return (findings){FLAG_METHOD_AUTO, NAN, NAN, NAN, NAN};
}

typedef struct solver {
    flag_call *call;
    FLAG_Obj A, F, p; /* F starts as a copy of A, and ends as its factors */
    double norm;
    findings found;
} solver;

/* ---- Factoring. Each leaves a failure in the call. ---- */

static void factor_by_cholesky(solver *s)
{
    s->found.method = FLAG_METHOD_CHOL;
    FLAG_Chol(FLAG_LOWER_TRIANGULAR, s->F);
    if (flag_catch_up(s->call))
        FLAG_Chol_rcond(FLAG_LOWER_TRIANGULAR, s->F, FLAG_Scalar(s->norm), &s->found.rcond);
}

static void factor_by_lu(solver *s)
{
    s->found.method = FLAG_METHOD_LU;
    FLAG_LU_piv(s->F, s->p);
    if (flag_catch_up(s->call))
        FLAG_LU_rcond(FLAG_NO_TRANSPOSE, s->F, FLAG_Scalar(s->norm), &s->found.rcond);
    else if (s->call->error == FLAG_ERROR_SINGULAR)
        s->found.rcond = 0.0;
}

static void factor_if_hermitian(solver *s)
{
    const double skew = flag_skew_norm(s->call, s->F);
    if (skew > SKEW_OF_ROUNDING * flag_epsilon(s->call->type) * s->norm)
        flag_call_fail(s->call, FLAG_ERROR_ARGUMENT,
                       "Cholesky needs a Hermitian A, but |A - A^H| is %.2g times |A|",
                       skew / s->norm);
    if (flag_ok(s->call))
        factor_by_cholesky(s);
}

static void factor_as_suits(solver *s)
{
    if (flag_skew_norm(s->call, s->F) == 0.0) {
        factor_by_cholesky(s);
        if (s->call->error != FLAG_ERROR_NOT_POSITIVE_DEFINITE)
            return;
        FLAG_Status_clear(); /* that of this scope alone */
        s->call->error = FLAG_Copy(s->A, s->F);
    }
    if (flag_ok(s->call))
        factor_by_lu(s);
}

static bool factor(solver *s, FLAG_Method method)
{
    if (flag_ok(s->call))
        FLAG_Copy(s->A, s->F);
    s->norm = flag_general_norm(s->call, FLAG_NO_TRANSPOSE, s->F);
    if (!flag_ok(s->call))
        return false;
    if (method == FLAG_METHOD_AUTO)
        factor_as_suits(s);
    else if (method == FLAG_METHOD_CHOL)
        factor_if_hermitian(s);
    else
        factor_by_lu(s);
    return flag_catch_up(s->call);
}

/* ---- Solving ---- */

static bool substitute(const solver *s, FLAG_Obj B, FLAG_Obj X)
{
    if (s->found.method == FLAG_METHOD_CHOL)
        FLAG_Chol_solve(FLAG_LOWER_TRIANGULAR, s->F, B, X);
    else
        FLAG_LU_piv_solve(s->F, s->p, B, X);
    return flag_catch_up(s->call);
}

static void substitute_and_refine(solver *s, FLAG_Obj B, FLAG_Obj X)
{
    if (!substitute(s, B, X))
        return;
    int steps = 0;
    double *error = &s->found.backward_error;
    if (s->found.method == FLAG_METHOD_CHOL)
        FLAG_Chol_refine(FLAG_LOWER_TRIANGULAR, s->A, s->F, B, X, &steps, error);
    else
        FLAG_LU_piv_refine(FLAG_NO_TRANSPOSE, s->A, s->F, s->p, B, X, &steps, error);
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

static findings solve_square(flag_call *call, FLAG_Method method, FLAG_Refinement refinement,
                             FLAG_Obj A, FLAG_Obj B, FLAG_Obj X)
{
    const flag_view a = flag_check_system(call, A, B, X);
    solver s = {.call = call, .A = A, .found = no_findings()};
    s.F = flag_workspace(call, a.type, a.m, a.n);
    s.p = flag_workspace(call, FLAG_INT, a.m, 1);
    if (factor(&s, method)) {
        if (refinement == FLAG_REFINE)
            solve_with_refinement(&s, B, X);
        else
            substitute(&s, B, X);
    }
    flag_workspace_free(&s.p);
    flag_workspace_free(&s.F);
    return s.found;
}

static findings solve_by_qr(flag_call *call, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X)
{
    findings found = no_findings();
    flag_check_least_squares(call, A, B, X);
    if (!flag_ok(call))
        return found;
    found.method = FLAG_METHOD_QR;
    const FLAG_Dim rank =
        flag_least_squares(call, A, B, X, FLAG_RANK_TOLERANCE, NULL, &found.rcond);
    if (flag_ok(call))
        found.rank = (double)rank;
    return found;
}

FLAG_Error FLAG_Solve(FLAG_Method method, FLAG_Refinement refinement, FLAG_Obj A, FLAG_Obj B,
                      FLAG_Obj X, FLAG_Report *report)
{
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin(__func__);
    FLAG_CHECK_CONSTANT(&call, method, FLAG_METHOD_AUTO, FLAG_METHOD_QR);
    FLAG_CHECK_CONSTANT(&call, refinement, FLAG_NO_REFINE, FLAG_REFINE);
    const bool is_square = FLAG_Obj_length(A) == FLAG_Obj_width(A);
    const findings found = method == FLAG_METHOD_QR || (method == FLAG_METHOD_AUTO && !is_square)
                               ? solve_by_qr(&call, A, B, X)
                               : solve_square(&call, method, refinement, A, B, X);
    if (flag_catch_up(&call) && is_square && found.rcond < flag_epsilon(call.type))
        flag_call_fail(&call, FLAG_WARNING_ILL_CONDITIONED, "%s: rcond is %.2g",
                       FLAG_Error_string(FLAG_WARNING_ILL_CONDITIONED), found.rcond);

    if (report != NULL) {
        *report = (FLAG_Report){{0}};
        memcpy(report, &found, sizeof found);
    }
    return flag_scope_close(&scope);
}

/* ---- The report. Reading it needs no context. ---- */

static findings unwrap(const char *name, const FLAG_Report *report)
{
    findings found = no_findings();
    if (report != NULL)
        memcpy(&found, report, sizeof found);
    else
        flag_fail(FLAG_ERROR_ARGUMENT, name, "report is NULL");
    return found;
}

FLAG_Method FLAG_Report_method(const FLAG_Report *report)
{
    return unwrap(__func__, report).method;
}

double FLAG_Report_figure(const FLAG_Report *report, FLAG_Figure figure)
{
    const findings found = unwrap(__func__, report);
    switch (figure) {
    case FLAG_FIGURE_RCOND:
        return found.rcond;
    case FLAG_FIGURE_STEPS:
        return found.steps;
    case FLAG_FIGURE_BACKWARD_ERROR:
        return found.backward_error;
    case FLAG_FIGURE_RANK:
        return found.rank;
    }
    flag_fail(FLAG_ERROR_ARGUMENT, __func__, "figure is %d, not a FLAG_Figure", figure);
    return NAN;
}
