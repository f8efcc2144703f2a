#include "fit_model.h"

#include <stdlib.h>

#include "core/program.h"
#include "core/quote.h"
#include "csv/header.h"

const char *predictor_of(const FitModel *model, int k)
{
    const int column = model->design.term[k].column;
    return column == ONES ? INTERCEPT_NAME : model->sample->variables[column].name;
}

FitModel fit_model_of(const Sample *sample, bool intercept, bool all_stay)
{
    FitModel model = {sample, intercept, .design = design_of(sample, intercept, all_stay)};
    const Design *design = &model.design;
    if (design->terms == 0)
        refuse("%s has no predictor, so --no-intercept leaves nothing to fit", sample->path);
    model.names = allocate((size_t)design->terms, sizeof *model.names);
    for (int k = 0; k < design->terms; k++) {
        const Term *term = &design->term[k];
        Text name = {0};
        text_print(&name, "%s%s", predictor_of(&model, k),
                   term->level == NO_LEVEL
                       ? ""
                       : sample->variables[term->column].category.levels[term->level].name);
        model.names[k] = name.bytes;
    }
    return model;
}

void fit_model_free(FitModel *model)
{
    for (int k = 0; k < model->design.terms; k++)
        free(model->names[k]);
    free(model->names);
    design_free(&model->design);
}

/* ---- How the columns were taken ---- */

static bool has_reference(const Design *design, int column)
{
    for (int k = 0; k < design->terms; k++)
        if (design->term[k].column == column && design->term[k].level == 0)
            return false;
    return true;
}

/* A level that one row has is often a slip of the pen, and then that row says nothing of the rest.
 */
static void warn_of_levels(const Category *category, const char *column)
{
    const char **lone = allocate((size_t)category->count, sizeof *lone);
    int count = 0;
    for (int k = 0; k < category->count; k++)
        if (category->levels[k].used == 1)
            lone[count++] = category->levels[k].name;
    const char *unit = category->is_literal ? NULL : category_unit(category);
    Text shown = {0};
    if (category->count == 1) {
        text_show(&shown, category->levels[0].name);
        warning("%s is '%s' in every row of the fit", column, shown.bytes);
    } else if (unit) {
        text_show(&shown, unit);
        warning("%s has numbers with '%s' after them; remove that to fit a slope", column,
                shown.bytes);
    } else if (count > 0) {
        show_names(&shown, lone, count);
        warning("%s has levels with only one row, which is then fitted exactly: %s", column,
                shown.bytes);
    }
    free(shown.bytes);
    free(lone);
}

static json_t *describe_category(const FitModel *model, int column, Text *line)
{
    const Category *category = &model->sample->variables[column].category;
    const bool is_against = has_reference(&model->design, column);
    warn_of_levels(category, line->bytes);
    text_print(line, " is a category of %d level%s, %s", category->count,
               category->count > 1 ? "s" : "", is_against ? "coded against " : "each with a term");
    text_show(line, is_against ? category->levels[0].name : "");

    json_t *levels = json_array();
    for (int k = 0; k < category->count; k++)
        append_result(levels, quote_json(category->levels[k].name));
    return json_pack("{ss so so}", "kind", "category", "levels", levels, "reference",
                     quote_json(is_against ? category->levels[0].name : NULL));
}

/* The line starts with the column's name. */
static json_t *describe(const FitModel *model, int column, Text *line)
{
    static const char *const orders[ORDER_EITHER] = {"", " with the day first",
                                                     " with the month first"};
    const FitVariable *variable = &model->sample->variables[column];
    if (variable->kind == COLUMN_CATEGORY)
        return describe_category(model, column, line);
    if (variable->kind == COLUMN_AMOUNTS) {
        text_print(line, " is a number, in %s", variable->unit);
        return json_pack("{ss ss}", "kind", "amount", "unit", variable->unit);
    }
    text_print(line, " is a date%s, in days since 1970-01-01", orders[variable->order]);
    return json_pack("{ss}", "kind", "date");
}

void tell_of_columns(const FitModel *model, json_t *record)
{
    json_t *columns = json_object();
    for (int j = 0; j < model->sample->numbers.columns; j++) {
        const FitVariable *variable = &model->sample->variables[j];
        if (variable->kind == COLUMN_NUMBERS)
            continue;
        Text line = {0};
        text_show(&line, variable->name);
        json_t *column = describe(model, j, &line);
        say("%s", line.bytes);
        add_results(column, json_pack("{so}", "note", quote_json(line.bytes)));
        quote_json_key(columns, variable->name, column);
        free(line.bytes);
    }
    add_results(record, json_pack("{so}", "columns", columns));
}

/* ---- Results ---- */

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

void append_result(json_t *array, json_t *element)
{
    if (json_array_append_new(array, element) != 0)
        refuse("no memory for the results");
}

void add_results(json_t *record, json_t *results)
{
    if (json_object_update_new(record, results) != 0)
        refuse("no memory for the results");
}
