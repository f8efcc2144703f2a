/* Sequential least-squares quadratic programming: the iteration, when it ends, and what it does
   when a step fails. */
#include <inttypes.h>
#include <string.h>

#include "heap.h"
#include "readback.h"
#include "sqp.h"

/* A relaxed subproblem starts with the violations outweighing the objective by this factor, and
   gets it again each time that their sum has come to rest. */
static const double PENALTY_GROWTH = 100.0;

/* So many rounding errors of a constraint are forgiven once no step helps. */
static const double LENIENT = 128.0;

/* An element of the gradient raises the tolerance of the others by this factor at most. */
static const double MOST_SPREAD = 1e3;

/* The share of its terms that f may have lost to rounding, if a step has failed. */
static const double ROUGHNESS = 0x1p-23;

enum {
    MOST_RAISES = 5,
    MOST_IDLE_STEPS = 10, /* in a row that lower neither the merit nor the error */
    MOST_SHORT_STEPS = 10 /* in a row that are tiny, and leave the violation as it was */
};

typedef struct solver {
    flag_sqp s;
    double *tolerances;
    double *gradient; /* of the Lagrangian, without the bounds */
    double *step;
    double optimality, gap; /* what the multipliers leave of that, and of complementarity */

    double first_f;
    bool has_gained;  /* whether any step has visibly lowered the merit */
    double curvature; /* along the last step */
    double most_curvature;
    bool is_fresh; /* whether B is still a multiple of I */
    int idle_steps, short_steps, raises;
    double least_error;
    FLAG_Dim failed_at;               /* the iteration of the last failed step */
    double failed_error, rough_error; /* there, and where f was last taken to be rough */
    double relaxed_above; /* the subproblem stays relaxed while the violation is above this */
} solver;

/* ---- The conditions of a solution ---- */

static bool is_feasible(const solver *v, double noises)
{
    const flag_sqp *s = &v->s;
    for (FLAG_Dim i = 0; i < s->m; i++)
        if (flag_sqp_violation(s, &s->at, i) > fmax(v->tolerances[i], noises * s->noises[i]))
            return false;
    return true;
}

static void measure_optimality(solver *v)
{
    const flag_sqp *s = &v->s;
    const double *lambda = s->proposal.lambda, *nu = s->proposal.nu, *bounds = s->problem->bounds;
    flag_model_gradient(&s->model, s->at.g, lambda, v->gradient);
    v->optimality = v->gap = 0.0;
    for (FLAG_Dim j = 0; j < s->n; j++) {
        v->optimality = fmax(v->optimality, fabs(v->gradient[j] + nu[j]));
        if (nu[j] != 0.0)
            v->gap = fmax(v->gap, nu[j] * (bounds[nu[j] > 0.0 ? s->n + j : j] - s->at.x[j]));
    }
    for (FLAG_Dim i = s->problem->equalities; i < s->m; i++)
        v->gap = fmax(v->gap, -lambda[i] * (s->at.c[i] + s->noises[i]));
}

/* In the units of a gradient. */
static double error_of(const solver *v)
{
    return isnan(v->optimality) ? NAN : fmax(v->optimality, v->gap / flag_sqp_size(&v->s));
}

static bool is_stationary(const solver *v, double slope)
{
    return error_of(v) <= v->s.problem->tolerance * slope;
}

/* A steep cost on one unknown, which a constraint holds, says nothing of the others. */
static bool is_each_stationary(const solver *v)
{
    const flag_sqp *s = &v->s;
    for (FLAG_Dim j = 0; j < s->n; j++) {
        const double slope = fmax(fabs(s->at.g[j]), fmin(s->first_slope, 1.0));
        if (fabs(v->gradient[j] + s->proposal.nu[j]) > s->problem->tolerance * MOST_SPREAD * slope)
            return false;
    }
    return true;
}

/* For a point from which no step helps. The guess may have been a solution already, or close to
   one, or the objective so large that its gradient cannot be resolved any further. */
static bool is_as_good_as_it_gets(const solver *v)
{
    const flag_sqp *s = &v->s;
    const double nearby = fmin(s->first_slope, v->curvature * flag_sqp_size(s));
    const double least = v->has_gained ? fmin(v->most_curvature * flag_sqp_size(s), 1.0) : 1.0;
    return is_feasible(v, LENIENT) &&
           is_stationary(v, fmax(flag_sqp_slope(s), fmax(nearby, least)));
}

/* ---- The subproblem ---- */

