/* Least squares with constraints: the public calls, which work on copies. */
#include <inttypes.h>
#include <math.h>

#include "common/columns.h"
#include "common/readback.h"
#include "common/slice.h"
#include "core/element.h"
#include "core/heap.h"
#include "core/operand.h"
#include "nnls.h"
#include "object/workspace.h"
#include "qp.h"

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
                   "x overflows, or the range of the numbers is too wide");
}

/* Ab := [A b] */
static void join(FLAG_Obj A, FLAG_Obj b, FLAG_Obj Ab)
{
    FLAG_Copy(A, flag_first_columns(Ab, FLAG_Obj_width(A)));
    FLAG_Copy(flag_as_column(b), flag_column_of(Ab, FLAG_Obj_width(A)));
}

/* ---- Linear constraints ---- */

/* How many rounding errors a constraint may be missed by, and count as exact. */
static const double MOST_NOISES = 0x1p10;

/* How many times their rounding errors inequalities are eased by, in turn, if they can be met and
   yet an ill-conditioned A makes them seem to contradict each other. */
static const double DOUBTS[] = {0x1p4, 0x1p8, 0x1p12, 0x1p16};

typedef struct program {
    flag_qp qp; /* its objects are copies, which each solve uses up */
    FLAG_Obj A, b, C, d;
    FLAG_Obj units; /* of the unknowns in the copies: powers of two */
    double scale;   /* brings A near 1, so that its squares stay in range */
    double reach;   /* |b| / |A|, a size for an x that is 0 but for rounding */
} program;

/* From best to worst. */
typedef enum outcome {
    EXACT,      /* each constraint holds to the rounding errors of its own terms */
    MET,        /* it does to half their digits */
    NEARLY_MET, /* it does to half the digits of the whole x */
    MISSED,
    CONTRADICTORY,
    NOT_UNIQUE,
    OVERFLOWN
} outcome;

static void copy_constraints(const program *p)
{
    FLAG_Copyt(FLAG_CONJ_TRANSPOSE, p->C, p->qp.N);
    FLAG_Apply_diag_matrix(FLAG_LEFT, FLAG_NO_CONJUGATE, p->units, p->qp.N);
    FLAG_Copy(flag_as_column(p->d), p->qp.d);
}

static void copy_objective(const program *p)
{
    join(p->A, p->b, p->qp.Ab);
    FLAG_Inv_scal(FLAG_Scalar(p->scale), p->qp.Ab);
    FLAG_Apply_diag_matrix(FLAG_RIGHT, FLAG_NO_CONJUGATE, p->units,
                           flag_first_columns(p->qp.Ab, FLAG_Obj_width(p->A)));
}

/* Returns whether the program can be solved. */
static bool pose(program *p)
{
    flag_call *call = p->qp.call;
    const FLAG_Dim n = FLAG_Obj_width(p->A);
    FLAG_Set(FLAG_ONE, p->units);
    copy_constraints(p);
    join(p->A, p->b, p->qp.Ab);
    check_finite(call, "C", flag_extreme_norms(call, p->qp.N));
    check_finite(call, "d", flag_extreme_norms(call, p->qp.d));
    check_finite(call, "A or b", flag_extreme_norms(call, p->qp.Ab));
    const double largest = flag_extreme_norms(call, flag_first_columns(p->qp.Ab, n)).most;
    p->scale = largest > 0.0 ? ldexp(1.0, ilogb(largest)) : 1.0;
    return flag_ok(call);
}

/* Gives the rows of C like norms in the present units, and drops those that have none. `units` :=
   those that then do the same for its columns. */
static void balance_constraints(const program *p, FLAG_Obj units)
{
    const flag_qp *qp = &p->qp;
    copy_constraints(p);
    flag_equilibrate(qp->call, qp->N, qp->multipliers);
    flag_weigh_by_columns(qp->call, qp->N, qp->multipliers);
    FLAG_Copyt(FLAG_CONJ_TRANSPOSE, p->C, qp->N);
    FLAG_Apply_diag_matrix(FLAG_RIGHT, FLAG_NO_CONJUGATE, qp->multipliers, qp->N);
    flag_equilibrate(qp->call, FLAG_Obj_transposed(qp->N), units);
}

