/* Least squares with constraints: the public calls, which work on copies. */
#include <inttypes.h>
#include <math.h>

#include "columns.h"
#include "heap.h"
#include "nnls.h"
#include "qp.h"
#include "readback.h"
#include "slice.h"

/* Gives A. */
static flag_view check_objective(flag_call *call, FLAG_Obj A, FLAG_Obj b, FLAG_Obj x)
{
    const flag_view a = flag_matrix(call, "A", A);
    const FLAG_Dim m = flag_vector(call, "b", b).m, n = flag_vector(call, "x", x).m;
    flag_check_shapes(call, m == a.m, "b needs an element for each row of A");
    flag_check_shapes(call, n == a.n, "x needs an element for each column of A");
    return a;
}

static void check_doubles(flag_call *call)
{
    if (call->type != FLAG_DOUBLE)
        flag_call_fail(call, FLAG_ERROR_TYPE, "A must be FLAG_DOUBLE");
}

static void check_finite(flag_call *call, const char *names, flag_extremes norms)
{
    if (isnan(norms.most))
        flag_call_fail(call, FLAG_ERROR_ARGUMENT,
                       "%s holds a NaN or an infinity, or numbers whose norm overflows", names);
}

/* [A b] in workspace. */
static FLAG_Obj augmented(flag_call *call, FLAG_Obj A, FLAG_Obj b)
{
    const FLAG_Dim n = FLAG_Obj_width(A);
    const FLAG_Obj Ab = flag_workspace(call, call->type, FLAG_Obj_length(A), n + 1);
    if (flag_ok(call)) {
        FLAG_Copy(A, flag_first_columns(Ab, n));
        FLAG_Copy(flag_as_column(b), flag_column_of(Ab, n));
    }
    return Ab;
}

/* ---- Linear constraints ---- */

/* A and b are brought near 1, so that the squares of their scale stay in range. */
static void solve_program(flag_qp *qp, FLAG_Obj x, const FLAG_Obj *multipliers)
{
    flag_call *call = qp->call;
    check_finite(call, "C", flag_extreme_norms(call, qp->N));
    check_finite(call, "d", flag_extreme_norms(call, qp->d));
    check_finite(call, "A or b", flag_extreme_norms(call, qp->Ab));
    const double largest =
        flag_extreme_norms(call, flag_first_columns(qp->Ab, FLAG_Obj_length(qp->x))).most;
    if (!flag_ok(call))
        return;
    const FLAG_Obj scale = FLAG_Scalar(largest > 0.0 ? ldexp(1.0, ilogb(largest)) : 1.0);
    FLAG_Inv_scal(scale, qp->Ab);

    const flag_qp_verdict verdict = flag_qp_solve(qp);
    if (verdict == QP_INCONSISTENT)
        flag_call_fail(call, FLAG_ERROR_INFEASIBLE, "the constraints contradict each other");
    else if (verdict == QP_SINGULAR)
        flag_call_fail(call, FLAG_ERROR_SINGULAR,
                       "x is not unique: A lacks full rank on what the equalities leave free");
    if (flag_ok(call) && multipliers != NULL) {
        FLAG_Scal(scale, qp->multipliers);
        FLAG_Scal(scale, qp->multipliers);
        call->error = FLAG_Copy(qp->multipliers, flag_as_column(*multipliers));
    }
    if (flag_ok(call))
        FLAG_Copy(qp->x, flag_as_column(x));
}

