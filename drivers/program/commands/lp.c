/* flag lp */
#include <flag.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/command.h"
#include "core/output.h"
#include "core/quote.h"
#include "core/text.h"
#include "lp/route.h"
#include "measure/matrix.h"

enum { OUTPUT, RELAX, MAXIMIZE, MINIMIZE, LIMIT, TIME_LIMIT, STORAGE };

static const double SECONDS_BETWEEN_NEWS = 0.25;

typedef struct Request {
    FLAG_Dim limit;
    double seconds;
} Request;

/* A variable's value, and the objective's rate of change with the bound that it lies on. */
typedef struct Level {
    double value, dual;
} Level;

typedef struct Solution {
    FLAG_Simplex_outcome outcome;
    double objective;
    FLAG_Dim iterations;
    double seconds;
    Level *rows, *columns;
} Solution;

static const Choice outcome_names[] = {
    {"optimal", FLAG_SIMPLEX_OPTIMAL},       {"infeasible", FLAG_SIMPLEX_INFEASIBLE},
    {"unbounded", FLAG_SIMPLEX_UNBOUNDED},   {"limit", FLAG_SIMPLEX_LIMIT},
    {"inaccurate", FLAG_SIMPLEX_INACCURATE}, {0}};

/* ---- Solving. The maximum of c^T x is minus the minimum of -c^T x. ---- */

static double sense_of(const Model *model)
{
    return model->maximize ? -1 : 1;
}

/* Three columns: the lower bounds, the upper bounds and the costs. */
static FLAG_Obj table_of(const Variable *variables, FLAG_Dim count, double sense)
{
    const FLAG_Obj T = matrix_create(FLAG_DOUBLE, count, 3);
    double *const values = allocate((size_t)count, 3 * sizeof *values);
    for (FLAG_Dim k = 0; k < count; k++) {
        values[k] = variables[k].lower;
        values[k + count] = variables[k].upper;
        values[k + 2 * count] = sense * variables[k].cost;
    }
    matrix_set(T, values);
    free(values);
    return T;
}

static FLAG_LP *program_of(const Model *model)
{
    const FLAG_Dim m = model->m, n = model->n;
    FLAG_Obj A, R = table_of(model->rows, m, 1), C = table_of(model->columns, n, sense_of(model));
    FLAG_LP *lp = NULL;
    require(FLAG_Sparse_create(FLAG_DOUBLE, m, n, model->starts, model->places, model->coefficients,
                               &A));
    require(FLAG_LP_create(A, FLAG_Obj_view(C, 0, 2, n, 1), FLAG_Obj_view(R, 0, 0, m, 2),
                           FLAG_Obj_view(C, 0, 0, n, 2), &lp));
    require(FLAG_Obj_free(&A));
    require(FLAG_Obj_free(&R));
    require(FLAG_Obj_free(&C));
    return lp;
}

/* The columns get x and c - A^T y, and the rows get A x and y. */
static void fill_levels(Solution *solution, const Model *model, FLAG_Obj x, FLAG_Obj y)
{
    double *const primal = matrix_download(x), *const dual = matrix_download(y);
    Level *const rows = solution->rows = allocate((size_t)model->m, sizeof *rows);
    Level *const columns = solution->columns = allocate((size_t)model->n, sizeof *columns);
    for (FLAG_Dim i = 0; i < model->m; i++)
        rows[i].dual = sense_of(model) * dual[i];
    for (FLAG_Dim j = 0; j < model->n; j++) {
        columns[j] = (Level){primal[j], model->columns[j].cost};
        for (FLAG_Dim k = model->starts[j]; k < model->starts[j + 1]; k++) {
            rows[model->places[k]].value += model->coefficients[k] * primal[j];
            columns[j].dual -= model->coefficients[k] * rows[model->places[k]].dual;
        }
    }
    free(primal);
    free(dual);
}

typedef struct Run {
    const Model *model;
    FLAG_LP *lp;
    Route *route;
    bool wants_change;
    double start, last_news; /* by the clock, and in seconds from then */
} Run;

