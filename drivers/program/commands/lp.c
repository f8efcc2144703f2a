/* flag lp */
#include <stdlib.h>
#include <string.h>

#include "core/command.h"
#include "core/output.h"
#include "core/quote.h"
#include "core/text.h"
#include "measure/matrix.h"
#include "mps/mps.h"

enum { OUTPUT, RELAX, MAXIMIZE, MINIMIZE, LIMIT };

/* The matrix goes to the device in panels of about this many elements. */
enum { PANEL_ELEMENTS = 1 << 20 };

/* A variable's value, and the objective's rate of change with the bound that it lies on. */
typedef struct Level {
    double value, dual;
} Level;

typedef struct Solution {
    FLAG_Simplex_outcome outcome;
    double objective;
    FLAG_Dim iterations;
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

static FLAG_Obj matrix_of(const Model *model)
{
    const FLAG_Dim m = model->m, n = model->n, width = PANEL_ELEMENTS / (m + 1) + 1;
    const FLAG_Obj A = matrix_create(FLAG_DOUBLE, m, n);
    for (FLAG_Dim j = 0, k = 0; j < n; j += width) {
        const FLAG_Dim b = width < n - j ? width : n - j;
        double *const panel = allocate((size_t)(m * b), sizeof *panel);
        for (; k < model->nonzeros && model->coefficients[k].column < j + b; k++) {
            const Coefficient a = model->coefficients[k];
            panel[a.row + (a.column - j) * m] = a.value;
        }
        matrix_set(FLAG_Obj_view(A, 0, j, m, b), panel);
        free(panel);
    }
    return A;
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

/* The columns get x and c - A^T y, and the rows get A x and y. */
static void fill_levels(Solution *solution, const Model *model, FLAG_Obj x, FLAG_Obj y)
{
    double *const primal = matrix_download(x), *const dual = matrix_download(y);
    Level *const rows = solution->rows = allocate((size_t)model->m, sizeof *rows);
    Level *const columns = solution->columns = allocate((size_t)model->n, sizeof *columns);
    for (FLAG_Dim i = 0; i < model->m; i++)
        rows[i].dual = sense_of(model) * dual[i];
    for (FLAG_Dim j = 0; j < model->n; j++)
        columns[j] = (Level){primal[j], model->columns[j].cost};
    for (FLAG_Dim k = 0; k < model->nonzeros; k++) {
        const Coefficient a = model->coefficients[k];
        rows[a.row].value += a.value * columns[a.column].value;
        columns[a.column].dual -= a.value * rows[a.row].dual;
    }
    free(primal);
    free(dual);
}

static Solution solve(const Model *model, FLAG_Dim limit)
{
    const FLAG_Dim m = model->m, n = model->n;
    const FLAG_Obj A = matrix_of(model);
    const FLAG_Obj R = table_of(model->rows, m, 1),
                   C = table_of(model->columns, n, sense_of(model));
    const FLAG_Obj x = matrix_create(FLAG_DOUBLE, n, 1), y = matrix_create(FLAG_DOUBLE, m, 1);

    Solution solution = {0};
    double minimum = 0;
    progress("solving");
    require(FLAG_Simplex(A, FLAG_Obj_view(C, 0, 2, n, 1), FLAG_Obj_view(R, 0, 0, m, 2),
                         FLAG_Obj_view(C, 0, 0, n, 2), x, y, limit, &solution.outcome, &minimum,
                         &solution.iterations));
    solution.objective = sense_of(model) * minimum + model->constant;
    fill_levels(&solution, model, x, y);

    FLAG_Obj all[] = {A, R, C, x, y};
    for (size_t k = 0; k < LENGTH(all); k++)
        require(FLAG_Obj_free(&all[k]));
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

static void report(Format format, const Model *model, const Solution *solution)
{
    /* clang-format off */
    report_record(format, json_pack("{ss so ss sI sI sI sI}",
        "status",     choice_name(solution->outcome, outcome_names),
        "objective",  objective_of(solution, format),
        "sense",      model->maximize ? "max" : "min",
        "iterations", (json_int_t)solution->iterations,
        "m",          (json_int_t)model->m,
        "n",          (json_int_t)model->n,
        "nonzeros",   (json_int_t)model->nonzeros));
    /* clang-format on */
}

static void explain(const char *path, const Solution *solution)
{
    if (solution->outcome == FLAG_SIMPLEX_INFEASIBLE)
        say("%s is infeasible: no point meets all its rows and bounds", path);
    else if (solution->outcome == FLAG_SIMPLEX_UNBOUNDED)
        say("%s is unbounded: its objective improves without end", path);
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
    const FLAG_Dim limit = limit_of(arguments->option[LIMIT]);
    const bool maximize = arguments->option[MAXIMIZE], minimize = arguments->option[MINIMIZE];
    if (maximize && minimize)
        refuse("--max and --min contradict each other");
    const bool piped = output_is_piped(output, arguments->format);
    if (output && !piped)
        output_check("-o", output, path);
    command_start(arguments, true);

    Model model = mps_read(path, arguments->option[RELAX] != NULL);
    if (maximize || minimize)
        model.maximize = maximize;
    const Solution solution = solve(&model, limit);
    const bool optimal = solution.outcome == FLAG_SIMPLEX_OPTIMAL;
    if (!optimal)
        explain(path, &solution);
    else if (output)
        write_solution(output, &model, &solution);
    if (!piped)
        report(arguments->format, &model, &solution);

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
               "value of each column and row.",
    .examples = "  flag lp afiro.mps\n"
                "  flag lp model.mps.gz -o solution.csv --json\n"
                "  flag lp knapsack.mps --relax --max\n"
                "  flag lp - -o - < model.mps",
    .options =
        {
            [OUTPUT] = {"output", 'o', "SOLUTION", "write the solution here; - is standard output"},
            [RELAX] = {"relax", 0, NULL, "let integer columns take fractions"},
            [MAXIMIZE] = {"max", 0, NULL, "maximize, whatever the file says"},
            [MINIMIZE] = {"min", 0, NULL, "minimize, whatever the file says"},
            [LIMIT] = {"limit", 0, "N", "the most iterations (10000 + 100 (m + n))"},
        },
    .main = lp,
};
