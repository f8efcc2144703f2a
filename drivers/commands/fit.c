/* flag fit */
#include "fit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "header.h"
#include "matrix.h"
#include "numeral.h"
#include "regression.h"

enum { RESPONSE, IGNORE, NO_INTERCEPT, QUANTILE, METHOD };

enum { FIGURE_WIDTH = 16, FIGURE_DIGITS = 8 };

static const char intercept_name[] = "intercept";

static const Choice method_names[] = {
    {"simplex", FLAG_QUANTILE_SIMPLEX}, {"interior", FLAG_QUANTILE_INTERIOR}, {0}};

typedef struct Model {
    Sample sample;
    bool intercept;
    int terms;
    const char **names; /* of the terms */
} Model;

static Model read_model(const Arguments *arguments)
{
    Model model = {
        .sample = sample_read(arguments->operand[0], arguments->option[RESPONSE],
                              arguments->option[IGNORE]),
        .intercept = !arguments->option[NO_INTERCEPT],
    };
    const Sample *sample = &model.sample;
    model.names = allocate((size_t)sample->columns, sizeof *model.names);
    if (model.intercept)
        model.names[model.terms++] = intercept_name;
    for (int j = 0; j < sample->columns - 1; j++) {
        if (model.intercept && strcmp(sample->names[j], intercept_name) == 0)
            refuse("%s has a column named intercept, and the fit adds one too; rename it, or add "
                   "--no-intercept or --ignore intercept",
                   sample->path);
        model.names[model.terms++] = sample->names[j];
    }
    if (model.terms == 0)
        refuse("%s has no predictor, so --no-intercept leaves nothing to fit", sample->path);
    return model;
}

/* ---- Warnings ---- */

static bool is_constant(const Sample *sample, int j)
{
    for (size_t i = 1; i < sample->rows; i++)
        if (sample->values[i * (size_t)sample->columns + (size_t)j] != sample->values[j])
            return false;
    return true;
}

/* `choice` says which of the equally good coefficients are given. */
static void warn_of_dependence(const Model *model, const Regression *fit, const char *choice)
{
    const char **dependent = allocate((size_t)model->terms, sizeof *dependent);
    const char **constant = allocate((size_t)model->terms, sizeof *constant);
    int dependents = 0, constants = 0;
    for (int k = 0; k < model->terms; k++) {
        if (fit->estimable[k])
            continue;
        dependent[dependents++] = model->names[k];
        if (k >= model->intercept && is_constant(&model->sample, k - model->intercept))
            constant[constants++] = model->names[k];
    }

    Text text = {0};
    if (model->sample.rows < (size_t)model->terms)
        text_print(&text, ", as there are fewer rows than terms");
    text_print(&text, "; collinear: ");
    show_names(&text, dependent, dependents);
    text_print(&text, "%s", constants > 0 ? "; constant: " : "");
    show_names(&text, constant, constants);
    say("warning: the rank is %lld of %d%s. The data does not determine these coefficients: %s",
        (long long)fit->rank, model->terms, text.bytes, choice);
    free(text.bytes);
    free(dependent);
    free(constant);
}

static void warn(const Model *model, const Regression *fit)
{
    if (fit->rank < model->terms)
        warn_of_dependence(model, fit, "they are those of least norm, and have no standard errors");
    if (fit->freedom == 0)
        say("warning: the fit is exact and leaves no degree of freedom for standard errors");
    else if (isnan(fit->r_squared))
        say("warning: the response is constant, so R^2 is not defined");
    else if (fit->exact)
        say("warning: the fit is exact, so RSS and the standard errors show only rounding");
}

/* ---- Results. Every kind of fit gives a record, and this prints what it holds. ---- */

static json_t *by_name(const Model *model, const double *values)
{
    json_t *object = json_object();
    for (int k = 0; k < model->terms; k++)
        if (json_object_set_new(object, model->names[k], report_number(values[k])) != 0)
            refuse("no memory for the results");
    return object;
}

