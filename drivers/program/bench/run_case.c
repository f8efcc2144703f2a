#include "run_case.h"

#include "cases.h"
#include "core/arguments.h"
#include "core/spread.h"
#include "from_host.h"
#include "measure/best_peer.h"
#include "measure/residual.h"
#include "measure/room.h"
#include "peak_memory.h"
#include "studies/sqp_table.h"

/* Timed runs of each side. Short runs vary more and cost little, so they get more. */
enum { FEW_RUNS = 3, USUAL_RUNS = 5, MANY_RUNS = 15, FEW_CHECKS = 2 };
static const double short_seconds = 0.005, long_seconds = 1;

/* In a sweep, one run after the warm-up is enough if it takes longer than this. */
static const double sweep_seconds = 0.1;

/* The runs of a case that may be repeated because chance made a member singular. */
enum { RETRIES = 4 };

/* The extra device memory that FLAG may take: a share of the matrix, and a fixed part. A tall
   matrix may be copied besides, and a mixed solve has its copy in single precision. Eigenvalues and
   the SVD may have their peer's workspace in place of that share. */
static const double allowed_share = 0.15, allowed_bytes = 256e6, megabyte = 1e6;

typedef struct Side {
    TimedVariant timed;
    double seconds[MANY_RUNS];
    Spread times;    /* of those */
    double residual; /* the worst */
    bool is_capped;  /* it was stopped without a result, so the true ratio is higher */
} Side;

static void time_and_check(Side *side, bool checks)
{
    const double seconds = checks ? timed_time(&side->timed) : timed_time_alone(&side->timed);
    side->seconds[side->times.runs] = seconds / timed_steps(&side->timed);
    side->times = spread_of(side->seconds, side->times.runs + 1);
    if (checks || side->timed.failed)
        side->residual = residual_worse(side->residual, timed_residual(&side->timed));
}

static int runs_for(double seconds, Effort effort)
{
    if (effort.is_sweep && seconds > sweep_seconds)
        return 1;
    if (!effort.quick && seconds <= long_seconds)
        return seconds < short_seconds ? MANY_RUNS : USUAL_RUNS;
    return FEW_RUNS;
}

/* One run of each side on the input of that seed. Returns whether their results so far are finite.
 */
static bool time_once(Side *flag, Side *peer, uint64_t seed, bool checks)
{
    problem_randomize(flag->timed.problem, seed);
    time_and_check(flag, checks);
    if (peer)
        time_and_check(peer, checks);
    return isfinite(flag->residual) && (!peer || isfinite(peer->residual));
}

/* Times both sides in turn, on a new input each time. The peer of a band may take many times as
   long as FLAG, and then stops early. `peer` is NULL for a case that has none. */
static void time_in_turn(const BenchCase *bench, Side *flag, Side *peer, Effort effort)
{
    int runs = FEW_RUNS, peer_runs = FEW_RUNS;
    const bool may_be_singular = !operation_builtin(bench->operation)->spectral &&
                                 is_singular_by_chance(flag->timed.problem->A);
    int retries = may_be_singular ? RETRIES : 0;
    uint64_t seed = 1;
    for (int run = 0; run < runs; run++) {
        progress("%s, run %d", bench->name, run + 1);
        Side *const rival = run < peer_runs ? peer : NULL;
        const bool checks = run < FEW_CHECKS || !effort.is_sweep;
        const Side ours = *flag, theirs = rival ? *rival : (Side){0};
        for (; !time_once(flag, rival, seed++, checks) && retries > 0; retries--) {
            warning("%s: a member may be singular, so a run gets other inputs", bench->name);
            *flag = ours;
            if (rival)
                *rival = theirs;
        }

        if (run > 0)
            continue;
        const double peer_seconds = peer ? peer->times.median : INFINITY;
        runs = runs_for(fmin(flag->times.median, peer_seconds), effort);
        peer_runs = peer && peer->timed.on_cpu && operation_is_banded(bench->operation)
                        ? runs_for(peer_seconds, effort)
                        : runs;
    }
}

/* For a figure of which more is better. */
static const char *target_reached(double figure, double floor, double goal)
{
    if (isnan(figure) || isnan(floor))
        return NULL;
    return figure >= goal ? "goal" : figure >= floor ? "floor" : "neither";
}

