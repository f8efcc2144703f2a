/* The primal simplex method: what to do about each decision that comes from the device. Phase 1
   minimizes the sum of the violations, and returns whenever there is one. No outcome is believed
   until the true bounds, fresh factors and fresh values confirm it. */
#include "simplex.h"

#include <math.h>
#include <string.h>
#include <time.h>

#include "core/heap.h"

/* For bounds and reduced costs of the scaled problem. It shrinks if the caller's problem needs. */
static const double FIRST_TOLERANCE = 1e-9, FINE_TOLERANCE = 1e-13, FINEST_TOLERANCE = 1e-15;
static const double PRIMAL_TIGHTENING = 1e-2, DUAL_TIGHTENING = 1e-3;

/* A pivot this small beside its edge is taken only if no other edge leads down. */
static const double SMALL_PIVOT = 1e-7;

/* A slope of the first size beside its edge may be a true one, and one of the second surely is. */
static const double TRUE_SLOPE = 1e-14, CLEAR_SLOPE = 1e-12;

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
    REPORT_INTERVAL = 100,
    MOST_FAINT_STEPS = 20, /* on slopes that are not clear, before the tolerance grows again */
    SHARPENING_STEPS = 50, /* after an optimum is kept, and the share below of those before it */
    SHARPENING_PERCENT = 2,
    MOST_CONFIRMATIONS = 50,
    MOST_RELAPSES = 100, /* and one for each row */
    MOST_TIGHTENINGS = 2,
    POOR_STEPS = 10 /* for each row and column, in poor units */
};

typedef struct solver {
    flag_tableau tableau;
    const flag_lp *lp;
    flag_simplex_run *run;
    flag_simplex_limits limits; /* in these units */
    bool is_stopped;            /* by the clock or the monitor */
    FLAG_Dim relapses;          /* from phase 2 into phase 1 */
    bool was_feasible;
    double least_tolerance; /* for reduced costs */
    FLAG_Dim faint_steps;
    int stall, confirmations, tightenings;

    /* Since the last move: */
    bool confirmed;
    bool postponed, desperate; /* a small pivot was passed over; any pivot will do */
    bool refused;              /* an edge led down to a singular basis */

    bool has_kept;     /* an optimum within the tolerances, in case no sharper one is reached */
    FLAG_Dim patience; /* the iteration at which that one will do */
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

double flag_simplex_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static bool is_stopped(solver *s)
{
    if (isfinite(s->limits.seconds))
        s->is_stopped |= flag_simplex_clock() - s->limits.start >= s->limits.seconds;
    return s->is_stopped;
}

static bool has_steps_left(const solver *s)
{
    return s->run->iterations <
           flag_min(s->limits.iterations, s->has_kept ? s->patience : INT64_MAX);
}

static void report(solver *s, const flag_simplex_decision *d)
{
    flag_tableau_read(&s->tableau);
    const FLAG_Simplex_progress now = {s->run->iterations, flag_simplex_clock() - s->limits.start,
                                       in_phase_1(s, d) ? d->violation : 0.0,
                                       flag_lp_objective(s->lp)};
    s->is_stopped |= !s->limits.monitor(&now, s->limits.data);
}

/* Under a fine tolerance, rounding errors can lead round in circles, and by long steps too. But
   faint slopes may be true ones, so they get far more steps while there is no optimum. */
static void count_faint(solver *s, const flag_simplex_decision *d)
{
    const FLAG_Dim most = MOST_FAINT_STEPS + (s->has_kept ? 0 : s->lp->m + s->lp->n);
    if (-d->slope < CLEAR_SLOPE * d->edge && ++s->faint_steps >= most) {
        s->faint_steps = 0;
        s->least_tolerance = fmin(s->tableau.op.dual_tolerance / DUAL_TIGHTENING, FIRST_TOLERANCE);
        s->tableau.op.dual_tolerance = s->least_tolerance;
        flag_tableau_price(&s->tableau);
    }
}

static void move(solver *s, const flag_simplex_decision *d)
{
    flag_tableau *t = &s->tableau;
    if (!flag_tableau_move(t, d)) {
        s->refused = true;
        flag_tableau_bar(t);
        return;
    }
    s->run->iterations++;
    s->run->sparse_flops += flag_tableau_sparse_flops(t);
    s->relapses += s->was_feasible && in_phase_1(s, d);
    s->was_feasible = !in_phase_1(s, d);
    if (s->relapses > MOST_RELAPSES + s->lp->m)
        finish(s, FLAG_SIMPLEX_INACCURATE);
    s->confirmed = s->postponed = s->desperate = s->refused = t->op.heeds_doubt = false;
    count_faint(s, d);
    s->stall = d->length > t->op.primal_tolerance ? 0 : s->stall + 1;
    if (s->stall == LONGEST_STALL) {
        s->stall = 0;
        flag_tableau_widen(t);
    }
    if (s->run->iterations % REFRESH_INTERVAL == 0)
        flag_tableau_correct(t);
    if (s->run->iterations % REPORT_INTERVAL == 0 && s->limits.monitor != NULL)
        report(s, d);
}

static void confirm(solver *s)
{
    flag_tableau *t = &s->tableau;
    if (++s->confirmations > MOST_CONFIRMATIONS)
        finish(s, FLAG_SIMPLEX_INACCURATE);
    t->op.widening = fmax(t->op.widening / 10, LAST_WIDENING);
    t->op.leeway = s->confirmations > STRICT_CONFIRMATIONS ? t->op.primal_tolerance : 0.0;
    flag_tableau_restore(t);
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
        s->patience = s->run->iterations * (100 + SHARPENING_PERCENT) / 100 + SHARPENING_STEPS;
    }
    if (s->tightenings < MOST_TIGHTENINGS && !(is_tolerable && holds(s, is_ray, LP_SHARP))) {
        s->tightenings++;
        if (!is_tolerable || !flag_lp_is_feasible(s->lp, LP_SHARP))
            op->primal_tolerance *= PRIMAL_TIGHTENING;
        op->dual_tolerance = fmax(op->dual_tolerance * DUAL_TIGHTENING, s->least_tolerance);
        confirm(s);
    } else if (is_tolerable) {
        finish(s, is_ray ? FLAG_SIMPLEX_UNBOUNDED : FLAG_SIMPLEX_OPTIMAL);
    } else {
        finish(s, FLAG_SIMPLEX_INACCURATE);
    }
}

