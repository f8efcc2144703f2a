/* flag bench: FLAG's defaults beside their peers. */
#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cases.h"
#include "core/command.h"
#include "core/list.h"
#include "core/spread.h"
#include "from_host.h"
#include "measure/residual.h"
#include "measure/room.h"
#include "measure/timed_variant.h"
#include "plot/figure.h"
#include "studies/sqp_table.h"

enum { ONLY, QUICK, PLOT };

/* Timed runs of each side. Short runs vary more and cost little, so they get more. */
enum { FEW_RUNS = 3, USUAL_RUNS = 5, MANY_RUNS = 15 };
static const double short_seconds = 0.005, long_seconds = 1;

/* The extra device memory that FLAG may take: a share of the matrix, and a fixed part. A tall
   matrix may be copied besides, and a mixed solve has its copy in single precision. */
static const double allowed_share = 0.15, allowed_bytes = 256e6, megabyte = 1e6;

static const Column columns[] = {
    {"case", "case", -32, NULL},
    {"flag_ms", "FLAG ms", 9, "%.3f"},
    SPREAD_COLUMN("flag_spread_percent"),
    {"peer_ms", "peer ms", 9, "%.3f"},
    SPREAD_COLUMN("peer_spread_percent"),
    {"ratio", "ratio", 6, "%.3f"},
    {"floor", "floor", 7, "%.2f"},
    {"goal", "goal", 7, "%.2f"},
    {"reached", "reached", -7, NULL},
    {"residual", "residual", 8, "%.2g"},
    {"passed", "passed", -6, NULL},
    {"extra_mb", "extra MB", 8, "%.0f"},
    {"allowed_mb", "allowed", 7, "%.0f"},
    {"peer", "peer", -1, NULL},
    {0},
};

typedef struct Side {
    TimedVariant timed;
    double seconds[MANY_RUNS];
    Spread times;    /* of those */
    double residual; /* the worst */
    bool is_capped;  /* it was stopped without a result, so the true ratio is higher */
} Side;

static double free_memory(void)
{
    size_t bytes = 0;
    require(FLAG_Sync());
    require(FLAG_Get_memory(&bytes, NULL));
    return (double)bytes;
}

static void time_and_check(Side *side)
{
    const double seconds = timed_time(&side->timed);
    side->seconds[side->times.runs] = seconds / timed_steps(&side->timed);
    side->times = spread_of(side->seconds, side->times.runs + 1);
    side->residual = residual_worse(side->residual, timed_residual(&side->timed));
}

static int runs_for(double seconds, bool quick)
{
    if (!quick && seconds <= long_seconds)
        return seconds < short_seconds ? MANY_RUNS : USUAL_RUNS;
    return FEW_RUNS;
}

/* Times both sides in turn, on a new input each time. The peer of a band may take many times as
   long as FLAG, and then stops early. `peer` is NULL for a case that has none. */
