/* The primal simplex method: what to do about each decision that comes from the device. Phase 1
   minimizes the sum of the violations, and returns whenever there is one. No outcome is believed
   until the true bounds, fresh factors and fresh values confirm it. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "common/readback.h"
#include "core/operand.h"
#include "schedule/move.h"
#include "tableau.h"

/* For bounds and reduced costs of the scaled problem. It shrinks if the caller's problem needs. */
static const double FIRST_TOLERANCE = 1e-9, FINE_TOLERANCE = 1e-13, FINEST_TOLERANCE = 1e-15;
static const double PRIMAL_TIGHTENING = 1e-2, DUAL_TIGHTENING = 1e-3;

/* A pivot this small beside its edge is taken only if no other edge leads down. */
static const double SMALL_PIVOT = 1e-7;

/* A slope this large beside its edge is no rounding error. */
static const double TRUE_SLOPE = 1e-14;

/* Bounds are widened against cycling, and by less after each time that they were restored. */
static const double FIRST_WIDENING = 1e-6, LAST_WIDENING = 1e-8;

/* Rounding the data can leave a problem infeasible by far more than a rounding error. So before a
   slight violation is believed, all bounds get a margin, and then wider ones. The first two are
   relative to the violation's sensitivity. */
static const double SLIGHT = 1e-7, UNCERTAIN = 1e-13, FIRST_MARGIN = 1e-13, LAST_MARGIN = 1e-10;

enum {
    STRICT_CONFIRMATIONS = 4, /* after these, resting variables stay just outside their bounds */
    LONGEST_STALL = 20,       /* steps of no length, before the bounds are widened */
    REFRESH_INTERVAL = 256,   /* steps, before the values are solved for again */
    MOST_CONFIRMATIONS = 50,
    MOST_RELAPSES = 100, /* and one for each row */
    MOST_TIGHTENINGS = 2,
    POOR_STEPS = 10 /* for each row and column, in poor units */
};

typedef struct solver {
    flag_tableau tableau;
    const flag_lp *lp;
    FLAG_Dim iterations, limit;
    FLAG_Dim relapses; /* from phase 2 into phase 1 */
    bool was_feasible;
    int stall, confirmations, tightenings;

    /* Since the last move: */
    bool confirmed;
    bool postponed, desperate; /* a small pivot was passed over; any pivot will do */
    bool refused;              /* an edge led down to a singular basis */

    bool has_kept; /* an optimum within the tolerances, in case no sharper one is reached */
    bool done;
    FLAG_Simplex_outcome outcome;
} solver;

static void finish(solver *s, FLAG_Simplex_outcome outcome)
{
    s->done = true;
    s->outcome = outcome;
}

static bool in_phase_1(const solver *s, const flag_simplex_decision *d)
{
    return d->violation > s->tableau.op.primal_tolerance;
}

static void move(solver *s, const flag_simplex_decision *d)
{
    flag_tableau *t = &s->tableau;
    if (!flag_tableau_move(t, d)) {
        s->refused = true;
        flag_tableau_step(t, SIMPLEX_BAR);
        return;
    }
    s->iterations++;
    s->relapses += s->was_feasible && in_phase_1(s, d);
    s->was_feasible = !in_phase_1(s, d);
    if (s->relapses > MOST_RELAPSES + s->lp->m)
        finish(s, FLAG_SIMPLEX_INACCURATE);
    s->confirmed = s->postponed = s->desperate = s->refused = t->op.heeds_doubt = false;
    s->stall = d->length > t->op.primal_tolerance ? 0 : s->stall + 1;
    if (s->stall == LONGEST_STALL) {
        s->stall = 0;
        t->op.seed++;
        flag_tableau_step(t, SIMPLEX_WIDEN);
        flag_tableau_step(t, SIMPLEX_COST);
    }
    if (s->iterations % REFRESH_INTERVAL == 0)
        flag_tableau_refresh(t);
}

static void confirm(solver *s)
{
    flag_tableau *t = &s->tableau;
    if (++s->confirmations > MOST_CONFIRMATIONS)
        finish(s, FLAG_SIMPLEX_INACCURATE);
    t->op.widening = fmax(t->op.widening / 10, LAST_WIDENING);
    t->op.leeway = s->confirmations > STRICT_CONFIRMATIONS ? t->op.primal_tolerance : 0.0;
    flag_tableau_step(t, SIMPLEX_RESTORE);
    flag_tableau_refresh(t);
    s->confirmed = true;
    s->desperate = s->refused = false;
}

static size_t solution_bytes(const solver *s)
{
    return (size_t)(s->lp->n + s->lp->m) * sizeof *s->lp->x;
}

static bool holds(const solver *s, bool is_ray, flag_lp_standard standard)
{
    return (is_ray ? flag_lp_is_feasible : flag_lp_is_optimal)(s->lp, standard);
}

/* Phase 2 can go no further. What the tolerances hide can be worth much, so they shrink until only
   rounding errors are left, or as far as they can. */
