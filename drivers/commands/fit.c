/* flag fit */
#include <math.h>
#include <stdlib.h>

#include "command.h"
#include "fit_model.h"
#include "fit_select.h"
#include "fit_text.h"
#include "matrix.h"
#include "numeral.h"

enum { RESPONSE, IGNORE, NO_INTERCEPT, SELECT, QUANTILE, METHOD };

static const Choice method_names[] = {
    {"simplex", FLAG_QUANTILE_SIMPLEX}, {"interior", FLAG_QUANTILE_INTERIOR}, {0}};

/* ---- Least squares ---- */

static void warn(const FitModel *model, const Regression *fit)
{
    if (fit->rank < model->terms)
        warn_of_dependence(model, fit, "they are those of least norm, and have no standard errors");
    if (fit->freedom == 0)
        warning("the fit is exact and leaves no degree of freedom for standard errors");
    else if (isnan(fit->r_squared))
        warning("the response is constant, so R^2 is not defined");
    else if (fit->exact)
        warning("the fit is exact, so RSS and the standard errors show only rounding");
}

static bool are_finite(const double *values, FLAG_Dim count)
{
    for (FLAG_Dim k = 0; k < count; k++)
        if (!isfinite(values[k]))
            return false;
    return true;
}

/* Adds its results to the record, or says why there are none. Returns whether there are. */
static bool fit_least_squares(FitModel *model, Selection selection, json_t *record)
{
    FLAG_Obj R = regression_triangle(&model->sample, model->intercept);
    Regression fit = {0};
    if (isfinite(matrix_measure(FLAG_Norm_frob, R))) {
        const FLAG_Obj chosen =
            selection.rule == RULE_NONE ? R : select_terms(model, selection, R, record);
        fit = regression_fit(chosen, (FLAG_Dim)model->sample.rows, model->intercept);
    }
    const bool finite = fit.coefficients && are_finite(fit.coefficients, fit.terms);
    if (finite) {
        warn(model, &fit);
        /* clang-format off */
        json_t *results = json_pack("{so so so so sI}",
            "coefficients", by_term(model, fit.coefficients),
            "std_errors",   by_term(model, fit.std_errors),
            "rss",          report_number(fit.residual * fit.residual),
            "r_squared",    report_number(fit.r_squared),
            "rank",         (json_int_t)fit.rank);
        /* clang-format on */
        add_results(record, results);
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
    if (method && tau)
        quantile.method = (FLAG_Quantile_method)choice_value("--method", method, method_names);
    return quantile;
}

/* Least squares finds out which terms are involved. */
static void warn_of_lost_rank(const FitModel *model, FLAG_Dim rank)
{
    FLAG_Obj R = regression_triangle(&model->sample, model->intercept);
    Regression fit = regression_fit(R, (FLAG_Dim)model->sample.rows, model->intercept);
    fit.rank = rank;
    warn_of_dependence(model, &fit, "those that the others make needless are 0");
    regression_free(&fit);
    require(FLAG_Obj_free(&R));
}

/* Like fit_least_squares. */
static bool fit_quantile(const FitModel *model, Quantile quantile, json_t *record)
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
        "coefficients", by_term(model, coefficients),
        "quantile",     quantile.tau,
        "objective",    fit.objective,
        "method",       choice_name((int)fit.method, method_names),
        "iterations",   (json_int_t)fit.iterations,
        "rank",         (json_int_t)fit.rank);
    /* clang-format on */
    add_results(record, results);
    free(coefficients);
    return true;
}

static ExitCode fit(const Arguments *arguments)
{
    if (!arguments->option[RESPONSE] || !*arguments->option[RESPONSE])
        refuse("name the column to explain with --response COLUMN; see 'flag fit --help'");
    const char *rule = arguments->option[SELECT], *method = arguments->option[METHOD];
    if (rule && arguments->option[QUANTILE])
        refuse("--select compares least-squares fits, so it does not go with --quantile");
    if (method && !rule && !arguments->option[QUANTILE])
        refuse(
            "--method is for a quantile or a selection; add --quantile TAU or --select aic|bic|K");
    const Quantile quantile = read_quantile(arguments);
    const Selection selection = selection_read(rule, method);
    command_start(arguments, true);

    FitModel model = fit_model_of(
        sample_read(arguments->operand[0], arguments->option[RESPONSE], arguments->option[IGNORE]),
        !arguments->option[NO_INTERCEPT]);
    /* clang-format off */
    json_t *record = json_pack("{ss ss sI sI}",
        "status",        "ok",
        "response",      model.sample.names[model.sample.columns - 1],
        "rows",          (json_int_t)model.sample.rows,
        "rows_left_out", (json_int_t)model.sample.left_out);
    /* clang-format on */
    const bool fitted = quantile.tau > 0 ? fit_quantile(&model, quantile, record)
                                         : fit_least_squares(&model, selection, record);
    progress_clear();
    if (!fitted)
        json_object_set_new(record, "status", json_string("failed"));
    if (arguments->format == FORMAT_JSON)
        report_record(FORMAT_JSON, json_incref(record));
    else if (fitted)
        fit_print(record);

    json_decref(record);
    fit_model_free(&model);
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
               "With --select it drops predictors one at a time, prints that path, and fits the\n"
               "model at which AIC or BIC stops falling, or the one with K predictors.\n"
               "With --quantile it fits that quantile of the response instead of its mean.",
    .examples = "  flag fit mtcars.csv --response mpg\n"
                "  flag fit sales.csv.gz --response price --ignore id,city --json\n"
                "  flag fit mtcars.csv --response mpg --select aic\n"
                "  flag fit mtcars.csv --response mpg --select 3 --method forward\n"
                "  flag fit engel.csv --response foodexp --quantile 0.9\n"
                "  flag fit - --response y --no-intercept < data.csv",
    .options =
        {
            [RESPONSE] = {"response", 0, "COLUMN", "the column to explain"},
            [IGNORE] = {"ignore", 0, "A,B", "leave these columns out"},
            [NO_INTERCEPT] = {"no-intercept", 0, NULL, "fit no constant term"},
            [SELECT] = {"select", 0, "aic|bic|K", "choose the predictors stepwise"},
            [QUANTILE] = {"quantile", 0, "TAU",
                          "fit this quantile, between 0 and 1; 0.5 is the median"},
            [METHOD] = {"method", 0, "NAME",
                        "backward, batched or forward; for a quantile, simplex or interior"},
        },
    .main = fit,
};
