/* Sequential least-squares quadratic programming: the iteration, when it ends, and what it does
   when a step fails. */
#include <inttypes.h>
#include <string.h>

#include "common/readback.h"
#include "core/heap.h"
#include "sqp.h"

/* A relaxed subproblem starts with the violations outweighing the objective by this factor, and
   gets it again each time that their sum has come to rest. */
static const double PENALTY_GROWTH = 100.0;

/* The share of its terms that f may have lost to rounding, if a step has failed. */
static const double ROUGHNESS = 0x1p-23;

enum {
    MOST_RAISES = 5,
    MOST_IDLE_STEPS = 10,  /* in a row that lower neither the merit nor the error */
    MOST_SHORT_STEPS = 10, /* in a row that are tiny, and leave the violation as it was */
    MOST_STALLS = 4        /* Hessians measured at rest, without a visible gain in between */
};

/* Where B comes from. */
typedef enum origin { IDENTITY, MEASURED, UPDATED } origin;

typedef struct solver {
    flag_sqp s;
    double *step;
    double depth; /* the most that any step's curvature would change f over the size of x */
    origin origin;
    int idle_steps, short_steps, stalls, raises;
    double least_error, most_error;
    FLAG_Dim measured_at, failed_at; /* the iterations of the last Hessian and failed step */
    double rough_error;              /* where f was last taken to be rough */
    double relaxed_above; /* the subproblem stays relaxed while the violation is above this */
} solver;

/* ---- B ---- */

static double slope_of(const flag_sqp *s)
{
    return fmax(flag_largest(s->n, s->at.g), s->variation);
}

static void begin_with(solver *v, origin source)
{
    flag_sqp *s = &v->s;
    memset(s->weights, 0, (size_t)s->m * sizeof *s->weights);
    s->roughness = 0.0;
    v->origin = source;
    v->idle_steps = v->short_steps = 0;
    v->least_error = INFINITY;
}

/* A free step then has the size of a unit whatever the scale of f, and stays well short of 0. */
static void reset(solver *v)
{
    const flag_sqp *s = &v->s;
    const double step = flag_largest(s->n, s->at.x) > 0.0 ? flag_sqp_size(s) / 4 : 1.0;
    flag_model_reset(&s->model, slope_of(s) / step);
    begin_with(v, IDENTITY);
}

/* The units change, and so all that was expressed in them is forgotten. */
static void measure(solver *v)
{
    flag_sqp *s = &v->s;
    if (flag_sqp_measure(s))
        begin_with(v, MEASURED);
    else
        reset(v);
    s->penalty = 0.0;
    v->measured_at = s->iterations;
    v->rough_error = INFINITY;
    if (isfinite(v->relaxed_above))
        v->relaxed_above = flag_sqp_worst(s, &s->at) / 2;
}

/* The first step shows the scale of the Hessian. */
static void learn(solver *v)
{
    const flag_sqp *s = &v->s;
    double *change = s->trial.g;
    flag_model_gradient(&s->model, s->at.g, s->proposal.lambda, change);
    for (FLAG_Dim j = 0; j < s->n; j++) {
        change[j] -= s->gradient[j];
        v->step[j] = s->at.x[j] - s->trial.x[j];
    }
    const double curvature = flag_dot(s->n, v->step, change) / flag_dot(s->n, v->step, v->step);
    v->depth = fmax(v->depth, curvature * flag_sqp_size(s) * flag_sqp_size(s));
    if (v->origin == IDENTITY && isnormal(curvature) && curvature > 0.0)
        flag_model_reset(&s->model, curvature);
    v->origin = UPDATED;
    if (!flag_model_learn(&s->model, v->step, change))
        reset(v);
}

/* ---- The subproblem ---- */

/* The penalty is set by the violation, but by no more of it than a step of the size of x can
   remove, and by no less than a small part of that. */
static void relax(solver *v)
{
    flag_sqp *s = &v->s;
    const double violation = flag_sqp_worst(s, &s->at), reach = s->steepness * flag_sqp_size(s);
    const double size = reach > 0.0 ? fmax(fmin(violation, reach), 0x1p-16 * reach) : violation;
    s->penalty =
        pow(PENALTY_GROWTH, fmax(v->raises, 1)) * slope_of(s) * flag_sqp_size(s) / size / size;
}

/* Returns whether there is a proposal. A high penalty leaves curvature in B that the problem itself
   does not have. */