static void show(Run *run, const FLAG_Simplex_progress *now)
{
    const double seconds = clock_seconds() - run->start;
    if (seconds < run->last_news + SECONDS_BETWEEN_NEWS)
        return;
    run->last_news = seconds;
    const bool is_feasible = now->violation == 0;
    const double objective = sense_of(run->model) * now->objective + run->model->constant;
    progress("%.0f s, iteration %lld: %s %.8g", seconds, (long long)now->iterations,
             is_feasible ? "objective" : "infeasible by", is_feasible ? objective : now->violation);
}

static bool watch(const FLAG_Simplex_progress *now, void *data)
{
    Run *const run = data;
    show(run, now);
    run->wants_change = !route_review(run->route, now->iterations, FLAG_LP_sparse_flops(run->lp));
    return !run->wants_change;
}

/* Goes on until the route is to change. Only an optimum gets its levels. */
static Solution take_stage(Run *run, Request request)
{
    const Model *const model = run->model;
    FLAG_Obj x = matrix_create(FLAG_DOUBLE, model->n, 1),
             y = matrix_create(FLAG_DOUBLE, model->m, 1);
    const double seconds = fmax(request.seconds - (clock_seconds() - run->start), 0);
    Solution solution = {0};
    double minimum = 0;
    run->wants_change = false;
    require(FLAG_LP_solve(run->lp, run->route->storage == MATRICES_SPARSE, x, y, request.limit,
                          seconds, watch, run, &solution.outcome, &minimum, &solution.iterations));
    solution.seconds = clock_seconds() - run->start;
    solution.objective = sense_of(model) * minimum + model->constant;
    if (solution.outcome == FLAG_SIMPLEX_OPTIMAL)
        fill_levels(&solution, model, x, y);
    require(FLAG_Obj_free(&x));
    require(FLAG_Obj_free(&y));
    return solution;
}

static Solution solve(const Model *model, Request request, Route *route)
{
    progress("solving");
    Run run = {.model = model, .lp = program_of(model), .route = route};
    run.start = clock_seconds();
    Solution solution = take_stage(&run, request);
    while (solution.outcome == FLAG_SIMPLEX_LIMIT && run.wants_change &&
           solution.iterations != request.limit) {
        route_change(route);
        solution = take_stage(&run, request);
    }
    FLAG_LP_free(run.lp);
    return solution;
}

/* ---- Results ---- */

static double without_negative_zero(double value)
{
    return value == 0 ? 0 : value;
}

static void print_levels(Text *text, const char *kind, const Variable *variables,
                         const Level *levels, FLAG_Dim count)
{
    for (FLAG_Dim k = 0; k < count; k++) {
        text_print(text, "%s,", kind);
        quote_csv(text, variables[k].name);
        text_print(text, ",%.17g,%.17g\n", without_negative_zero(levels[k].value),
                   without_negative_zero(levels[k].dual));
    }
}

static void write_solution(const char *path, const Model *model, const Solution *solution)
{
    Text text = {0};
    text_print(&text, "kind,name,value,dual\n");
    print_levels(&text, "column", model->columns, solution->columns, model->n);
    print_levels(&text, "row", model->rows, solution->rows, model->m);
    progress_clear();
    output_write(path, text.bytes, text.length);
    free(text.bytes);
}

/* People get more digits of it than of other figures. */
static json_t *objective_of(const Solution *solution, Format format)
{
    const double objective = without_negative_zero(solution->objective);
    if (solution->outcome != FLAG_SIMPLEX_OPTIMAL)
        return json_null();
    return format == FORMAT_JSON ? report_number(objective) : json_sprintf("%.12g", objective);
}

static void report(Format format, const Model *model, Matrices storage, const Solution *solution)
{
    /* clang-format off */
    report_record(format, json_pack("{ss so ss sI sI sI sI ss ss}",
        "status",     choice_name(solution->outcome, outcome_names),
        "objective",  objective_of(solution, format),
        "sense",      model->maximize ? "max" : "min",
        "iterations", (json_int_t)solution->iterations,
        "m",          (json_int_t)model->m,
        "n",          (json_int_t)model->n,
        "nonzeros",   (json_int_t)model->nonzeros,
        "storage",    choice_name(storage, matrices_names),
        "backend",    FLAG_Get_info(FLAG_INFO_BACKEND)));
    /* clang-format on */
}