static void time_in_turn(const BenchCase *bench, Side *flag, Side *peer, bool quick)
{
    int runs = FEW_RUNS, peer_runs = FEW_RUNS;
    for (int run = 0; run < runs; run++) {
        progress("%s, run %d", bench->name, run + 1);
        problem_randomize(flag->timed.problem, (uint64_t)run + 1);
        time_and_check(flag);
        if (peer && run < peer_runs)
            time_and_check(peer);

        if (run > 0)
            continue;
        const double peer_seconds = peer ? peer->times.median : INFINITY;
        runs = runs_for(fmin(flag->times.median, peer_seconds), quick);
        peer_runs = operation_is_banded(bench->operation) ? runs_for(peer_seconds, quick) : runs;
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

static Cost cost_of(const BenchCase *bench, const Problem *problem, double extra_bytes)
{
    const FLAG_Dim rows = operation_is_banded(bench->operation)
                              ? 3 * bench->k + 1
                              : bench->m * FLAG_Obj_member_count(problem->A);
    const double bytes = (double)(rows * bench->n) * (double)FLAG_Obj_datatype_size(bench->type);
    const double copies = bench_is_mixed(bench) ? 0.5 : bench->m > bench->n;
    return (Cost){problem_flops(problem), extra_bytes,
                  (allowed_share + copies) * bytes + allowed_bytes};
}

/* Returns whether both sides passed their checks. Targets and memory concern the GPU alone. */
static bool add_row(Report *report, const BenchCase *bench, const Side *flag, const Side *peer,
                    Cost cost)
{
    const bool passed = residual_passes(flag->residual) &&
                        (!peer || peer->is_capped || residual_passes(peer->residual));
    const Spread ours = flag->times, theirs = peer ? peer->times : spread_of(NULL, 0);
    const double flag_ms = 1e3 * ours.median, peer_ms = 1e3 * theirs.median;
    const double ratio = passed ? peer_ms / flag_ms : NAN;
    const bool targets = uses_gpu() && bench->floor > 0;
    const double floor = targets ? bench->floor : NAN, goal = targets ? bench->goal : NAN;
    const char *reached = peer ? target_reached(ratio, floor, goal)
                               : target_reached(passed ? -flag_ms : NAN, -floor, -goal);

    /* clang-format off */
    report_add(report, json_pack("{ss so ss? so so ss so so ss? so so sb so so si so so ss so so so so so so}",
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
        "extra_mb",      report_number(uses_gpu() ? cost.extra_bytes / megabyte : NAN),
        "allowed_mb",    report_number(uses_gpu() ? cost.allowed_bytes / megabyte : NAN),
        "device",        FLAG_Get_info(FLAG_INFO_DEVICE),
        "flag_min_ms",   report_number(1e3 * ours.least),
        "flag_max_ms",   report_number(1e3 * ours.most),
        "flag_spread_percent", report_number(spread_percent(ours)),
        "peer_min_ms",   report_number(1e3 * theirs.least),
        "peer_max_ms",   report_number(1e3 * theirs.most),
        "peer_spread_percent", report_number(spread_percent(theirs))));
    /* clang-format on */
    return passed;
}

/* NLopt is far too slow to run more than once. */
static bool run_nonlinear_case(Report *report, const BenchCase *bench)
{
    Nonlinear problem = nonlinear_create(bench->n);
    const SqpRun ours = sqp_time_flag(&problem, SQP_DEFAULT);
    const SqpRun theirs = sqp_by_nlopt(&problem, seconds_parse("the cap", SQP_PEER_SECONDS));
    nonlinear_free(&problem);

    const Side flag = {.times = ours.seconds, .residual = ours.residual};
    Side peer = {
        .times = theirs.seconds, .residual = theirs.residual, .is_capped = theirs.is_capped};
    snprintf(peer.timed.name, sizeof peer.timed.name, SQP_PEER "%s",
             theirs.is_capped ? ", stopped unfinished at " SQP_PEER_SECONDS " s" : "");
    return add_row(report, bench, &flag, &peer, (Cost){NAN, NAN, NAN});
}

static TimedVariant warm_peer(const BenchCase *bench, const Problem *problem)
{
    if (!bench_baseline(bench))
        return timed_of_peer(bench->operation, problem);
    TimedVariant baseline = timed_of_variant(bench->operation, problem, bench_baseline(bench));
    timed_time(&baseline);
    return baseline;
}

static Shape shape_of(const BenchCase *bench)
{
    const Sizes sizes = operation_sizes(bench->operation);
    Shape shape = {.m = bench->m, .n = bench->n};
    if (operation_is_banded(bench->operation))
        shape.kl = shape.ku = bench->k;
    else if (sizes_find(&sizes, "k") >= 0)
        *shape_size(bench->operation, &shape, "k") = bench->k;
    else
        shape.members = bench->k;
    return shape;
}

static void require_room(const BenchCase *bench)
{
    const Operation *operation = bench->operation;
    if (!operation)
        return;
    const bool host_copy =
        operation == &chol_from_host_operation ||
        (bench_has_peer(bench) && !bench_baseline(bench) && timed_peer_is_lapack(operation));
    room_require_problem(operation, bench->type, shape_of(bench), (Needs){.host_copy = host_copy});
}

static bool run_case(Report *report, const BenchCase *bench, bool quick)
{
    if (!bench->operation)
        return run_nonlinear_case(report, bench);
    progress("%s, warming up", bench->name);
    Problem problem = problem_create_random(bench->operation, bench->type, shape_of(bench));
    problem_set_uplo(&problem, bench->uplo);
    problem.nb = bench->nb;
    const bool from_host = bench->operation == &chol_from_host_operation;
    if (from_host)
        problem_move_to_host(&problem);

    /* A new context has no workspace from earlier cases, so its first run shows all it needs. */
    const double free_before = free_memory();
    FLAG_Context *context = NULL;
    require(FLAG_Context_create(FLAG_Get_backend(), -1, &context));
    require(FLAG_Set_context(context));
    Side flag = {.timed = timed_of_variant(bench->operation, &problem, bench->variant)};
    timed_time(&flag.timed);
    const double extra_bytes = free_before - free_memory();

    Side other = {0}, *peer = bench_has_peer(bench) ? &other : NULL;
    if (peer)
        peer->timed = warm_peer(bench, &problem);
    time_in_turn(bench, &flag, peer, quick);
    const bool passed = add_row(report, bench, &flag, peer, cost_of(bench, &problem, extra_bytes));

    if (peer)
        timed_close(&peer->timed);
    require(FLAG_Context_free(context));
    if (from_host)
        problem_leave_host(&problem);
    problem_free(&problem);
    return passed;
}

/* The cases that one pattern selects, as places in `bench_cases`. */
static void select_cases(List *list, const char *option, const char *pattern, const void *context)
{
    const Suite wanted = *(const Suite *)context;
    for (int k = 0; bench_cases[k].name; k++) {
        if (strcmp(pattern, bench_cases[k].name) == 0) {
            list_append(list, option, k);
            return;
        }
    }

    const int before = list->count;
    for (int k = 0; bench_cases[k].name; k++) {
        const char *name = bench_cases[k].name;
        if ((bench_cases[k].suites & wanted) == wanted &&
            (strstr(name, pattern) || fnmatch(pattern, name, 0) == 0))
            list_append(list, option, k);
    }
    if (list->count == before)
        refuse("%s: no %scase of the %s backend matches '%s'", option,
               wanted & IN_QUICK ? "quick " : "", FLAG_Get_info(FLAG_INFO_BACKEND), pattern);
}

static ExitCode bench(const Arguments *arguments)
{
    const char *plot = arguments->option[PLOT];
    if (plot)
        figure_check("--plot", plot);
    setenv("FLAG_TUNING", "off", true); /* the targets are for the built-in defaults */
    command_start(arguments, true);
    const char *only = arguments->option[ONLY];
    const bool quick = arguments->option[QUICK];
    const Suite wanted = (uses_gpu() ? ON_GPU : ON_HOST) | (quick ? IN_QUICK : 0);
    const List cases = list_parse("--only", only ? only : "*", select_cases, &wanted);
    for (int k = 0; k < cases.count; k++)
        require_room(&bench_cases[cases.value[k]]);

    bool all_passed = true;
    Report report = report_open(arguments->format, columns);
    for (int k = 0; k < cases.count; k++)
        all_passed &= run_case(&report, &bench_cases[cases.value[k]], quick);
    json_t *rows = report_finish(&report);
    if (plot)
        figure_save_results(rows, plot);
    json_decref(rows);
    return all_passed ? EXIT_DONE : EXIT_MATHEMATICS;
}

const Command bench_command = {
    .name = "bench",
    .operands = "",
    .summary = "time FLAG beside cuSOLVER, or beside LAPACK on the host",
    .details = "Times FLAG's defaults and their peers in turn, on new random input each time, and\n"
               "checks every result. The ratio is the peer's median time over FLAG's. Its floor\n"
               "and goal are targets for an H100. The host backend has smaller cases. The\n"
               "peer of a band is LAPACK on the CPU, with either backend. Some cases,\n"
               "such as loop-*, have no peer, and their targets are milliseconds. The\n"
               "times of cg are for one step. The peer of slsqp is NLopt, for up to a minute.\n"
               "That of mixed-chol and mixed-lu is FLAG's own solve in double precision.\n"
               "The cases blocks-* time single calls, beside cuBLAS where it has one.",
    .examples = "  flag bench --quick --plot bench.svg\n"
                "  flag bench --only 'chol-d-*' --csv\n"
                "  flag bench --only band --quick\n"
                "  flag bench --only blocks\n"
                "  flag bench --only chol-d-1024,upper --json",
    .options =
        {
            [ONLY] = {"only", 0, "LIST", "names, parts of names or wildcards, with commas"},
            [QUICK] = {"quick", 0, NULL, "take three runs, and leave out the largest cases"},
            [PLOT] = {"plot", 0, "F.svg", "draw the results with gnuplot"},
        },
    .has_rows = true,
    .main = bench,
};
