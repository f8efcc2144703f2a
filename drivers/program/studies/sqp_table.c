#include "sqp_table.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/nlopt_calls.h"
#include "measure/residual.h"
#include "measure/timed_variant.h"

const Choice sqp_variants[] = {{"default", SQP_DEFAULT}, {"streams", SQP_STREAMS}, {0}};

/* For the equalities on both sides, and for NLopt's steps. Shorter ones bring it no closer. */
static const double tolerance = 1e-8, shortest_step = 1e-6;

static double *filled(unsigned count, double value)
{
    double *values = allocate(count, sizeof *values);
    for (unsigned k = 0; k < count; k++)
        values[k] = value;
    return values;
}

static SqpRun sqp_by_flag(Nonlinear *problem, SqpVariant variant)
{
    double *x = filled(problem->n, 0), *tolerances = filled(problem->m, tolerance);
    FLAG_NLP *nlp = NULL;
    require(FLAG_NLP_create(problem->n, nonlinear_objective, problem, &nlp));
    require(FLAG_NLP_add_equalities(nlp, problem->m, nonlinear_equalities, problem, tolerances));
    require(FLAG_NLP_set_bounds(nlp, problem->lower, problem->upper));
    require(FLAG_NLP_set_QR(nlp, variant == SQP_STREAMS ? FLAG_QR_streams : NULL));

    SqpRun run = {.objective = NAN, .residual = NAN};
    problem->evaluations = 0;
    const double start = clock_seconds();
    const FLAG_Error error = FLAG_SLSQP(nlp, x, &run.objective);
    run.seconds = spread_of(&(double){clock_seconds() - start}, 1);
    run.evaluations = problem->evaluations;
    if (is_numerical(error)) {
        warning("%s", FLAG_Status_message());
        FLAG_Status_clear();
    } else {
        require(error);
        run.residual = nonlinear_residual(problem, x);
    }
    require(FLAG_NLP_free(nlp));
    free(tolerances);
    free(x);
    return run;
}

/* ---- The peer ---- */

typedef struct Shared {
    Nonlinear problem;
    SqpRun run;
} Shared;

static _Noreturn void run_in_child(Shared *shared, double cap)
{
    Nonlinear *problem = &shared->problem;
    double *x = filled(problem->n, 0), *tolerances = filled(problem->m, tolerance);
    nlopt_opt solver = nlopt.create(NLOPT_LD_SLSQP, problem->n);
    nlopt.set_min_objective(solver, nonlinear_objective, problem);
    nlopt.add_equality_mconstraint(solver, problem->m, nonlinear_equalities, problem, tolerances);
    nlopt.set_lower_bounds(solver, problem->lower);
    nlopt.set_upper_bounds(solver, problem->upper);
    nlopt.set_xtol_abs1(solver, shortest_step);

    const double whole = floor(fmin(cap, INT32_MAX));
    const struct timeval limit = {(time_t)whole, (suseconds_t)fmax(1, fmod(cap, 1) * 1e6)};
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGALRM, SIG_DFL);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = limit}, NULL);
    const double start = clock_seconds();
    nlopt.optimize(solver, x, &shared->run.objective);
    shared->run.seconds = spread_of(&(double){clock_seconds() - start}, 1);
    shared->run.residual = nonlinear_residual(problem, x);
    _exit(EXIT_SUCCESS);
}

SqpRun sqp_by_nlopt(const Nonlinear *problem, double cap)
{
    nlopt_require();
    progress(SQP_PEER ", %u unknowns, for up to %g s", problem->n, cap);
    Shared *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        refuse("no memory for NLopt: %s", strerror(errno));
    *shared =
        (Shared){*problem, {.seconds = spread_of(NULL, 0), .objective = NAN, .residual = NAN}};
    shared->problem.evaluations = 0;

    const pid_t child = fork();
    if (child == 0)
        run_in_child(shared, cap);
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        refuse("cannot run NLopt in a process: %s", strerror(errno));
    SqpRun run = shared->run;
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
        run = (SqpRun){spread_of(&cap, 1), NAN, NAN, .is_capped = true};
    run.evaluations = shared->problem.evaluations;
    munmap(shared, sizeof *shared);
    return run;
}

/* ---- The rows ---- */

/* The ranges that FLAG_SLSQP opens. The first includes the second. */
static const struct {
    const char *range, *key;
} parts[] = {{"subproblem", "subproblem_seconds"},
             {"non-negative step", "nonnegative_seconds"},
             {"BFGS update", "bfgs_seconds"}};