/* A free step then has the size of x, whatever the scale of f. */
static void reset(solver *v)
{
    flag_sqp *s = &v->s;
    flag_model_reset(&s->model, flag_sqp_slope(s) / flag_sqp_size(s));
    memset(s->weights, 0, (size_t)s->m * sizeof *s->weights);
    s->roughness = 0.0;
    v->is_fresh = true;
    v->idle_steps = v->short_steps = 0;
    v->least_error = INFINITY;
}

/* The penalty is set by the violation, but by no more of it than a step of the size of x can
   remove, and by no less than a small part of that. */
static void relax(flag_sqp *s)
{
    const double violation = flag_sqp_worst(s, &s->at), reach = s->steepness * flag_sqp_size(s);
    const double size = reach > 0.0 ? fmax(fmin(violation, reach), 0x1p-16 * reach) : violation;
    s->penalty = PENALTY_GROWTH * flag_sqp_slope(s) * flag_sqp_size(s) / size / size;
}

/* Returns whether there is a proposal. A high penalty leaves curvature in B that the problem itself
   does not have. */
static bool propose(solver *v)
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
        relax(s);
    return flag_model_solve(&s->model, &s->at, s->penalty, s->steepness, &s->proposal) == QP_SOLVED;
}

/* ---- A step ---- */

/* The first step shows the scale of the Hessian. */
static void learn(solver *v)
{
    const flag_sqp *s = &v->s;
    double *change = s->trial.g;
    flag_model_gradient(&s->model, s->at.g, s->proposal.lambda, change);
    for (FLAG_Dim j = 0; j < s->n; j++) {
        change[j] -= v->gradient[j];
        v->step[j] = s->at.x[j] - s->trial.x[j];
    }
    v->curvature = flag_dot(s->n, v->step, change) / flag_dot(s->n, v->step, v->step);
    v->most_curvature = fmax(v->most_curvature, v->curvature);
    if (v->is_fresh && isnormal(v->curvature) && v->curvature > 0.0)
        flag_model_reset(&s->model, v->curvature);
    v->is_fresh = false;
    if (!flag_model_learn(&s->model, v->step, change))
        reset(v);
}

/* Returns whether it has made one. */
static bool advance(solver *v)
{
    flag_sqp *s = &v->s;
    const double error = error_of(v), violation = flag_sqp_worst(s, &s->at);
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
    v->has_gained |= stride.is_visible;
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
    if (s->roughness > 0.0 || !is_feasible(v, LENIENT) || !(error_of(v) < v->rough_error / 2))
        return false;
    const double size = flag_sqp_size(s), bowl = v->most_curvature * size * size;
    s->roughness = ROUGHNESS * (fabs(s->at.f) + fmin(bowl, fabs(v->first_f)));
    v->rough_error = error_of(v);
    v->idle_steps = v->short_steps = 0;
    return true;
}

/* After a step has failed. It forgets B, and then trades the objective for feasibility, which is
   what constraints with almost dependent gradients need. Returns whether anything is left to
   try. */
static bool recover(solver *v)
{
    flag_sqp *s = &v->s;
    const bool is_soon = s->iterations - v->failed_at <= 2 * (FLAG_Dim)MOST_SHORT_STEPS;
    const bool is_futile = v->idle_steps == MOST_IDLE_STEPS && error_of(v) > v->failed_error / 2;
    if (!is_feasible(v, LENIENT) && (v->is_fresh || is_soon || s->penalty > 0.0)) {
        if (v->raises++ == MOST_RAISES)
            return false;
        s->penalty *= PENALTY_GROWTH;
        v->relaxed_above = flag_sqp_worst(s, &s->at) / 2;
    } else if (v->is_fresh || is_futile) {
        return false;
    }
    v->failed_at = s->iterations;
    v->failed_error = error_of(v);
    reset(v);
    return true;
}

/* ---- The solve ---- */

typedef enum ending { SOLVED, LIMITED, STALLED, INTERRUPTED } ending;

static ending iterate(solver *v)
{
    flag_sqp *s = &v->s;
    const FLAG_Dim limit = s->problem->limit >= 0 ? s->problem->limit : 1000 + 10 * s->n;
    v->failed_at = INT32_MIN;
    v->failed_error = v->rough_error = INFINITY;
    for (reset(v); flag_ok(s->call) && !s->problem->is_stopped;) {
        v->optimality = NAN;
        if (propose(v)) {
            measure_optimality(v);
            const bool is_at_rest = is_stationary(v, flag_sqp_slope(s));
            if (is_at_rest && is_each_stationary(v) && is_feasible(v, 1.0))
                return SOLVED;
            if (s->iterations == limit)
                return LIMITED;
            if (!(is_at_rest && s->penalty > 0.0 && !is_feasible(v, LENIENT)) && advance(v))
                continue;
        }
        if (!s->problem->is_stopped && !allow_for_roughness(v) && !recover(v))
            return is_as_good_as_it_gets(v) ? SOLVED : STALLED;
    }
    return INTERRUPTED;
}