static void explain(const char *path, Request request, const Solution *solution)
{
    if (solution->outcome == FLAG_SIMPLEX_INFEASIBLE)
        say("%s is infeasible: no point meets all its rows and bounds", path);
    else if (solution->outcome == FLAG_SIMPLEX_UNBOUNDED)
        say("%s is unbounded: its objective improves without end", path);
    else if (solution->outcome == FLAG_SIMPLEX_LIMIT && solution->seconds >= request.seconds)
        say("%s is not solved after %g seconds; --time-limit allows more", path, request.seconds);
    else if (solution->outcome == FLAG_SIMPLEX_LIMIT)
        say("%s is not solved after %lld iterations; --limit allows more", path,
            (long long)solution->iterations);
    else
        say("%s is not solved: rounding errors leave the answer in doubt", path);
}

static FLAG_Dim limit_of(const char *text)
{
    if (!text)
        return FLAG_SIMPLEX_DEFAULT_LIMIT;
    if (!*text || text[strspn(text, "0123456789")])
        refuse("--limit: '%s' is not a number of iterations", text);
    return strtoll(text, NULL, 10);
}

static ExitCode lp(const Arguments *arguments)
{
    const char *const path = arguments->operand[0], *const output = arguments->option[OUTPUT];
    const char *const seconds = arguments->option[TIME_LIMIT];
    const Matrices storage =
        choice_value("--storage", given_or(arguments->option[STORAGE], "auto"), matrices_names);
    const Request request = {limit_of(arguments->option[LIMIT]),
                             seconds ? seconds_parse("--time-limit", seconds) : INFINITY};
    const bool maximize = arguments->option[MAXIMIZE], minimize = arguments->option[MINIMIZE];
    if (maximize && minimize)
        refuse("--max and --min contradict each other");
    const bool piped = output_is_piped(output, arguments->format);
    if (output && !piped)
        output_check("-o", output, path);

    Model model = mps_read(path, arguments->option[RELAX] != NULL);
    if (maximize || minimize)
        model.maximize = maximize;
    Route route = route_start(arguments, storage, &model);
    const Solution solution = solve(&model, request, &route);
    const bool optimal = solution.outcome == FLAG_SIMPLEX_OPTIMAL;
    if (!optimal)
        explain(path, request, &solution);
    else if (output)
        write_solution(output, &model, &solution);
    if (!piped)
        report(arguments->format, &model, route.storage, &solution);

    route_end(&route);
    free(solution.rows);
    free(solution.columns);
    model_free(&model);
    return optimal ? EXIT_DONE : EXIT_MATHEMATICS;
}

const Command lp_command = {
    .name = "lp",
    .operands = "FILE.mps",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "solve a linear program from an MPS file",
    .details = "Solves a linear program by the primal simplex method. The file is MPS in fixed or\n"
               "free form, plain or gzipped, and - is standard input. An integer program is\n"
               "refused without --relax. The status is optimal, infeasible, unbounded, limit or\n"
               "inaccurate. An optimal solution is written as CSV, with the value and the dual\n"
               "value of each column and row. The program decides between sparse and dense\n"
               "matrices, and between the host and the GPU, unless options do. The choice may\n"
               "change on the way, as the factors fill in.",
    .examples = "  flag lp afiro.mps\n"
                "  flag lp model.mps.gz -o solution.csv --json\n"
                "  flag lp knapsack.mps --relax --max\n"
                "  flag lp large.mps --time-limit 60\n"
                "  flag lp - -o - < model.mps",
    .options =
        {
            [OUTPUT] = {"output", 'o', "SOLUTION", "write the solution here; - is standard output"},
            [RELAX] = {"relax", 0, NULL, "let integer columns take fractions"},
            [MAXIMIZE] = {"max", 0, NULL, "maximize, whatever the file says"},
            [MINIMIZE] = {"min", 0, NULL, "minimize, whatever the file says"},
            [LIMIT] = {"limit", 0, "N", "the most iterations (10000 + 100 (m + n))"},
            [TIME_LIMIT] = {"time-limit", 0, "SECONDS", "the most time for the iterations"},
            [STORAGE] = {"storage", 0, "KIND", "auto, sparse or dense matrices (auto)"},
        },
    .main = lp,
};