static void judge_point(solver *s, bool is_ray)
{
    flag_simplex_op *op = &s->tableau.op;
    const bool is_tolerable = holds(s, is_ray, LP_TOLERABLE) && (is_ray || !op->heeds_doubt);
    if (is_tolerable && !is_ray) {
        memcpy(s->lp->kept, s->lp->x, solution_bytes(s));
        s->has_kept = true;
    }
    if (s->tightenings < MOST_TIGHTENINGS && !(is_tolerable && holds(s, is_ray, LP_SHARP))) {
        s->tightenings++;
        if (!is_tolerable || !flag_lp_is_feasible(s->lp, LP_SHARP))
            op->primal_tolerance *= PRIMAL_TIGHTENING;
        op->dual_tolerance = fmax(op->dual_tolerance * DUAL_TIGHTENING, FINEST_TOLERANCE);
        confirm(s);
    } else if (is_tolerable) {
        finish(s, is_ray ? FLAG_SIMPLEX_UNBOUNDED : FLAG_SIMPLEX_OPTIMAL);
    } else {
        finish(s, FLAG_SIMPLEX_INACCURATE);
    }
}

/* Phase 1 can go no further. Violations that the caller's problem does not show are tolerated. */
static void judge_violation(solver *s, const flag_simplex_decision *d)
{
    flag_simplex_op *op = &s->tableau.op;
    const bool is_feasible = flag_lp_is_feasible(s->lp, LP_TOLERABLE);
    const double violation = d->violation / flag_lp_sensitivity(s->lp);
    if (op->dual_tolerance > FINE_TOLERANCE) {
        op->dual_tolerance = FINE_TOLERANCE; /* a gentle edge may be a long one */
        confirm(s);
    } else if (violation < SLIGHT && op->margin < LAST_MARGIN / 2) {
        op->margin = fmax(10 * op->margin, FIRST_MARGIN);
        confirm(s);
    } else if (is_feasible) {
        op->primal_tolerance = 2 * d->violation;
        confirm(s);
    } else {
        const bool in_doubt =
            s->refused || d->violation <= FIRST_TOLERANCE || !(violation > UNCERTAIN);
        const bool is_proved = !in_doubt && flag_lp_is_infeasible(s->lp);
        finish(s, is_proved ? FLAG_SIMPLEX_INFEASIBLE : FLAG_SIMPLEX_INACCURATE);
    }
}

/* The ratio test lets no tiny element end an edge, though it may be a true one. */
static bool is_endless(solver *s, const flag_simplex_decision *d)
{
    flag_tableau_read_ray(&s->tableau, d, s->lp);
    return flag_lp_is_unbounded(s->lp);
}

/* An edge that truly leads down, and is no ray, ends at a tiny element. Until the method has moved
   on, the point is no optimum, however gentle the slope. */
static void seek_end(solver *s, const flag_simplex_decision *d)
{
    flag_simplex_op *op = &s->tableau.op;
    if (op->heeds_doubt || -d->slope < TRUE_SLOPE * sqrt(d->weight)) {
        flag_tableau_step(&s->tableau, SIMPLEX_BAR);
    } else {
        op->heeds_doubt = true;
        s->has_kept = false;
    }
}

/* No edge leads down, or one does so without end. */
static void conclude(solver *s, const flag_simplex_decision *d)
{
    const bool is_ray = d->entering != SIMPLEX_NONE;
    if (!is_ray && s->postponed) {
        s->postponed = false;
        s->desperate = true;
        flag_tableau_refresh(&s->tableau);
    } else if (!s->confirmed) {
        confirm(s);
    } else if (is_ray && !is_endless(s, d)) {
        seek_end(s, d);
    } else {
        flag_tableau_read(&s->tableau, s->lp);
        if (in_phase_1(s, d))
            judge_violation(s, d);
        else
            judge_point(s, is_ray);
    }
}

static void iterate(solver *s)
{
    const flag_simplex_decision d = flag_tableau_decide(&s->tableau);
    const bool enters = d.entering != SIMPLEX_NONE, ends = isfinite(d.length);
    if (enters && (d.slope == 0.0 || (!ends && in_phase_1(s, &d)))) {
        flag_tableau_step(&s->tableau, SIMPLEX_BAR); /* only rounding errors led down */
    } else if (!enters || !ends) {
        conclude(s, &d);
    } else if (d.position != SIMPLEX_NONE && !s->desperate &&
               fabs(d.pivot) < SMALL_PIVOT * sqrt(d.weight)) {
        s->postponed = true;
        flag_tableau_step(&s->tableau, SIMPLEX_BAR);
    } else if (s->iterations == s->limit) {
        finish(s, FLAG_SIMPLEX_LIMIT);
    } else {
        move(s, &d);
    }
}