/* Prints a name in at least `width` letters. With a width of 0, it only returns their number. */
static int print_name(const char *name, int width)
{
    Text shown = {0};
    text_show(&shown, name);
    int letters = 0;
    for (size_t k = 0; k < shown.length; k++)
        letters += text_starts_letter(shown.bytes[k]);
    if (width > 0)
        printf("%s%*s", shown.bytes, width - letters, "");
    free(shown.bytes);
    return letters;
}

static void print_figure(const json_t *value)
{
    if (json_is_integer(value))
        printf("%*" JSON_INTEGER_FORMAT, FIGURE_WIDTH, json_integer_value(value));
    else if (json_is_real(value))
        printf("%*.*g", FIGURE_WIDTH, FIGURE_DIGITS, json_real_value(value));
    else
        printf("%*s", FIGURE_WIDTH, json_is_string(value) ? json_string_value(value) : "-");
}

static void print_table(const json_t *record)
{
    static const char *const summary[][2] = {{"rss", "RSS"},
                                             {"r_squared", "R^2"},
                                             {"quantile", "quantile"},
                                             {"objective", "objective"},
                                             {"method", "method"},
                                             {"iterations", "iterations"},
                                             {"rank", "rank"},
                                             {"rows", "rows used"},
                                             {"rows_left_out", "rows left out"}};
    json_t *coefficients = json_object_get(record, "coefficients"), *value = NULL;
    const json_t *errors = json_object_get(record, "std_errors");
    const char *name = NULL;
    int width = (int)strlen(summary[LENGTH(summary) - 1][1]);
    json_object_foreach(coefficients, name, value)
    {
        width = print_name(name, 0) > width ? print_name(name, 0) : width;
    }

    printf("%-*s%*s", width, "term", FIGURE_WIDTH, "coefficient");
    if (errors)
        printf("%*s", FIGURE_WIDTH, "std. error");
    putchar('\n');
    json_object_foreach(coefficients, name, value)
    {
        print_name(name, width);
        print_figure(value);
        if (errors)
            print_figure(json_object_get(errors, name));
        putchar('\n');
    }
    putchar('\n');
    for (size_t k = 0; k < LENGTH(summary); k++) {
        if (!json_object_get(record, summary[k][0]))
            continue;
        print_name(summary[k][1], width);
        print_figure(json_object_get(record, summary[k][0]));
        putchar('\n');
    }
}

/* ---- Least squares ---- */

static bool are_finite(const double *values, FLAG_Dim count)
{
    for (FLAG_Dim k = 0; k < count; k++)
        if (!isfinite(values[k]))
            return false;
    return true;
}

/* Adds its results to the record, or says why there are none. Returns whether there are. */
static bool fit_least_squares(const Model *model, json_t *record)
{
    FLAG_Obj R = regression_triangle(&model->sample, model->intercept);
    Regression fit = {0};
    if (isfinite(matrix_measure(FLAG_Norm_frob, R)))
        fit = regression_fit(R, (FLAG_Dim)model->sample.rows, model->intercept);
    const bool finite = fit.coefficients && are_finite(fit.coefficients, fit.terms);
    if (finite) {
        warn(model, &fit);
        /* clang-format off */
        json_t *results = json_pack("{so so so so sI}",
            "coefficients", by_name(model, fit.coefficients),
            "std_errors",   by_name(model, fit.std_errors),
            "rss",          report_number(fit.residual * fit.residual),
            "r_squared",    report_number(fit.r_squared),
            "rank",         (json_int_t)fit.rank);
        /* clang-format on */
        if (json_object_update_new(record, results) != 0)
            refuse("no memory for the results");
    } else {
        say("%s: the fit overflows double precision; rescale the columns", model->sample.path);
    }
    regression_free(&fit);
    require(FLAG_Obj_free(&R));
    return finite;
}

/* ---- Quantile regression ---- */

typedef struct Quantile {
    double tau; /* 0 for least squares */
    FLAG_Quantile_method method;
} Quantile;

static Quantile read_quantile(const Arguments *arguments)
{
    const char *tau = arguments->option[QUANTILE], *method = arguments->option[METHOD];
    Quantile quantile = {0, FLAG_QUANTILE_AUTO};
    Mark mark = MARK_NONE;
    if (tau && !(numeral_read(tau, MARK_POINT, &quantile.tau, &mark) && quantile.tau > 0 &&
                 quantile.tau < 1))
        refuse("--quantile takes a number strictly between 0 and 1, such as 0.5 for the median, "
               "not '%s'",
               tau);
    if (method && !tau)
        refuse("--method is for quantile regression; add --quantile TAU");
    if (method)
        quantile.method = (FLAG_Quantile_method)choice_value("--method", method, method_names);
    return quantile;
}

