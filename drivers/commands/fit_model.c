#include "fit_model.h"

#include <stdlib.h>
#include <string.h>

#include "header.h"
#include "program.h"

static const char intercept_name[] = "intercept";

FitModel fit_model_of(Sample given, bool intercept)
{
    FitModel model = {.sample = given, .intercept = intercept};
    const Sample *sample = &model.sample;
    model.names = allocate((size_t)sample->columns, sizeof *model.names);
    model.columns = allocate((size_t)sample->columns, sizeof *model.columns);
    if (model.intercept)
        model.names[model.terms++] = intercept_name;
    for (int j = 0; j < sample->columns - 1; j++) {
        if (model.intercept && strcmp(sample->names[j], intercept_name) == 0)
            refuse("%s has a column named intercept, and the fit adds one too; rename it, or add "
                   "--no-intercept or --ignore intercept",
                   sample->path);
        model.columns[model.terms] = j;
        model.names[model.terms++] = sample->names[j];
    }
    if (model.terms == 0)
        refuse("%s has no predictor, so --no-intercept leaves nothing to fit", sample->path);
    return model;
}

void fit_model_free(FitModel *model)
{
    free(model->columns);
    free(model->names);
    sample_free(&model->sample);
}

static bool is_constant(const Sample *sample, int j)
{
    for (size_t i = 1; i < sample->rows; i++)
        if (sample->values[i * (size_t)sample->columns + (size_t)j] != sample->values[j])
            return false;
    return true;
}

void warn_of_dependence(const FitModel *model, const Regression *fit, const char *choice)
{
    const char **dependent = allocate((size_t)model->terms, sizeof *dependent);
    const char **constant = allocate((size_t)model->terms, sizeof *constant);
    int dependents = 0, constants = 0;
    for (int k = 0; k < model->terms; k++) {
        if (fit->estimable[k])
            continue;
        dependent[dependents++] = model->names[k];
        if (k >= model->intercept && is_constant(&model->sample, model->columns[k]))
            constant[constants++] = model->names[k];
    }

    Text text = {0};
    if (model->sample.rows < (size_t)model->terms)
        text_print(&text, ", as there are fewer rows than terms");
    text_print(&text, "; collinear: ");
    show_names(&text, dependent, dependents);
    text_print(&text, "%s", constants > 0 ? "; constant: " : "");
    show_names(&text, constant, constants);
    warning("the rank is %lld of %d%s. The data does not determine these coefficients: %s",
            (long long)fit->rank, model->terms, text.bytes, choice);
    free(text.bytes);
    free(dependent);
    free(constant);
}

json_t *by_term(const FitModel *model, const double *values)
{
    json_t *object = json_object();
    for (int k = 0; k < model->terms; k++)
        if (json_object_set_new(object, model->names[k], report_number(values[k])) != 0)
            refuse("no memory for the results");
    return object;
}

void add_results(json_t *record, json_t *results)
{
    if (json_object_update_new(record, results) != 0)
        refuse("no memory for the results");
}