static void solve(flag_call *call, solver *s)
{
    flag_tableau *t = &s->tableau;
    t->op.primal_tolerance = t->op.dual_tolerance = FIRST_TOLERANCE;
    t->op.widening = FIRST_WIDENING;
    flag_tableau_open(t, call, s->lp);
    while (flag_ok(call) && !s->done)
        iterate(s);
    flag_tableau_read(t, s->lp);
    flag_tableau_close(t);
    const bool gave_up = s->outcome == FLAG_SIMPLEX_INACCURATE || s->outcome == FLAG_SIMPLEX_LIMIT;
    if (gave_up && s->has_kept) {
        memcpy(s->lp->x, s->lp->kept, solution_bytes(s));
        s->outcome = FLAG_SIMPLEX_OPTIMAL;
    }
    if (s->outcome != FLAG_SIMPLEX_OPTIMAL)
        memset(s->lp->y, 0, (size_t)s->lp->m * sizeof *s->lp->y);
}

/* The objective is not finite either if an element of x is not. */
static void discard_overflow(solver *s)
{
    if (isfinite(flag_lp_objective(s->lp)))
        return;
    memset(s->lp->x, 0, solution_bytes(s));
    if (s->outcome == FLAG_SIMPLEX_UNBOUNDED)
        s->outcome = FLAG_SIMPLEX_INACCURATE;
}

/* Starts again in other units while the answer is in doubt. Poor ones can make the method wander,
   and must not use up the iterations. */
static void solve_in_any_units(flag_call *call, flag_lp *lp, solver *s)
{
    const FLAG_Dim limit = s->limit, patience = POOR_STEPS * (lp->m + lp->n);
    s->outcome = FLAG_SIMPLEX_INACCURATE;
    for (flag_lp_scaling k = 0; k < LP_SCALINGS && s->outcome == FLAG_SIMPLEX_INACCURATE; k++) {
        if (flag_ok(call) && flag_lp_scale(call, lp, k)) {
            *s = (solver){.lp = lp, .iterations = s->iterations, .limit = limit};
            if (lp->has_poor_units)
                s->limit = flag_min(limit, s->iterations + patience);
            solve(call, s);
            if (s->outcome == FLAG_SIMPLEX_LIMIT && s->iterations < limit)
                s->outcome = FLAG_SIMPLEX_INACCURATE;
            discard_overflow(s);
        }
    }
}

static void check_size(flag_call *call, flag_view a)
{
    flag_check_doubles(call, "A", a);
    if (flag_ok(call) && a.m > FLAG_SIMPLEX_MOST_ROWS)
        flag_call_fail(call, FLAG_ERROR_ARGUMENT,
                       "A has %" PRId64 " rows, but the dense factors of the basis allow %d", a.m,
                       FLAG_SIMPLEX_MOST_ROWS);
    if (flag_ok(call) && a.n > INT32_MAX - a.m)
        flag_call_fail(call, FLAG_ERROR_ARGUMENT, "A has 2^31 or more rows and columns together");
}

FLAG_Error FLAG_Simplex(FLAG_Obj A, FLAG_Obj c, FLAG_Obj row_bounds, FLAG_Obj bounds, FLAG_Obj x,
                        FLAG_Obj y, FLAG_Dim limit, FLAG_Simplex_outcome *outcome,
                        double *objective, FLAG_Dim *iterations)
{
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin(__func__);
    const flag_view a = flag_matrix(&call, "A", A);
    check_size(&call, a);
    const flag_view cost = flag_vector(&call, "c", c);
    const flag_view rows = flag_matrix(&call, "row_bounds", row_bounds);
    const flag_view columns = flag_matrix(&call, "bounds", bounds);
    const flag_view primal = flag_vector(&call, "x", x), dual = flag_vector(&call, "y", y);
    flag_check_shapes(&call, cost.m == a.n && primal.m == a.n && dual.m == a.m,
                      "c and x need an element for each column of A, and y one for each row");
    flag_check_shapes(&call, rows.m == a.m && rows.n == 2 && columns.m == a.n && columns.n == 2,
                      "for an m x n A, row_bounds must be m x 2 and bounds n x 2");
    flag_check_apart(&call, "x", primal, "y", dual);
    if (!flag_check_pointer(&call, "outcome", outcome))
        return flag_scope_close(&scope);

    flag_lp lp = flag_lp_read(&call, a, cost, rows, columns);
    solver s = {.lp = &lp, .outcome = FLAG_SIMPLEX_INFEASIBLE};
    s.limit = limit >= 0 ? limit : 10000 + 100 * (a.m + a.n);
    if (flag_ok(&call) && !flag_lp_has_crossed_bounds(&lp))
        solve_in_any_units(&call, &lp, &s);
    flag_catch_up(&call);
    flag_move(&call, UPLOAD, flag_dense(lp.x, FLAG_DOUBLE, a.n, 1), primal);
    flag_move(&call, UPLOAD, flag_dense(lp.y, FLAG_DOUBLE, a.m, 1), dual);
    if (flag_ok(&call)) {
        *outcome = s.outcome;
        if (objective != NULL)
            *objective = flag_lp_objective(&lp);
        if (iterations != NULL)
            *iterations = s.iterations;
    }
    flag_lp_release(&lp);
    return flag_scope_close(&scope);
}