/* Least squares finds out which terms are involved. */
static void warn_of_lost_rank(const Model *model, FLAG_Dim rank)
{
    FLAG_Obj R = regression_triangle(&model->sample, model->intercept);
    Regression fit = regression_fit(R, (FLAG_Dim)model->sample.rows, model->intercept);
    fit.rank = rank;
    warn_of_dependence(model, &fit, "those that the others make needless are 0");
    regression_free(&fit);
    require(FLAG_Obj_free(&R));
}

/* Like fit_least_squares. */
static bool fit_quantile(const Model *model, Quantile quantile, json_t *record)
{
    FLAG_Quantile_result fit;
    double *coefficients =
        regression_quantile(&model->sample, model->intercept, quantile.tau, quantile.method, &fit);
    if (!coefficients)
        return false;
    if (fit.rank < model->terms)
        warn_of_lost_rank(model, fit.rank);
    /* clang-format off */
    json_t *results = json_pack("{so sf sf ss sI sI}",
        "coefficients", by_name(model, coefficients),
        "quantile",     quantile.tau,
        "objective",    fit.objective,
        "method",       choice_name((int)fit.method, method_names),
        "iterations",   (json_int_t)fit.iterations,
        "rank",         (json_int_t)fit.rank);
    /* clang-format on */
    if (json_object_update_new(record, results) != 0)
        refuse("no memory for the results");
    free(coefficients);
    return true;
}

static ExitCode fit(const Arguments *arguments)
{
    if (!arguments->option[RESPONSE] || !*arguments->option[RESPONSE])
        refuse("name the column to explain with --response COLUMN; see 'flag fit --help'");
    const Quantile quantile = read_quantile(arguments);
    command_start(arguments, true);

    Model model = read_model(arguments);
    /* clang-format off */
    json_t *record = json_pack("{ss sI sI}",
        "response",      model.sample.names[model.sample.columns - 1],
        "rows",          (json_int_t)model.sample.rows,
        "rows_left_out", (json_int_t)model.sample.left_out);
    /* clang-format on */
    const bool fitted = quantile.tau > 0 ? fit_quantile(&model, quantile, record)
                                         : fit_least_squares(&model, record);
    progress_clear();
    if (fitted && arguments->format == FORMAT_JSON)
        report_record(FORMAT_JSON, json_incref(record));
    else if (fitted)
        print_table(record);

    json_decref(record);
    free(model.names);
    sample_free(&model.sample);
    return fitted ? EXIT_DONE : EXIT_MATHEMATICS;
}

const Command fit_command = {
    .name = "fit",
    .operands = "DATA.csv --response COLUMN",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "fit a linear model to a CSV file, by least squares or for a quantile",
    .details = "Fits the response to an intercept and all other columns by QR, and prints the\n"
               "coefficients, their standard errors, RSS, R^2 and the rank. Rows with a missing\n"
               "value are left out. The file may be gzipped, and - is standard input.\n"
               "With --quantile it fits that quantile of the response instead of its mean.",
    .examples = "  flag fit mtcars.csv --response mpg\n"
                "  flag fit sales.csv.gz --response price --ignore id,city --json\n"
                "  flag fit engel.csv --response foodexp --quantile 0.9\n"
                "  flag fit - --response y --no-intercept < data.csv",
    .options =
        {
            [RESPONSE] = {"response", 0, "COLUMN", "the column to explain"},
            [IGNORE] = {"ignore", 0, "A,B", "leave these columns out"},
            [NO_INTERCEPT] = {"no-intercept", 0, NULL, "fit no constant term"},
            [QUANTILE] = {"quantile", 0, "TAU",
                          "fit this quantile, between 0 and 1; 0.5 is the median"},
            [METHOD] = {"method", 0, "NAME", "simplex or interior; the default picks by size"},
        },
    .main = fit,
};