static void add_breakdown(json_t *row, Nonlinear *problem, SqpVariant variant)
{
    require(FLAG_Trace_start());
    json_object_set_new(row, "traced_seconds",
                        report_number(sqp_by_flag(problem, variant).seconds.median));
    require(FLAG_Trace_stop());
    for (size_t part = 0; part < LENGTH(parts); part++) {
        double seconds = 0;
        const FLAG_Event *event = NULL;
        for (FLAG_Dim k = 0; (event = FLAG_Trace_event(k)); k++)
            if (event->kind == FLAG_EVENT_RANGE && strcmp(event->name, parts[part].range) == 0)
                seconds += event->seconds;
        json_object_set_new(row, parts[part].key, report_number(seconds));
    }
}

/* A peer that was capped has no result to fail with. */
static json_t *row_of(const Nonlinear *problem, const char *variant, SqpRun run)
{
    /* clang-format off */
    json_t *row = json_pack("{ss ss sn ss sI sI sn so sn so sb ss? sb sI so ss}",
        "op",          SQP_NAME,
        "variant",     variant ? variant : "peer",
        "diag",
        "type",        "d",
        "m",           (json_int_t)problem->m,
        "n",           (json_int_t)problem->n,
        "nb",
        "seconds",     report_number(run.seconds.median),
        "gflops",
        "residual",    report_number(run.residual),
        "passed",      run.is_capped || residual_passes(run.residual),
        "peer",        variant ? NULL : SQP_PEER,
        "capped",      run.is_capped,
        "evaluations", (json_int_t)run.evaluations,
        "objective",   report_number(run.objective),
        "device",      variant ? FLAG_Get_info(FLAG_INFO_DEVICE) : "CPU");
    /* clang-format on */
    json_object_set_new(row, "traced_seconds", json_null());
    for (size_t part = 0; part < LENGTH(parts); part++)
        json_object_set_new(row, parts[part].key, json_null());
    return spread_add_keys(row, run.seconds);
}

SqpRun sqp_time_flag(Nonlinear *problem, SqpVariant variant)
{
    enum { RUNS = 3 };
    const double long_seconds = 5;
    progress(SQP_NAME " %s, %u unknowns", choice_name(variant, sqp_variants), problem->n);
    SqpRun run = sqp_by_flag(problem, variant);
    if (run.seconds.median >= long_seconds || isnan(run.residual))
        return run;
    double seconds[RUNS];
    for (int k = 0; k < RUNS; k++) {
        const SqpRun again = sqp_by_flag(problem, variant);
        seconds[k] = again.seconds.median;
        run.residual = residual_worse(run.residual, again.residual);
    }
    run.seconds = spread_of(seconds, RUNS);
    return run;
}

json_t *sqp_table_run(const SqpRace *race, Format format)
{
    enum { PLAIN_COLUMNS = 9 };
    Column columns[] = {
        {"variant", "variant", -7, NULL},
        {"n", "n", 5, NULL},
        {"seconds", "seconds", 9, "%.4f"},
        SPREAD_COLUMN("spread_percent"),
        {"capped", "capped", -6, "no"},
        {"evaluations", "evaluations", 11, NULL},
        {"objective", "objective", 16, "%.12g"},
        {"residual", "residual", 8, "%.2g"},
        {"passed", "passed", -6, NULL},
        {"traced_seconds", "traced", 8, "%.4f"},
        {"subproblem_seconds", "subproblems", 11, "%.4f"},
        {"nonnegative_seconds", "of it NNLS", 10, "%.4f"},
        {"bfgs_seconds", "BFGS", 8, "%.4f"},
        {0},
    };
    if (!race->breakdown)
        columns[PLAIN_COLUMNS].key = NULL;
    Report report = report_open(format, columns);
    for (int k = 0; k < race->orders.count; k++) {
        Nonlinear problem = nonlinear_create(race->orders.value[k]);
        for (int v = 0; v < race->variants.count; v++) {
            const SqpVariant variant = (SqpVariant)race->variants.value[v];
            json_t *row = row_of(&problem, choice_name(variant, sqp_variants),
                                 sqp_time_flag(&problem, variant));
            if (race->breakdown)
                add_breakdown(row, &problem, variant);
            report_add(&report, row);
        }
        if (race->cap > 0)
            report_add(&report, row_of(&problem, NULL, sqp_by_nlopt(&problem, race->cap)));
        nonlinear_free(&problem);
    }
    return report_finish(&report);
}