static bool solve_subproblem(solver *v)
{
    flag_sqp *s = &v->s;
    if (flag_sqp_worst(s, &s->at) <= v->relaxed_above) {
        if (v->raises > 0 && isfinite(v->relaxed_above)) {
            v->raises = 0;
            reset(v);
        }
        v->relaxed_above = INFINITY;
        const flag_qp_verdict verdict = flag_model_solve(&s->model, &s->at, 0.0, 0.0, &s->proposal);
        if (verdict != QP_INCONSISTENT || s->m == 0) {
            s->penalty = 0.0;
            return verdict == QP_SOLVED;
        }
    }
    if (s->penalty == 0.0)
        relax(v);
    return flag_model_solve(&s->model, &s->at, s->penalty, s->steepness, &s->proposal) == QP_SOLVED;
}

static void propose(solver *v)
{
    flag_sqp *s = &v->s;
    s->has_proposal = solve_subproblem(v);
    if (s->has_proposal && s->penalty == 0.0 && v->stalls > 0)
        flag_model_refine(&s->model, &s->at, &s->proposal, s->gradient, &s->correction);
    if (s->has_proposal) {
        flag_model_gradient(&s->model, s->at.g, s->proposal.lambda, s->gradient);
        v->most_error = fmax(v->most_error, flag_sqp_error(s));
    }
}

/* ---- A step ---- */

static bool is_settled(const flag_sqp *s, flag_rigor rigor)
{
    return flag_sqp_is_step_small(s, rigor) || flag_sqp_is_within_rounding(s, rigor);
}

/* Returns whether it has made one. */
static bool advance(solver *v)
{
    flag_sqp *s = &v->s;
    const double error = flag_sqp_error(s), violation = flag_sqp_worst(s, &s->at);
    if (error < v->least_error / 2) {
        v->least_error = error;
        v->idle_steps = 0;
    }
    if (v->idle_steps == MOST_IDLE_STEPS || v->short_steps == MOST_SHORT_STEPS)
        return false;
    const flag_stride stride = flag_sqp_search(s);
    if (stride.length == 0.0)
        return false;

    const bool is_short = stride.length < 0x1p-4 && flag_sqp_worst(s, &s->trial) >= 0.9 * violation;
    v->short_steps = is_short ? v->short_steps + 1 : 0;
    v->idle_steps = stride.is_visible ? 0 : v->idle_steps + 1;
    v->least_error = stride.is_visible ? error : v->least_error;
    v->stalls = stride.is_visible && !is_settled(s, SQP_LENIENT) ? 0 : v->stalls;
    s->iterations++;
    flag_sqp_arrive(s);
    learn(v);
    return true;
}

/* After a step has failed. The terms of f may cancel, so that its errors hide the last gains, which
   the gradient still shows. Returns whether it is worth going on by that, with the same B. */
static bool allow_for_roughness(solver *v)
{
    flag_sqp *s = &v->s;
    if (s->roughness > 0.0 || !s->has_proposal || !flag_sqp_is_feasible(s, SQP_LENIENT) ||
        !(flag_sqp_error(s) < v->rough_error / 2))
        return false;
    const double terms = fabs(s->at.f) + fmin(v->depth, fabs(s->first_f));
    const double roughness = ROUGHNESS * terms + SQP_NOISE * s->variation;
    if (-flag_dot(s->n, s->at.g, s->proposal.d) > 16 * roughness)
        return false;
    s->roughness = roughness;
    v->rough_error = flag_sqp_error(s);
    v->idle_steps = v->short_steps = 0;
    return true;
}

/* After a step has failed. It measures the Hessian, and then trades the objective for feasibility,
   which is what constraints with almost dependent gradients need. Returns whether anything is left
   to try. */
static bool recover(solver *v)
{
    flag_sqp *s = &v->s;
    const bool is_soon = s->iterations - v->failed_at <= 2 * (FLAG_Dim)MOST_SHORT_STEPS;
    const bool is_measured = v->measured_at == s->iterations;
    v->failed_at = s->iterations;
    if (flag_sqp_is_feasible(s, SQP_LENIENT)) {
        if (!is_measured) {
            v->stalls++;
            measure(v);
            return true;
        }
        if (v->origin != MEASURED)
            return false;
        reset(v);
        return true;
    }
    if (is_soon || s->penalty > 0.0) {
        if (v->raises++ == MOST_RAISES)
            return false;
        v->relaxed_above = flag_sqp_worst(s, &s->at) / 2;
    }
    if (!is_measured)
        measure(v);
    s->penalty = 0.0;
    reset(v);
    return true;
}

/* ---- The solve ---- */

typedef enum ending { NOT_YET, SOLVED, LIMITED, STALLED, INTERRUPTED } ending;

/* Spares a large problem the Hessian, where that would take most of the evaluations. */
static bool is_plainly_solved(const solver *v)
{
    const flag_sqp *s = &v->s;
    return s->n > 2 * s->evaluations && v->origin == UPDATED && s->roughness == 0.0 &&
           flag_sqp_error(s) <= sqrt(s->problem->tolerance) * v->most_error &&
           flag_sqp_is_balanced(s);
}

