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

static void check_finite(flag_call *call, const char *names, flag_extremes norms)
{
    if (isnan(norms.most))
        flag_call_fail(call, FLAG_ERROR_ARGUMENT,
                       "%s holds a NaN or an infinity, or numbers whose norm overflows", names);
}

static void fail_by_overflow(flag_call *call)
{
    flag_call_fail(call, FLAG_ERROR_NO_CONVERGENCE,
                   "x overflows, since b is so much larger than A");
}

/* Ab := [A b] */
static void join(FLAG_Obj A, FLAG_Obj b, FLAG_Obj Ab)
{
    FLAG_Copy(A, flag_first_columns(Ab, FLAG_Obj_width(A)));
    FLAG_Copy(flag_as_column(b), flag_column_of(Ab, FLAG_Obj_width(A)));
}

/* ---- Linear constraints ---- */

/* The share of its terms by which a solution may miss an inequality. */
static const double MOST_MISS = 0x1p-26;

/* How many times their rounding errors inequalities are eased by, in turn, if they can be met and
   yet an ill-conditioned A makes them seem to contradict each other. */
static const double DOUBTS[] = {0x1p4, 0x1p8, 0x1p12, 0x1p16};

typedef struct program {
    flag_qp qp; /* its objects are copies, which each solve uses up */
    FLAG_Obj A, b, C, d;
    double scale; /* brings A near 1, so that its squares stay in range */
    double reach; /* |b| / |A|, a size for an x that is 0 but for rounding */
} program;

static void copy_constraints(const program *p)
{
    FLAG_Copyt(FLAG_CONJ_TRANSPOSE, p->C, p->qp.N);
    FLAG_Copy(flag_as_column(p->d), p->qp.d);
}

static void copy_objective(const program *p)
{
    join(p->A, p->b, p->qp.Ab);
    FLAG_Inv_scal(FLAG_Scalar(p->scale), p->qp.Ab);
}

/* Makes the first copies, and returns whether they can be solved. */
static bool pose(program *p)
{
    flag_call *call = p->qp.call;
    const FLAG_Dim n = FLAG_Obj_width(p->A);
    copy_constraints(p);
    join(p->A, p->b, p->qp.Ab);
    check_finite(call, "C", flag_extreme_norms(call, p->qp.N));
    check_finite(call, "d", flag_extreme_norms(call, p->qp.d));
    check_finite(call, "A or b", flag_extreme_norms(call, p->qp.Ab));
    const double largest = flag_extreme_norms(call, flag_first_columns(p->qp.Ab, n)).most;
    if (!flag_ok(call))
        return false;
    p->scale = largest > 0.0 ? ldexp(1.0, ilogb(largest)) : 1.0;
    FLAG_Inv_scal(FLAG_Scalar(p->scale), p->qp.Ab);
    p->reach = flag_extreme_norms(call, flag_column_of(p->qp.Ab, n)).most;
    if (isnan(p->reach))
        fail_by_overflow(call);
    return flag_ok(call);
}

/* Judges the constraints alone, by looking for the shortest x that meets them. */
static bool can_be_met(const program *p)
{
    const FLAG_Dim n = FLAG_Obj_width(p->A);
    flag_qp nearest = p->qp;
    nearest.Ab = flag_workspace(nearest.call, FLAG_DOUBLE, n, n + 1);
    bool is_met = flag_ok(nearest.call);
    if (is_met) {
        FLAG_Set_to_identity(nearest.Ab);
        copy_constraints(p);
        is_met = flag_qp_solve(&nearest) == QP_SOLVED;
    }
    flag_workspace_free(&nearest.Ab);
    return is_met && flag_ok(nearest.call);
}

/* The solve sees the inequalities through the inverse of A, and so may be wrong about them. */
static bool meets_inequalities(const program *p, double norm_of_x)
{
    const flag_qp *qp = &p->qp;
    const FLAG_Dim count = FLAG_Obj_length(qp->d);
    double *room = flag_host_array(qp->call, count, 3 * sizeof *room);
    if (room == NULL)
        return false;
    double *bounds = room + count, *norms = bounds + count;
    copy_constraints(p);
    flag_get_doubles(qp->call, qp->d, bounds);
    FLAG_Gemv(FLAG_TRANSPOSE, FLAG_MINUS_ONE, qp->N, qp->x, FLAG_ONE, qp->d);
    flag_get_doubles(qp->call, qp->d, room);
    flag_column_norms(qp->call, qp->N, qp->d);
    flag_get_doubles(qp->call, qp->d, norms);

    bool meets = true;
    for (FLAG_Dim i = qp->equalities; i < count; i++)
        meets &= !(-room[i] > MOST_MISS * (norms[i] * (norm_of_x + p->reach) + fabs(bounds[i])));
    flag_heap_release(room);
    return meets;
}