static void constrain(flag_call *call, FLAG_Obj A, FLAG_Obj b, FLAG_Obj C, FLAG_Obj d,
                      FLAG_Dim equalities, FLAG_Obj x, const FLAG_Obj *multipliers)
{
    const FLAG_Dim n = FLAG_Obj_width(A);
    const flag_view c = flag_matrix(call, "C", C);
    const FLAG_Dim count = flag_vector(call, "d", d).m;
    flag_check_shapes(call, c.n == n, "C must have the columns of A");
    flag_check_shapes(call, count == c.m, "d needs an element for each row of C");
    if (multipliers != NULL)
        flag_check_shapes(call, flag_vector(call, "multipliers", *multipliers).m == count,
                          "there must be a multiplier for each row of C");
    if (equalities < 0 || equalities > count)
        flag_call_fail(call, FLAG_ERROR_ARGUMENT,
                       "equalities is %" PRId64 ", but C has %" PRId64 " rows", equalities, count);

    flag_qp qp = {.call = call, .qr = FLAG_QR, .equalities = equalities};
    qp.Ab = augmented(call, A, b);
    qp.N = flag_workspace(call, call->type, n, count);
    qp.d = flag_workspace(call, call->type, count, 1);
    qp.x = flag_workspace(call, call->type, n, 1);
    qp.multipliers = flag_workspace(call, call->type, count, 1);
    qp.binds = flag_host_array(call, count - equalities, sizeof *qp.binds);
    if (flag_ok(call)) {
        FLAG_Copyt(FLAG_CONJ_TRANSPOSE, C, qp.N);
        FLAG_Copy(flag_as_column(d), qp.d);
        solve_program(&qp, x, multipliers);
    }
    flag_heap_release(qp.binds);
    FLAG_Obj *const objects[] = {&qp.multipliers, &qp.x, &qp.d, &qp.N, &qp.Ab};
    for (size_t k = 0; k < sizeof objects / sizeof(FLAG_Obj *); k++)
        flag_workspace_free(objects[k]);
}

FLAG_Error FLAG_LSE(FLAG_Obj A, FLAG_Obj b, FLAG_Obj C, FLAG_Obj d, FLAG_Obj x,
                    const FLAG_Obj *multipliers)
{
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin(__func__);
    check_objective(&call, A, b, x);
    constrain(&call, A, b, C, d, FLAG_Obj_length(C), x, multipliers);
    flag_catch_up(&call);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_LSI(FLAG_Obj A, FLAG_Obj b, FLAG_Obj C, FLAG_Obj d, FLAG_Dim equalities, FLAG_Obj x,
                    const FLAG_Obj *multipliers)
{
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin(__func__);
    check_objective(&call, A, b, x);
    check_doubles(&call);
    constrain(&call, A, b, C, d, equalities, x, multipliers);
    flag_catch_up(&call);
    return flag_scope_close(&scope);
}

/* ---- Non-negative unknowns ---- */

/* `scales` takes those of the columns of [A b], and `values` has room for twice as many. */
static double solve_nonnegative(flag_call *call, FLAG_Obj Ab, FLAG_Obj scales, double *values,
                                FLAG_Obj x)
{
    const FLAG_Dim n = FLAG_Obj_width(Ab) - 1;
    double *factors = values + n + 1;
    check_finite(call, "A or b", flag_equilibrate(call, Ab, scales));
    flag_get_doubles(call, scales, factors);

    flag_subset subset =
        flag_subset_open(call, FLAG_QR, flag_first_columns(Ab, n), flag_column_of(Ab, n));
    flag_nonnegative(&subset, values);
    flag_subset_close(&subset);
    if (!flag_catch_up(call))
        return NAN;
    for (FLAG_Dim j = 0; j < n; j++)
        values[j] = ldexp(values[j], ilogb(factors[j]) - ilogb(factors[n]));
    const FLAG_Obj column = flag_as_column(x);
    call->error = FLAG_Obj_set_from_buffer(values, &column);
    return subset.residual / factors[n];
}

FLAG_Error FLAG_NNLS(FLAG_Obj A, FLAG_Obj b, FLAG_Obj x, double *residual)
{
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin(__func__);
    const FLAG_Dim n = check_objective(&call, A, b, x).n;
    check_doubles(&call);
    FLAG_Obj Ab = augmented(&call, A, b), scales = flag_workspace(&call, FLAG_DOUBLE, n + 1, 1);
    double *values = flag_host_array(&call, n + 1, 2 * sizeof *values);
    const double least = flag_ok(&call) ? solve_nonnegative(&call, Ab, scales, values, x) : NAN;
    if (residual != NULL)
        *residual = least;
    flag_heap_release(values);
    flag_workspace_free(&scales);
    flag_workspace_free(&Ab);
    return flag_scope_close(&scope);
}