static void take_units_of_constraints(const program *p)
{
    FLAG_Set(FLAG_ONE, p->units);
    balance_constraints(p, p->units);
}

/* In these units the columns of A have like norms. One of zeros leaves the choice to C. */
static void take_units_of_objective(const program *p)
{
    flag_call *call = p->qp.call;
    const FLAG_Dim n = FLAG_Obj_width(p->A);
    const FLAG_Obj A = flag_first_columns(p->qp.Ab, n);
    FLAG_Set(FLAG_ONE, p->units);
    copy_objective(p);
    if (flag_equilibrate(call, A, p->units).least != 0.0)
        return;

    FLAG_Obj column = flag_workspace(call, flag_type_real(call->type), n, 1);
    flag_column_norms(call, A, column);
    const flag_view norms = flag_read_back(call, flag_resolve(call, "workspace", column));
    for (FLAG_Dim j = 0; j < norms.m; j++)
        if (flag_load(norms, j, 0) == 0.0)
            FLAG_Set(FLAG_ZERO, flag_rows_at(p->units, j, 1));
    balance_constraints(p, p->qp.x);
    for (FLAG_Dim j = 0; j < norms.m; j++)
        if (flag_load(norms, j, 0) == 0.0)
            FLAG_Copy(flag_rows_at(p->qp.x, j, 1), flag_rows_at(p->units, j, 1));
    flag_heap_release(norms.data);
    flag_workspace_free(&column);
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

/* The solve sees the constraints through the units and the inverse of A, and so may be wrong about
   them. One with a bound of 0 may have no terms but rounding errors. */
static outcome judge_constraints(const program *p, double norm_of_x)
{
    const flag_qp *qp = &p->qp;
    flag_call *call = qp->call;
    const FLAG_Dim count = FLAG_Obj_length(qp->d);
    FLAG_Obj W = flag_workspace(call, call->type, count, 2);
    FLAG_Obj norms = flag_workspace(call, flag_type_real(call->type), count, 2);
    if (flag_ok(call)) {
        copy_constraints(p);
        FLAG_Copy(qp->d, flag_column_of(W, 0));
        FLAG_Copy(qp->d, flag_column_of(W, 1));
        FLAG_Gemv(FLAG_CONJ_TRANSPOSE, FLAG_MINUS_ONE, qp->N, qp->x, FLAG_ONE,
                  flag_column_of(W, 1));
        flag_column_norms(call, qp->N, flag_column_of(norms, 0));
        FLAG_Apply_diag_matrix(FLAG_LEFT, FLAG_NO_CONJUGATE, qp->x, qp->N);
        flag_column_norms(call, qp->N, flag_column_of(norms, 1));
    }
    const flag_view values = flag_read_back(call, flag_resolve(call, "workspace", W));
    const flag_view sizes = flag_read_back(call, flag_resolve(call, "workspace", norms));

    const double epsilon = flag_epsilon(call->type);
    outcome worst = EXACT;
    for (FLAG_Dim i = 0; i < sizes.m; i++) {
        const double complex room = flag_load(values, i, 1);
        const double miss = i < qp->equalities ? cabs(room) : -creal(room);
        const double bound = cabs(flag_load(values, i, 0));
        const double whole = creal(flag_load(sizes, i, 0)) * (norm_of_x + p->reach);
        const double terms = creal(flag_load(sizes, i, 1)) + bound;
        const double noise = MOST_NOISES * epsilon * (bound > 0.0 ? terms : whole);
        const outcome found = miss <= noise                             ? EXACT
                              : miss <= sqrt(epsilon) * terms           ? MET
                              : miss <= sqrt(epsilon) * (whole + bound) ? NEARLY_MET
                                                                        : MISSED;
        worst = found > worst ? found : worst;
    }
    flag_heap_release(sizes.data);
    flag_heap_release(values.data);
    flag_workspace_free(&norms);
    flag_workspace_free(&W);
    return worst;
}

/* Leaves any solution, in its units, and its multipliers in the copies. */
static outcome solve_in_units(program *p)
{
    flag_qp *qp = &p->qp;
    const FLAG_Dim n = FLAG_Obj_width(p->A);
    copy_constraints(p);
    copy_objective(p);
    const double largest = flag_extreme_norms(qp->call, flag_first_columns(qp->Ab, n)).most;
    p->reach = flag_extreme_norms(qp->call, flag_column_of(qp->Ab, n)).most /
               (largest > 0.0 ? largest : 1.0);
    if (isnan(largest + p->reach + flag_extreme_norms(qp->call, qp->N).most))
        return OVERFLOWN;

    qp->doubt = 0.0;
    flag_qp_verdict verdict = flag_qp_solve(qp);
    if (verdict == QP_INCONSISTENT && !(qp->equalities < FLAG_Obj_length(qp->d) && can_be_met(p)))
        return CONTRADICTORY;
    for (size_t k = 0; k < sizeof DOUBTS / sizeof *DOUBTS && verdict == QP_INCONSISTENT; k++) {
        qp->doubt = DOUBTS[k];
        copy_constraints(p);
        copy_objective(p);
        verdict = flag_qp_solve(qp);
    }
    if (verdict != QP_SOLVED)
        return verdict == QP_SINGULAR ? NOT_UNIQUE : MISSED;
    const double norm = flag_extreme_norms(qp->call, qp->x).most;
    return isnan(norm) ? OVERFLOWN : judge_constraints(p, norm);
}

/* The units of the objective keep the most digits of x. But rows of C that differ may look alike in
   them, so its own units give a second opinion. */
static outcome solve_program(program *p)
{
    take_units_of_objective(p);
    const outcome first = solve_in_units(p);
    if (first == EXACT || !flag_ok(p->qp.call))
        return first;
    take_units_of_constraints(p);
    const outcome second = solve_in_units(p);
    if (second <= MET && second < first)
        return second;
    if (first > MISSED)
        return first == CONTRADICTORY && second == MISSED ? MISSED : first;
    if (first == MISSED || (first == NEARLY_MET && second > NEARLY_MET))
        return second == CONTRADICTORY ? CONTRADICTORY : MISSED;
    take_units_of_objective(p);
    return solve_in_units(p);
}

static void explain(flag_call *call, outcome end)
{
    if (end == MISSED)
        flag_call_fail(call, FLAG_ERROR_NO_CONVERGENCE,
                       "A is too ill-conditioned to meet the constraints");
    else if (end == CONTRADICTORY)
        flag_call_fail(call, FLAG_ERROR_INFEASIBLE, "the constraints contradict each other");
    else if (end == NOT_UNIQUE)
        flag_call_fail(call, FLAG_ERROR_SINGULAR,
                       "x is not unique: A lacks full rank on what the equalities leave free");
    else if (end == OVERFLOWN)
        fail_by_overflow(call);
}

static void deliver(const program *p, FLAG_Obj x, const FLAG_Obj *multipliers)
{
    flag_call *call = p->qp.call;
    FLAG_Apply_diag_matrix(FLAG_LEFT, FLAG_NO_CONJUGATE, p->units, p->qp.x);
    if (isnan(flag_extreme_norms(call, p->qp.x).most))
        fail_by_overflow(call);
    if (flag_ok(call) && multipliers != NULL) {
        FLAG_Scal(FLAG_Scalar(p->scale), p->qp.multipliers);
        FLAG_Scal(FLAG_Scalar(p->scale), p->qp.multipliers);
        if (isnan(flag_extreme_norms(call, p->qp.multipliers).most))
            flag_call_fail(call, FLAG_ERROR_NO_CONVERGENCE,
                           "a multiplier overflows; pass NULL to get x alone");
        if (flag_ok(call))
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
    p.units = flag_workspace(call, call->type, n, 1);
    if (flag_ok(call) && pose(&p))
        explain(call, solve_program(&p));
    if (flag_ok(call))
        deliver(&p, x, multipliers);
    flag_heap_release(qp->binds);
    FLAG_Obj *const objects[] = {&p.units, &qp->multipliers, &qp->x, &qp->d, &qp->N, &qp->Ab};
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