/* Leaves the solution and its multipliers in the copies, or fails the call. */
static void solve_program(program *p)
{
    flag_qp *qp = &p->qp;
    const bool has_inequalities = qp->equalities < FLAG_Obj_length(qp->d);
    flag_qp_verdict verdict = flag_qp_solve(qp);
    if (verdict == QP_INCONSISTENT && !(has_inequalities && can_be_met(p)))
        flag_call_fail(qp->call, FLAG_ERROR_INFEASIBLE, "the constraints contradict each other");
    for (size_t k = 0;
         k < sizeof DOUBTS / sizeof *DOUBTS && verdict == QP_INCONSISTENT && flag_ok(qp->call);
         k++) {
        qp->doubt = DOUBTS[k];
        copy_constraints(p);
        copy_objective(p);
        verdict = flag_qp_solve(qp);
    }
    if (verdict == QP_SINGULAR)
        flag_call_fail(qp->call, FLAG_ERROR_SINGULAR,
                       "x is not unique: A lacks full rank on what the equalities leave free");
    if (!flag_ok(qp->call))
        return;

    const double norm = verdict == QP_SOLVED ? flag_extreme_norms(qp->call, qp->x).most : 0.0;
    if (isnan(norm))
        fail_by_overflow(qp->call);
    else if (verdict != QP_SOLVED || (has_inequalities && !meets_inequalities(p, norm)))
        flag_call_fail(
            qp->call, FLAG_ERROR_NO_CONVERGENCE,
            "A is too ill-conditioned to meet the inequalities; scale the unknowns alike");
}

static void deliver(const program *p, FLAG_Obj x, const FLAG_Obj *multipliers)
{
    flag_call *call = p->qp.call;
    if (flag_ok(call) && multipliers != NULL) {
        FLAG_Scal(FLAG_Scalar(p->scale), p->qp.multipliers);
        FLAG_Scal(FLAG_Scalar(p->scale), p->qp.multipliers);
        call->error = FLAG_Copy(p->qp.multipliers, flag_as_column(*multipliers));
    }
    if (flag_ok(call))
        FLAG_Copy(p->qp.x, flag_as_column(x));
}

static void constrain(flag_call *call, FLAG_Obj A, FLAG_Obj b, FLAG_Obj C, FLAG_Obj d,
                      FLAG_Dim equalities, FLAG_Obj x, const FLAG_Obj *multipliers)
{
    const FLAG_Dim n = FLAG_Obj_width(A);
    const flag_view c = flag_matrix(call, "C", C);
    const FLAG_Dim count = flag_vector(call, "d", d).m;
    flag_check_shapes(call, c.n == n, "C must have the columns of A");
    flag_check_shapes(call, count == c.m, "d needs an element for each row of C");
    if (multipliers != NULL) {
        const flag_view lambda = flag_vector(call, "multipliers", *multipliers);
        flag_check_shapes(call, lambda.m == count, "there must be a multiplier for each row of C");
        flag_check_apart(call, "x", flag_resolve(call, "x", x), "multipliers", lambda);
    }
    if (equalities < 0 || equalities > count)
        flag_call_fail(call, FLAG_ERROR_ARGUMENT,
                       "equalities is %" PRId64 ", but C has %" PRId64 " rows", equalities, count);

    program p = {.qp = {.call = call, .qr = FLAG_QR, .equalities = equalities},
                 .A = A,
                 .b = b,
                 .C = C,
                 .d = d};
    flag_qp *qp = &p.qp;
    qp->Ab = flag_workspace(call, call->type, FLAG_Obj_length(A), n + 1);
    qp->N = flag_workspace(call, call->type, n, count);
    qp->d = flag_workspace(call, call->type, count, 1);
    qp->x = flag_workspace(call, call->type, n, 1);
    qp->multipliers = flag_workspace(call, call->type, count, 1);
    qp->binds = flag_host_array(call, count - equalities, sizeof *qp->binds);
    if (flag_ok(call) && pose(&p)) {
        solve_program(&p);
        deliver(&p, x, multipliers);
    }
    flag_heap_release(qp->binds);
    FLAG_Obj *const objects[] = {&qp->multipliers, &qp->x, &qp->d, &qp->N, &qp->Ab};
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
    flag_check_doubles(&call, "A", check_objective(&call, A, b, x));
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
    for (FLAG_Dim j = 0; j < n; j++) {
        values[j] = ldexp(values[j], ilogb(factors[j]) - ilogb(factors[n]));
        if (isinf(values[j])) {
            fail_by_overflow(call);
            return NAN;
        }
    }
    const FLAG_Obj column = flag_as_column(x);
    call->error = FLAG_Obj_set_from_buffer(values, &column);
    return subset.residual / factors[n];
}

FLAG_Error FLAG_NNLS(FLAG_Obj A, FLAG_Obj b, FLAG_Obj x, double *residual)
{
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin(__func__);
    const flag_view a = check_objective(&call, A, b, x);
    const FLAG_Dim n = a.n;
    flag_check_doubles(&call, "A", a);
    FLAG_Obj Ab = flag_workspace(&call, FLAG_DOUBLE, a.m, n + 1);
    FLAG_Obj scales = flag_workspace(&call, FLAG_DOUBLE, n + 1, 1);
    if (flag_ok(&call))
        join(A, b, Ab);
    double *values = flag_host_array(&call, n + 1, 2 * sizeof *values);
    const double least = flag_ok(&call) ? solve_nonnegative(&call, Ab, scales, values, x) : NAN;
    if (residual != NULL)
        *residual = least;
    flag_heap_release(values);
    flag_workspace_free(&scales);
    flag_workspace_free(&Ab);
    return flag_scope_close(&scope);
}
