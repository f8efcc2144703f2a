#include "fit_model.h"

#include <stdlib.h>

#include "core/program.h"
#include "core/quote.h"
#include "csv/header.h"

FitModel fit_model_of(Sample sample, bool intercept, bool all_stay)
{
    FitModel model = {sample, intercept, .design = design_of(sample.numbers, intercept, all_stay)};
    const Design *design = &model.design;
    if (design->terms == 0)
        refuse("%s has no predictor, so --no-intercept leaves nothing to fit", sample.path);
    model.names = allocate((size_t)design->terms, sizeof *model.names);
    for (int k = 0; k < design->terms; k++) {
        const int column = design->term[k].column;
        model.names[k] = column == ONES ? INTERCEPT_NAME : sample.names[column];
    }
    return model;
}

void fit_model_free(FitModel *model)
{
    design_free(&model->design);
    free(model->names);
    sample_free(&model->sample);
}

void warn_of_dependence(const FitModel *model, const Regression *fit, const char *choice)
{
    const char **dependent = allocate((size_t)model->design.terms, sizeof *dependent);
    const char **constant = allocate((size_t)model->design.terms, sizeof *constant);
    int dependents = 0, constants = 0;
    for (int k = 0; k < model->design.terms; k++) {
        if (fit->estimable[k])
            continue;
        dependent[dependents++] = model->names[k];
        if (k >= model->intercept && model->design.term[k].is_constant)
            constant[constants++] = model->names[k];
    }

    Text text = {0};
    if (model->design.rows < model->design.terms)
        text_print(&text, ", as there are fewer rows than terms");
    text_print(&text, "; collinear: ");
    show_names(&text, dependent, dependents);
    text_print(&text, "%s", constants > 0 ? "; constant: " : "");
    show_names(&text, constant, constants);
    warning("the rank is %lld of %d%s. The data does not determine these coefficients: %s",
            (long long)fit->rank, model->design.terms, text.bytes, choice);
    free(text.bytes);
    free(dependent);
    free(constant);
}

json_t *by_term(const FitModel *model, const double *values)
{
    json_t *object = json_object();
    for (int k = 0; k < model->design.terms; k++)
        quote_json_key(object, model->names[k], report_number(values[k]));
    return object;
}

json_t *sum_of_squares(double residual)
{
    const double square = residual * residual;
    return square == 0 && residual > 0 ? json_null() : report_number(square);
}

void add_results(json_t *record, json_t *results)
{
    if (json_object_update_new(record, results) != 0)
        refuse("no memory for the results");
}