/* NaN where a figure does not apply. */
typedef struct Cost {
    double flops, extra_bytes, allowed_bytes;
} Cost;

static double workspace_of(const Side *peer)
{
    const Peer *routine = peer ? peer->timed.peer : NULL;
    return routine && routine->workspace ? (double)routine->workspace(peer->timed.state) : 0;
}

static Cost cost_of(const BenchCase *bench, const Problem *problem, const Side *peer,
                    double extra_bytes)
{
    const Shape shape = operand_shape(bench->operation, 0, bench->shape);
    const FLAG_Dim rows =
        operation_is_banded(bench->operation) ? 2 * shape.kl + shape.ku + 1 : shape.m;
    const double bytes = (double)(rows * shape.n * FLAG_Obj_member_count(problem->A)) *
                         (double)FLAG_Obj_datatype_size(bench->type);
    const bool is_tall = operation_has_rectangle(bench->operation) && shape.m > shape.n;
    const bool is_staged = bench->operation == &chol_from_host_operation;
    const double copies = bench_is_mixed(bench) ? 0.5 : is_tall || is_staged;
    return (Cost){problem_flops(problem), extra_bytes,
                  fmax((allowed_share + copies) * bytes, workspace_of(peer)) + allowed_bytes};
}

/* Targets and memory concern the GPU alone. */
static json_t *row_of(const BenchCase *bench, const Side *flag, const Side *peer, Cost cost)
{
    const bool passed = residual_passes(flag->residual) &&
                        (!peer || peer->is_capped || timed_passes(&peer->timed, peer->residual));
    const Spread ours = flag->times, theirs = peer ? peer->times : spread_of(NULL, 0);
    const double flag_ms = 1e3 * ours.median, peer_ms = 1e3 * theirs.median;
    const double ratio = passed ? peer_ms / flag_ms : NAN;
    const bool targets = uses_gpu() && bench->floor > 0;
    const double floor = targets ? bench->floor : NAN, goal = targets ? bench->goal : NAN;
    const char *reached = peer ? target_reached(ratio, floor, goal)
                               : target_reached(passed ? -flag_ms : NAN, -floor, -goal);

    /* clang-format off */
    return json_pack("{ss so ss? so so ss so so ss? so so sb so so si so so ss so so so so so so}",
        "case",          bench->name,
        "flag_ms",       report_number(flag_ms),
        "peer",          peer ? peer->timed.name : NULL,
        "peer_ms",       report_number(peer_ms),
        "ratio",         report_number(ratio),
        "unit",          peer ? "ratio" : "ms",
        "floor",         report_number(floor),
        "goal",          report_number(goal),
        "reached",       reached,
        "residual",      report_number(flag->residual),
        "peer_residual", report_number(peer ? peer->residual : NAN),
        "passed",        passed,
        "gflops",        report_number(cost.flops / flag_ms / 1e6),
        "nb",            bench->nb ? json_integer(bench->nb) : json_null(),
        "runs",          ours.runs,
        "extra_mb",      report_number(cost.extra_bytes / megabyte),
        "allowed_mb",    report_number(uses_gpu() ? cost.allowed_bytes / megabyte : NAN),
        "device",        FLAG_Get_info(FLAG_INFO_DEVICE),
        "flag_min_ms",   report_number(1e3 * ours.least),
        "flag_max_ms",   report_number(1e3 * ours.most),
        "flag_spread_percent", report_number(spread_percent(ours)),
        "peer_min_ms",   report_number(1e3 * theirs.least),
        "peer_max_ms",   report_number(1e3 * theirs.most),
        "peer_spread_percent", report_number(spread_percent(theirs)));
    /* clang-format on */
}