static void explain(const solver *v, ending end)
{
    const flag_sqp *s = &v->s;
    const double violation = flag_sqp_worst(s, &s->at);
    const char *cause = end == LIMITED   ? "the limit was reached"
                        : end == STALLED ? "no step helps, so check the derivatives"
                                         : "FLAG_NLP_stop was called";
    if (end == STALLED && v->raises > MOST_RAISES)
        flag_call_fail(s->call, FLAG_ERROR_INFEASIBLE,
                       "no step lowers the violation of %.2g, after %" PRId64 " iterations",
                       violation, s->iterations);
    else if (end != SOLVED)
        flag_call_fail(s->call, FLAG_ERROR_NO_CONVERGENCE,
                       "after %" PRId64 " iterations, with a violation of %.2g, %s", s->iterations,
                       violation, cause);
}

static void keep_results(const solver *v, double *x, double *objective)
{
    const flag_sqp *s = &v->s;
    FLAG_NLP *problem = s->problem;
    const double figures[NLP_FIGURES] = {(double)s->iterations, (double)s->evaluations,
                                         flag_sqp_worst(s, &s->at), v->optimality};
    if (!isnan(v->optimality))
        problem->multipliers = flag_host_array(s->call, s->m + s->n, sizeof(double));
    if (!flag_ok(s->call))
        return;
    if (problem->multipliers != NULL)
        memcpy(problem->multipliers, s->proposal.lambda, (size_t)(s->m + s->n) * sizeof(double));
    memcpy(problem->figures, figures, sizeof figures);
    memcpy(x, s->at.x, (size_t)s->n * sizeof *x);
    if (objective != NULL)
        *objective = s->at.f;
}

static void solve(solver *v, double *x, double *objective)
{
    flag_sqp *s = &v->s;
    const double *bounds = s->problem->bounds;
    flag_nlp_tolerances(s->problem, v->tolerances);
    for (FLAG_Dim j = 0; j < s->n; j++) {
        s->trial.x[j] = fmin(fmax(x[j], bounds[j]), bounds[s->n + j]);
        if (isnan(x[j]) || isinf(s->trial.x[j]))
            flag_call_fail(s->call, FLAG_ERROR_ARGUMENT, "x[%" PRId64 "] is %g", j, x[j]);
    }
    if (!flag_sqp_evaluate(s, &s->trial, true)) {
        if (s->problem->is_stopped)
            flag_call_fail(s->call, FLAG_ERROR_NO_CONVERGENCE, "FLAG_NLP_stop was called at once");
        flag_call_fail(s->call, FLAG_ERROR_ARGUMENT,
                       "a function or a derivative is NaN or infinite at the guess");
        return;
    }
    flag_sqp_arrive(s);
    const double slope = flag_largest(s->n, s->at.g);
    s->first_slope = slope > 0.0 ? slope : 1.0;
    v->first_f = s->at.f;
    const ending end = iterate(v);
    if (flag_catch_up(s->call))
        keep_results(v, x, objective);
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
                 {&v->tolerances, m},
                 {&v->gradient, n},
                 {&v->step, n}};
    enum { PARTS = sizeof parts / sizeof *parts };
    double *memory = flag_host_array(s->call, flag_max(n, m), PARTS * sizeof *memory),
           *next = memory;
    for (int k = 0; k < PARTS && memory != NULL; next += parts[k++].length)
        *parts[k].vector = next;
    return memory;
}

FLAG_Error FLAG_SLSQP(FLAG_NLP *problem, double *x, double *objective)
{
    solver v = {.s.scope = flag_scope_open_idle(__func__), .relaxed_above = INFINITY};
    flag_call call = flag_call_begin(__func__);
    if (flag_check_nlp(&call, problem) && problem->equalities > problem->n)
        flag_call_fail(&call, FLAG_ERROR_ARGUMENT,
                       "there are %" PRId64 " equalities, more than the %" PRId64 " unknowns",
                       problem->equalities, problem->n);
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
