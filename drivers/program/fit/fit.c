/* flag fit */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/command.h"
#include "core/list.h"
#include "core/output.h"
#include "core/quote.h"
#include "fit_model.h"
#include "fit_output.h"
#include "fit_select.h"
#include "fit_text.h"
#include "plot/figure.h"
#include "student.h"

enum {
    RESPONSE,
    PREDICTORS,
    IGNORE,
    CATEGORIES,
    WEIGHTS,
    DECIMAL,
    NO_INTERCEPT,
    SELECT,
    QUANTILE,
    METHOD,
    OUTPUT,
    PLOT
};

/* Of the data, which a quantile needs where the objects are. */
enum { QUANTILE_COPIES = 3 };

static const Choice method_names[] = {
    {"simplex", FLAG_QUANTILE_SIMPLEX}, {"interior", FLAG_QUANTILE_INTERIOR}, {0}};

static void say_out_of_range(const FitModel *model)
{
    say("%s: the fit overflows double precision, or underflows it; rescale the columns",
        model->sample->path);
}

/* Without a constant term to take it up, a huge offset can make a column look collinear, and its
   slope would be lost. Says so. */
static bool loses_slope(const FitModel *model, FLAG_Obj R)
{
    const Design *design = &model->design;
    if (design->constant != NO_TERM || design->rows < design->terms)
        return false;
    Regression fit = regression_fit(design, R);
    int k = 0;
    while (k < design->terms && (fit.estimable[k] || !design->term[k].has_huge_offset))
        k++;
    regression_free(&fit);
    if (k == design->terms)
        return false;
    Text name = {0};
    text_show(&name, model->names[k]);
    say("%s: %s has a huge offset, and cannot be told from the other columns; subtract the offset, "
        "or leave out --no-intercept",
        model->sample->path, name.bytes);
    free(name.bytes);
    return true;
}

/* ---- Least squares ---- */

static void warn(const FitModel *model, const Regression *fit)
{
    if (fit->rank < model->design.terms)
        warn_of_dependence(model, fit, "they are those of least norm, and have no standard errors");
    if (fit->freedom == 0)
        warning("the fit is exact and leaves no degree of freedom for standard errors");
    else if (isnan(fit->r_squared))
        warning("the response is constant, so R^2 is not defined");
    else if (fit->exact)
        warning("the fit is exact, so RSS and the standard errors show only rounding");
    if (fit->residual > 0 && fit->residual * fit->residual == 0)
        warning("RSS is too small for double precision; the other figures hold");
    else if (isinf(fit->residual * fit->residual))
        warning("RSS is too large for double precision; the other figures hold");
}

/* Adds its results to the record, or says why there are none. Returns whether there are. */
static bool add_least_squares(const FitModel *model, const Regression *fit, json_t *record)
{
    if (!fit->in_range) {
        say_out_of_range(model);
        return false;
    }
    warn(model, fit);
    double *t = allocate((size_t)model->design.terms, sizeof *t);
    double *p = allocate((size_t)model->design.terms, sizeof *p);
    for (int k = 0; k < model->design.terms; k++) {
        t[k] = fit->coefficients[k] / fit->std_errors[k];
        p[k] = student_tails(t[k], (double)fit->freedom);
    }
    /* clang-format off */
    json_t *results = json_pack("{so so so so so so sI}",
        "coefficients", by_term(model, fit->coefficients),
        "std_errors",   by_term(model, fit->std_errors),
        "t_values",     by_term(model, t),
        "p_values",     by_term(model, p),
        "rss",          sum_of_squares(fit->residual),
        "r_squared",    report_number(fit->r_squared),
        "rank",         (json_int_t)fit->rank);
    /* clang-format on */
    add_results(record, results);
    free(p);
    free(t);
    return true;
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
    if (method && tau)
        quantile.method = (FLAG_Quantile_method)choice_value("--method", method, method_names);
    return quantile;
}