/* `violation` is relative to its sensitivity. */
static bool is_proved_infeasible(solver *s, const flag_simplex_decision *d, double violation)
{
    if (s->refused || d->violation <= FIRST_TOLERANCE || !(violation > UNCERTAIN))
        return false;
    flag_tableau_read_exact_prices(&s->tableau);
    return flag_lp_is_infeasible(s->lp);
}

/* Phase 1 can go no further. Violations that the caller's problem does not show are tolerated. */
static void judge_violation(solver *s, const flag_simplex_decision *d)
{
    flag_simplex_op *op = &s->tableau.op;
    const bool is_feasible = flag_lp_is_feasible(s->lp, LP_TOLERABLE);
    const double violation = d->violation / flag_lp_sensitivity(s->lp);
    const double fine = fmax(FINE_TOLERANCE, s->least_tolerance);
    if (op->dual_tolerance > fine) {
        op->dual_tolerance = fine; /* a gentle edge may be a long one */
        confirm(s);
    } else if (violation < SLIGHT && op->margin < LAST_MARGIN / 2) {
        s->run->has_proof |= is_proved_infeasible(s, d, violation);
        op->margin = fmax(10 * op->margin, FIRST_MARGIN);
        confirm(s);
    } else if (is_feasible) {
        op->primal_tolerance = 2 * d->violation;
        confirm(s);
    } else {
        const bool is_proved = is_proved_infeasible(s, d, violation);
        finish(s, is_proved ? FLAG_SIMPLEX_INFEASIBLE : FLAG_SIMPLEX_INACCURATE);
    }
}

/* The ratio test lets no tiny element end an edge, though it may be a true one. */
static bool is_endless(solver *s, const flag_simplex_decision *d)
{
    flag_tableau_read_ray(&s->tableau, d);
    return flag_lp_is_unbounded(s->lp);
}

/* An edge that truly leads down, and is no ray, ends at a tiny element. Until the method has moved
   on, the point is no optimum, however gentle the slope. */
static void seek_end(solver *s, const flag_simplex_decision *d)
{
    flag_simplex_op *op = &s->tableau.op;
    flag_tableau_read_ray(&s->tableau, d);
    if (op->heeds_doubt || -d->slope < TRUE_SLOPE * d->edge || !flag_lp_ray_falls(s->lp)) {
        flag_tableau_bar(&s->tableau);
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
        flag_tableau_read(&s->tableau);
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
        flag_tableau_bar(&s->tableau); /* only rounding errors led down */
    } else if (!enters || !ends) {
        conclude(s, &d);
    } else if (d.position != SIMPLEX_NONE && !s->desperate &&
               fabs(d.pivot) < SMALL_PIVOT * d.edge) {
        s->postponed = true;
        flag_tableau_bar(&s->tableau);
    } else if (!has_steps_left(s)) {
        finish(s, FLAG_SIMPLEX_LIMIT);
    } else {
        move(s, &d);
    }
}

static void solve(flag_call *call, solver *s)
{
    flag_tableau *t = &s->tableau;
    t->op.primal_tolerance = t->op.dual_tolerance = FIRST_TOLERANCE;
    s->least_tolerance = FINEST_TOLERANCE;
    t->op.widening = FIRST_WIDENING;
    flag_tableau_open(t, call, s->lp, s->run->place);
    s->outcome = FLAG_SIMPLEX_LIMIT;
    while (flag_ok(call) && !s->done && !is_stopped(s))
        iterate(s);
    flag_tableau_read(t);
    if (s->outcome == FLAG_SIMPLEX_LIMIT)
        flag_tableau_save(t, &s->run->place);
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
FLAG_Simplex_outcome flag_simplex_solve(flag_call *call, flag_lp *lp, flag_simplex_limits limits,
                                        flag_simplex_run *run)
{
    for (; run->scaling < LP_SCALINGS; run->scaling++) {
        solver s = {.lp = lp, .run = run, .limits = limits, .outcome = FLAG_SIMPLEX_INACCURATE};
        if (run->place != NULL || flag_lp_scale(call, lp, run->scaling)) {
            const FLAG_Dim patience = run->scaled_at + POOR_STEPS * (lp->m + lp->n);
            if (lp->has_poor_units)
                s.limits.iterations = flag_min(limits.iterations, patience);
            solve(call, &s);
            if (s.outcome == FLAG_SIMPLEX_LIMIT && run->iterations < limits.iterations &&
                !s.is_stopped)
                s.outcome = FLAG_SIMPLEX_INACCURATE;
            discard_overflow(&s);
        }
        if (s.outcome != FLAG_SIMPLEX_INACCURATE || !flag_ok(call))
            return s.outcome;
        flag_heap_release(run->place);
        run->place = NULL;
        run->scaled_at = run->iterations;
    }
    return run->has_proof ? FLAG_SIMPLEX_INFEASIBLE : FLAG_SIMPLEX_INACCURATE;
}