/* NLopt is far too slow to run more than once. */
static json_t *run_nonlinear_case(const BenchCase *bench)
{
    Nonlinear problem = nonlinear_create(bench->shape.n);
    const SqpRun ours = sqp_time_flag(&problem, SQP_DEFAULT);
    const SqpRun theirs = sqp_by_nlopt(&problem, seconds_parse("the cap", SQP_PEER_SECONDS));
    nonlinear_free(&problem);

    const Side flag = {.times = ours.seconds, .residual = ours.residual};
    Side peer = {
        .times = theirs.seconds, .residual = theirs.residual, .is_capped = theirs.is_capped};
    snprintf(peer.timed.name, sizeof peer.timed.name, SQP_PEER "%s",
             theirs.is_capped ? ", stopped unfinished at " SQP_PEER_SECONDS " s" : "");
    return row_of(bench, &flag, &peer, (Cost){NAN, NAN, NAN});
}

/* Peers take operands by columns. Where the transposed problem would serve for those by rows, they
   are timed by columns and pay nothing; a factor or an inverse then lies in the other triangle.
   Otherwise their time includes copies. */
static TimedVariant warm_peer(const BenchCase *bench, Problem *by_columns, const Problem *held)
{
    const Operation *operation = bench->operation;
    if (bench_baseline(bench)) {
        TimedVariant baseline = timed_of_variant(operation, held, bench_baseline(bench));
        timed_time(&baseline);
        return baseline;
    }
    if (bench->layout == LAYOUT_USUAL || bench->layout == LAYOUT_PACKED ||
        (bench->layout == LAYOUT_INTERLEAVED && operation_builtin(operation)->takes_interleaved))
        return timed_of_peer(operation, held);

    if (bench->layout == LAYOUT_ROWS && operation_builtin(operation)->bare &&
        operation_has_uplo(operation))
        problem_set_uplo(by_columns, bench->uplo == FLAG_LOWER_TRIANGULAR ? FLAG_UPPER_TRIANGULAR
                                                                          : FLAG_LOWER_TRIANGULAR);
    TimedVariant peer = timed_of_peer(operation, by_columns);
    if (bench->layout == LAYOUT_INTERLEAVED || operation_builtin(operation)->needs_columns)
        peer.held = held;
    const size_t used = strlen(peer.name);
    snprintf(peer.name + used, sizeof peer.name - used, "%s",
             peer.held ? ", with copies to columns and back" : ", by columns");
    return peer;
}

void case_require_room(const BenchCase *bench)
{
    const Operation *operation = bench->operation;
    if (!operation)
        return;
    const bool host_copy =
        operation == &chol_from_host_operation ||
        (!bench->alone && !bench_baseline(bench) && timed_peer_is_lapack(operation));
    room_require_problem(
        operation, bench->type, bench->shape,
        (Needs){.attached = bench->layout != LAYOUT_USUAL, .host_copy = host_copy});
}

json_t *case_run(const BenchCase *bench, Effort effort)
{
    if (!bench->operation)
        return run_nonlinear_case(bench);
    progress("%s, warming up", bench->name);
    Problem problem = problem_create_random(bench->operation, bench->type, bench->shape);
    problem_set_uplo(&problem, bench->uplo);
    problem.nb = bench->nb;
    const bool from_host = bench->operation == &chol_from_host_operation;
    if (from_host)
        problem_move_to_host(&problem);
    Attached held = layout_attach(&problem, bench->layout);

    /* A new context has no workspace from earlier cases, so its first run shows all it needs. */
    const FLAG_Backend backend = FLAG_Get_backend();
    MemoryWatch watch;
    peak_memory_start(&watch);
    FLAG_Context *context = NULL;
    require(FLAG_Context_create(backend, -1, &context));
    require(FLAG_Set_context(context));
    Side flag = {.timed = timed_of_variant(bench->operation, &held.problem, bench->variant)};
    timed_time(&flag.timed);
    const double extra_bytes = peak_memory_stop(&watch);

    Side other = {0}, *peer = bench->alone ? NULL : &other;
    if (peer)
        peer->timed = warm_peer(bench, &problem, &held.problem);
    time_in_turn(bench, &flag, peer, effort);
    json_t *row = row_of(bench, &flag, peer, cost_of(bench, &problem, peer, extra_bytes));

    if (peer)
        timed_close(&peer->timed);
    require(FLAG_Context_free(context));
    layout_detach(&held);
    if (from_host)
        problem_leave_host(&problem);
    problem_free(&problem);
    return row;
}