static void add_quantile(const FitModel *model, const Regression *fit, double tau,
                         const FLAG_Quantile_result *result, json_t *record)
{
    if (fit->rank < model->design.terms)
        warn_of_dependence(model, fit, "those that the others make needless are 0");
    /* clang-format off */
    json_t *results = json_pack("{so sf sf ss sI sI}",
        "coefficients", by_term(model, fit->coefficients),
        "quantile",     tau,
        "objective",    result->objective,
        "method",       choice_name((int)result->method, method_names),
        "iterations",   (json_int_t)result->iterations,
        "rank",         (json_int_t)fit->rank);
    /* clang-format on */
    add_results(record, results);
}

/* Like add_least_squares. It replaces that fit, from which it takes the independent terms. */
static bool fit_quantile(FitModel *model, Quantile quantile, Regression *fit, json_t *record)
{
    FLAG_Quantile_result result;
    const FLAG_Error error =
        regression_quantile(&model->design, quantile.tau, quantile.method, fit, &result);
    if (is_numerical(error)) {
        say("%s: %s; try another --method", model->sample->path, FLAG_Status_message());
        FLAG_Status_clear();
    } else {
        require(error);
        if (fit->in_range)
            add_quantile(model, fit, quantile.tau, &result, record);
        else
            say_out_of_range(model);
    }
    return error == FLAG_SUCCESS && fit->in_range;
}

/* ---- The command ---- */

static Mark read_decimal(const char *mark)
{
    if (!mark)
        return MARK_NONE;
    if (strcmp(mark, ".") == 0 || strcasecmp(mark, "point") == 0)
        return MARK_POINT;
    if (strcmp(mark, ",") != 0 && strcasecmp(mark, "comma") != 0)
        refuse("--decimal takes . or , (or point or comma), not '%s'", mark);
    return MARK_COMMA;
}

typedef struct Request {
    SampleOptions sample;
    Selection selection;
    Quantile quantile;
    const char *output, *plot;
    bool is_piped; /* the output takes the place of the results */
} Request;

static Request read_request(const Arguments *arguments)
{
    const char *const *option = arguments->option;
    if (!option[RESPONSE] || !*option[RESPONSE])
        refuse("name the column to explain with --response COLUMN; see 'flag fit --help'");
    if (option[PREDICTORS] && !option[PREDICTORS][strspn(option[PREDICTORS], ", ")])
        refuse("--predictors needs the name of a column at least");
    if (option[SELECT] && option[QUANTILE])
        refuse("--select compares least-squares fits, so it does not go with --quantile");
    if (option[METHOD] && !option[SELECT] && !option[QUANTILE])
        refuse(
            "--method is for a quantile or a selection; add --quantile TAU or --select aic|bic|K");
    Request request = {.output = option[OUTPUT], .plot = option[PLOT]};
    request.quantile = read_quantile(arguments);
    request.selection = selection_read(option[SELECT], option[METHOD]);
    request.sample = (SampleOptions){
        {option[RESPONSE], option[WEIGHTS], option[PREDICTORS], option[IGNORE], option[CATEGORIES]},
        read_decimal(option[DECIMAL]),
        .intercept = !option[NO_INTERCEPT],
        .labels_rows = request.output};
    request.is_piped = output_is_piped(request.output, arguments->format);
    if (request.output && !request.is_piped)
        output_check("-o", request.output, NULL);
    if (request.plot)
        figure_check("--plot", request.plot);
    return request;
}

/* Adds the results to the record, and writes the files. Returns whether there is a fit. */
static bool fit_model(FitModel *model, const Request *request, FLAG_Obj R, json_t *record)
{
    const bool selects = request->selection.rule != RULE_NONE;
    const FLAG_Obj chosen = selects ? select_terms(model, request->selection, R, record) : R;
    tell_of_columns(model, record);
    Regression fit = regression_fit(&model->design, chosen);
    const bool fitted = request->quantile.tau > 0
                            ? fit_quantile(model, request->quantile, &fit, record)
                            : add_least_squares(model, &fit, record);
    if (fitted && request->plot && selects)
        plot_path(model, record, request->plot);
    else if (fitted && request->plot)
        plot_residuals(model, &fit, request->plot);
    if (fitted && request->output)
        write_fitted(model, &fit, request->output);
    regression_free(&fit);
    return fitted;
}