static bool is_proven(const solver *v, flag_rigor rigor)
{
    const flag_sqp *s = &v->s;
    return s->has_proposal && v->measured_at == s->iterations && flag_sqp_is_feasible(s, rigor) &&
           (flag_sqp_is_within_rounding(s, rigor) ||
            (v->origin == MEASURED && flag_sqp_is_step_small(s, rigor) &&
             flag_sqp_is_step_sound(s, rigor)));
}

/* Whether the penalty leaves no slope, and most of the violation. */
static bool is_penalty_too_low(const flag_sqp *s)
{
    return s->penalty > 0.0 && flag_sqp_error(s) <= s->problem->tolerance * slope_of(s) &&
           flag_largest(s->m, s->proposal.lambda) / s->penalty > flag_sqp_worst(s, &s->at) / 2 &&
           !flag_sqp_is_feasible(s, SQP_LENIENT);
}

static ending after_failed_step(solver *v)
{
    if (v->s.problem->is_stopped)
        return INTERRUPTED;
    if (is_proven(v, SQP_UTMOST))
        return SOLVED;
    return allow_for_roughness(v) || recover(v) ? NOT_YET : STALLED;
}

/* Accepts the point, measures the Hessian there, or leaves it. */
static ending follow_proposal(solver *v)
{
    const flag_sqp *s = &v->s;
    const FLAG_Dim limit = s->problem->limit >= 0 ? s->problem->limit : 1000 + 10 * s->n;
    const FLAG_Dim period = 30 + 4 * s->n; /* after which the units may be out of date */
    const bool is_candidate = flag_sqp_is_stationary(s) && flag_sqp_is_feasible(s, SQP_STRICT);
    const bool is_at_rest = is_candidate && is_settled(s, SQP_STRICT);
    if ((is_at_rest && is_proven(v, SQP_STRICT)) || (is_candidate && is_plainly_solved(v)))
        return SOLVED;
    if (s->iterations - v->measured_at > (is_at_rest ? 0 : period)) {
        v->stalls += is_at_rest;
        measure(v);
        return NOT_YET;
    }
    if (v->stalls > 1 && is_proven(v, SQP_LENIENT))
        return SOLVED;
    if (v->stalls > MOST_STALLS)
        return is_proven(v, SQP_UTMOST) ? SOLVED : STALLED;
    if (s->iterations == limit)
        return LIMITED;
    return !is_penalty_too_low(s) && advance(v) ? NOT_YET : after_failed_step(v);
}

static ending iterate(solver *v)
{
    const flag_sqp *s = &v->s;
    v->failed_at = INT32_MIN;
    v->measured_at = -1;
    v->rough_error = INFINITY;
    for (reset(v); flag_ok(s->call) && !s->problem->is_stopped;) {
        propose(v);
        const ending end = s->has_proposal ? follow_proposal(v) : after_failed_step(v);
        if (end != NOT_YET)
            return end;
    }
    return INTERRUPTED;
}

/* Unscaled. */
static double largest_violation(const flag_sqp *s)
{
    double most = 0.0;
    for (FLAG_Dim i = 0; i < s->m; i++)
        most = fmax(most, flag_sqp_violation(s, &s->at, i) * s->units[s->n + i]);
    return most;
}

static bool is_infeasible(const solver *v, ending end)
{
    return end == STALLED && v->raises > MOST_RAISES;
}

static void explain(const solver *v, ending end)
{
    const flag_sqp *s = &v->s;
    const double violation = largest_violation(s);
    const char *cause = end == LIMITED   ? "the limit was reached"
                        : end == STALLED ? "no step helps, so check the derivatives"
                                         : "FLAG_NLP_stop was called";
    if (is_infeasible(v, end))
        flag_call_fail(s->call, FLAG_ERROR_INFEASIBLE,
                       "the constraints contradict each other here: no step lowers the "
                       "violation of %.2g, after %" PRId64 " iterations",
                       violation, s->iterations);
    else if (end != SOLVED)
        flag_call_fail(s->call, FLAG_ERROR_NO_CONVERGENCE,
                       "after %" PRId64 " iterations, with a violation of %.2g, %s", s->iterations,
                       violation, cause);
}