static ExitCode fit(const Arguments *arguments)
{
    Request request = read_request(arguments);
    command_start(arguments, true);
    request.sample.extra_copies = request.quantile.tau > 0 && !uses_gpu() ? QUANTILE_COPIES : 0;

    Sample sample = sample_read(arguments->operand[0], request.sample);
    FitModel model =
        fit_model_of(&sample, request.sample.intercept, request.selection.rule == RULE_NONE);
    const FitVariable *response = &sample.variables[sample.predictors];
    /* clang-format off */
    json_t *record = json_pack("{ss so so* sI sI}",
        "status",        "ok",
        "response",      quote_json(response->name),
        "weights",       sample.has_weights ? quote_json(response[1].name) : NULL,
        "rows",          (json_int_t)sample.rows,
        "rows_left_out", (json_int_t)(sample.numbers.rows - sample.rows));
    /* clang-format on */
    FLAG_Obj R = design_triangle(&model.design);
    const bool fitted = !loses_slope(&model, R) && fit_model(&model, &request, R, record);
    require(FLAG_Obj_free(&R));
    progress_clear();
    if (!fitted)
        json_object_set_new(record, "status", json_string("failed"));
    if (arguments->format == FORMAT_JSON)
        report_record(FORMAT_JSON, json_incref(record));
    else if (fitted && !request.is_piped)
        fit_print(record);

    json_decref(record);
    fit_model_free(&model);
    sample_free(&sample);
    return fitted ? EXIT_DONE : EXIT_MATHEMATICS;
}

const Command fit_command = {
    .name = "fit",
    .operands = "DATA.csv --response COLUMN",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "fit a linear model to a CSV file, by least squares or for a quantile",
    .details = "Fits the response to an intercept and all other columns by QR, and prints the\n"
               "coefficients, their standard errors, t and p values, RSS, R^2 and the rank.\n"
               "Repeated words are a category, coded against its first level in sorted order.\n"
               "Dates count days, and true and false are 1 and 0. Rows with a missing value are\n"
               "left out, and so are totals and other summaries of the rows above. The file may\n"
               "be gzipped, and - is standard input.\n"
               "With --select it drops predictors one at a time, prints that path, and fits the\n"
               "model at which AIC or BIC stops falling, or the one with K predictors.\n"
               "With --quantile it fits that quantile of the response instead of its mean.",
    .examples = "  flag fit mtcars.csv --response mpg\n"
                "  flag fit sales.csv.gz --response price --ignore id,city --json\n"
                "  flag fit houses.csv --response price --predictors area,city -o fitted.csv\n"
                "  flag fit mtcars.csv --response mpg --categories cyl --plot residuals.svg\n"
                "  flag fit mtcars.csv --response mpg --select aic\n"
                "  flag fit mtcars.csv --response mpg --select 3 --method forward\n"
                "  flag fit engel.csv --response foodexp --quantile 0.9\n"
                "  flag fit - --response y --no-intercept < data.csv",
    .options =
        {
            [RESPONSE] = {"response", 0, "COLUMN", "the column to explain"},
            [PREDICTORS] = {"predictors", 0, "A,B", "use these columns, and not all others"},
            [IGNORE] = {"ignore", 0, "A,B", "leave these columns out"},
            [CATEGORIES] = {"categories", 0, "A,B", "take these as categories, even if numbers"},
            [WEIGHTS] = {"weights", 0, "COLUMN", "weigh each row by this column"},
            [DECIMAL] = {"decimal", 0, "MARK", "the file's decimal mark, . or ,"},
            [NO_INTERCEPT] = {"no-intercept", 0, NULL, "fit no constant term"},
            [SELECT] = {"select", 0, "aic|bic|K", "choose the predictors stepwise"},
            [QUANTILE] = {"quantile", 0, "TAU",
                          "fit this quantile, between 0 and 1; 0.5 is the median"},
            [METHOD] = {"method", 0, "NAME",
                        "backward, batched or forward; for a quantile, simplex or interior"},
            [OUTPUT] = {"output", 'o', "FITTED.csv", "write each row's fitted value and residual"},
            [PLOT] = {"plot", 0, "F.svg", "draw the residuals, or the path of a selection"},
        },
    .main = fit,
};