static void keep_results(const flag_sqp *s, double *x, double *objective)
{
    FLAG_NLP *problem = s->problem;
    const double figures[NLP_FIGURES] = {(double)s->iterations, (double)s->evaluations,
                                         largest_violation(s),
                                         s->has_proposal ? flag_sqp_optimality(s) : NAN};
    if (s->has_proposal)
        problem->multipliers = flag_host_array(s->call, s->m + s->n, sizeof(double));
    if (!flag_ok(s->call))
        return;
    for (FLAG_Dim i = 0; i < s->m && s->has_proposal; i++)
        problem->multipliers[i] = s->proposal.lambda[i] / s->units[s->n + i];
    for (FLAG_Dim j = 0; j < s->n && s->has_proposal; j++)
        problem->multipliers[s->m + j] = s->proposal.nu[j] / s->units[j];
    memcpy(problem->figures, figures, sizeof figures);
    flag_sqp_unscale(s, &s->at, x);
    if (objective != NULL)
        *objective = s->at.f;
}

static void solve(solver *v, double *x, double *objective)
{
    flag_sqp *s = &v->s;
    const double *bounds = s->problem->bounds;
    flag_nlp_tolerances(s->problem, s->tolerances);
    for (FLAG_Dim j = 0; j < s->n; j++)
        if (isnan(x[j]) || isinf(fmin(fmax(x[j], bounds[j]), bounds[s->n + j])))
            flag_call_fail(s->call, FLAG_ERROR_ARGUMENT, "x[%" PRId64 "] is %g", j, x[j]);
    if (!flag_sqp_start(s, x)) {
        if (s->problem->is_stopped)
            flag_call_fail(s->call, FLAG_ERROR_NO_CONVERGENCE, "FLAG_NLP_stop was called at once");
        flag_call_fail(s->call, FLAG_ERROR_ARGUMENT,
                       "a function or a derivative is NaN or infinite at the guess");
        return;
    }
    const ending end = iterate(v);
    const bool is_overdetermined = is_infeasible(v, end) && s->problem->equalities > s->n;
    if (is_overdetermined)
        flag_call_fail(s->call, FLAG_ERROR_INFEASIBLE,
                       "there are %" PRId64 " equalities for %" PRId64
                       " unknowns, and the constraints contradict each other by %.2g",
                       s->problem->equalities, s->n, largest_violation(s));
    if (flag_catch_up(s->call))
        keep_results(s, x, objective);
    explain(v, end);
}

/* Gives the memory that all the vectors share. */
static double *allocate_vectors(solver *v)
{
    flag_sqp *s = &v->s;
    const FLAG_Dim n = s->n, m = s->m;
    const struct {
        double **vector;
        FLAG_Dim length;
    } parts[] = {{&s->at.x, n},
                 {&s->at.g, n},
                 {&s->at.c, m},
                 {&s->trial.x, n},
                 {&s->trial.g, n},
                 {&s->trial.c, m},
                 {&s->proposal.d, n},
                 {&s->proposal.lambda, m},
                 {&s->proposal.nu, n},
                 {&s->correction.d, n},
                 {&s->correction.lambda, m},
                 {&s->correction.nu, n},
                 {&s->noises, m},
                 {&s->weights, m},
                 {&s->terms, m},
                 {&s->tolerances, m},
                 {&s->units, n + m},
                 {&s->first_units, n},
                 {&s->sizes, n},
                 {&s->unscaled, n},
                 {&s->sensitivities, n},
                 {&s->gradient, n},
                 {&v->step, n}};
    enum { PARTS = sizeof parts / sizeof *parts };
    double *memory = flag_host_array(s->call, n + m, PARTS * sizeof *memory), *next = memory;
    for (int k = 0; k < PARTS && memory != NULL; next += parts[k++].length)
        *parts[k].vector = next;
    return memory;
}

FLAG_Error FLAG_SLSQP(FLAG_NLP *problem, double *x, double *objective)
{
    solver v = {.s.scope = flag_scope_open_idle(__func__), .relaxed_above = INFINITY};
    flag_call call = flag_call_begin(__func__);
    flag_check_nlp(&call, problem);
    if (!flag_check_pointer(&call, "x", x) || problem == NULL)
        return flag_scope_close(&v.s.scope);

    call.type = FLAG_DOUBLE;
    flag_sqp *s = &v.s;
    *s = (flag_sqp){&call,
                    s->scope,
                    problem,
                    problem->n,
                    problem->constraints,
                    .model = flag_model_open(&call, problem)};
    s->jacobian = flag_host_array(&call, s->m, (size_t)s->n * sizeof *s->jacobian);
    double *vectors = allocate_vectors(&v);
    flag_nlp_forget(problem);
    problem->is_running = true;
    problem->is_stopped = false;
    if (vectors != NULL)
        solve(&v, x, objective);
    problem->is_running = false;
    flag_heap_release(vectors);
    flag_heap_release(s->jacobian);
    flag_model_close(&s->model);
    return flag_scope_close(&s->scope);
}
