#include "fit_select.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/quote.h"
#include "csv/header.h"
#include "measure/matrix.h"

static const Choice method_names[] = {{"backward", FLAG_STEPWISE_BACKWARD},
                                      {"batched", FLAG_STEPWISE_BATCHED},
                                      {"forward", FLAG_STEPWISE_FORWARD},
                                      {0}};

Selection selection_read(const char *rule, const char *method)
{
    Selection selection = {RULE_NONE, 0, FLAG_STEPWISE_BACKWARD};
    if (!rule)
        return selection;
    if (strcasecmp(rule, "aic") == 0)
        selection.rule = RULE_AIC;
    else if (strcasecmp(rule, "bic") == 0)
        selection.rule = RULE_BIC;
    else if (*rule && !rule[strspn(rule, "0123456789")])
        selection = (Selection){RULE_SIZE, strtoll(rule, NULL, 10), selection.method};
    else
        refuse("--select takes aic, bic or the number of predictors to keep, not '%s'", rule);
    if (method)
        selection.method = (FLAG_Stepwise_method)choice_value("--method", method, method_names);
    return selection;
}

/* Sizes count the intercept here, as the library's do, and leave it out in the results. */
typedef struct Search {
    const FitModel *model;
    FLAG_Stepwise_path *path;
    bool forward;
    FLAG_Dim rows, rank;
    FLAG_Dim kept;       /* 1 if a constant term takes up the offsets, and so must stay */
    const char **ranked; /* the names of the terms, by their places in the path */
} Search;

/* The library keeps the first columns, so the constant term goes before the others. */
static int term_of(const Design *design, FLAG_Dim column)
{
    if (design->constant == NO_TERM || column > design->constant)
        return (int)column;
    return column == 0 ? design->constant : (int)column - 1;
}

static FLAG_Obj candidates_of(const Design *design, FLAG_Obj R)
{
    FLAG_Obj terms = design_for_rank(design, R);
    const FLAG_Obj X = matrix_create(FLAG_DOUBLE, FLAG_Obj_length(R), design->terms);
    require(FLAG_Copy(terms, X));
    for (int j = 0; j <= design->constant; j++)
        require(FLAG_Copy(matrix_columns(terms, term_of(design, j), 1), matrix_columns(X, j, 1)));
    require(FLAG_Obj_free(&terms));
    return X;
}

static Search search_of(const FitModel *model, FLAG_Stepwise_method method, FLAG_Obj R)
{
    Search search = {model, .forward = method == FLAG_STEPWISE_FORWARD, .rows = model->design.rows};
    search.kept = model->design.constant != NO_TERM;
    if (search.kept && !model->intercept)
        warning("the first constant column stays in every model, to take up a huge offset");
    FLAG_Obj X = candidates_of(&model->design, R);
    progress("selecting among %d predictors", model->design.terms - model->intercept);
    require(FLAG_Stepwise(method, X, matrix_columns(R, model->design.terms, 1), search.kept,
                          design_tolerance(&model->design), &search.path));
    require(FLAG_Obj_free(&X));

    search.rank = FLAG_Stepwise_rank(search.path);
    search.ranked = allocate((size_t)model->design.terms, sizeof *search.ranked);
    for (int k = 0; k < model->design.terms; k++)
        search.ranked[k] =
            model->names[term_of(&model->design, FLAG_Stepwise_column(search.path, k))];
    return search;
}

static double penalty_of(const Search *search, Rule rule)
{
    return rule == RULE_AIC ? 2 : log((double)search->rows);
}

static void warn_of_collinear(const Search *search)
{
    const int terms = search->model->design.terms;
    Text names = {0};
    show_names(&names, search->ranked + search->rank, terms - (int)search->rank);
    warning("the rank is %lld of %d%s; collinear with earlier terms, and %s: %s",
            (long long)search->rank, terms,
            search->rows < terms ? ", as there are fewer rows than terms" : "",
            search->forward ? "never added" : "dropped first", names.bytes);
    free(names.bytes);
}

static FLAG_Dim choose_size(const Search *search, Selection selection)
{
    const bool intercept = search->model->intercept;
    if (selection.rule == RULE_SIZE) {
        if (selection.predictors + intercept < search->kept)
            refuse("--select 0 would drop the constant column, which must stay");
        if (selection.predictors + intercept <= search->rank)
            return selection.predictors + intercept;
        warning("the model has %lld of the %lld predictors asked for, as all others are "
                "collinear with those",
                (long long)(search->rank - intercept), selection.predictors);
        return search->rank;
    }
    const FLAG_Dim size =
        FLAG_Stepwise_stop_size(search->path, search->rows, penalty_of(search, selection.rule));
    if (size == search->rows && size > intercept)
        warning("AIC and BIC cannot judge a model with as many terms as rows; give the number "
                "of predictors with --select K");
    return size;
}

/* ---- Results ---- */

static void append(json_t *array, json_t *element)
{
    if (json_array_append_new(array, element) != 0)
        refuse("no memory for the results");
}

/* Of the terms at places first .. end - 1. */
static json_t *names_of(const Search *search, FLAG_Dim first, FLAG_Dim end, bool reversed)
{
    json_t *names = json_array();
    for (FLAG_Dim k = first; k < end; k++)
        append(names, quote_json(search->ranked[reversed ? first + end - 1 - k : k]));
    return names;
}

/* The response's scale adds to the logarithm of every RSS. */
static json_t *criterion_of(const Search *search, FLAG_Dim size, Rule rule)
{
    return report_number(
        FLAG_Stepwise_criterion(search->path, size, search->rows, penalty_of(search, rule)) +
        2 * (double)search->rows * log(design_unscale(&search->model->design, 1)));
}

static json_t *step_to(const Search *search, FLAG_Dim size, const char *term)
{
    const double residual = sqrt(FLAG_Stepwise_rss(search->path, size));
    /* clang-format off */
    return json_pack("{so sI so so so}",
        "term", quote_json(term),
        "size", (json_int_t)(size - search->model->intercept),
        "rss",  sum_of_squares(design_unscale(&search->model->design, residual)),
        "aic",  criterion_of(search, size, RULE_AIC),
        "bic",  criterion_of(search, size, RULE_BIC));
    /* clang-format on */
}

static json_t *steps_of(const Search *search)
{
    const FLAG_Dim least = search->kept, most = search->model->design.terms;
    json_t *steps = json_array();
    append(steps, step_to(search, search->forward ? least : most, NULL));
    for (FLAG_Dim k = least; search->forward && k < search->rank; k++)
        append(steps, step_to(search, k + 1, search->ranked[k]));
    for (FLAG_Dim k = most - 1; !search->forward && k >= least; k--)
        append(steps, step_to(search, k, search->ranked[k]));
    return steps;
}

static json_t *results_of(const Search *search, FLAG_Stepwise_method method, FLAG_Dim size)
{
    const FitModel *model = search->model;
    /* clang-format off */
    return json_pack("{ss sI so so* so so}",
        "method",    choice_name((int)method, method_names),
        "size",      (json_int_t)(size - model->intercept),
        "dropped",   names_of(search, size, model->design.terms, true),
        "added",     search->forward ? names_of(search, model->intercept, size, false) : NULL,
        "collinear", names_of(search, search->rank, model->design.terms, true),
        "path",      steps_of(search));
    /* clang-format on */
}

/* ---- The chosen model ---- */

/* Its terms keep the file's order. */
static FLAG_Obj narrow(FitModel *model, FLAG_Obj R, const FLAG_Stepwise_path *path, FLAG_Dim size)
{
    const int all = model->design.terms;
    bool *stays = allocate((size_t)all, sizeof *stays);
    for (FLAG_Dim k = 0; k < size; k++)
        stays[term_of(&model->design, FLAG_Stepwise_column(path, k))] = true;
    for (int j = 0, k = 0; j < all; j++) {
        if (!stays[j])
            continue;
        require(FLAG_Copy(matrix_columns(R, j, 1), matrix_columns(R, k, 1)));
        model->names[k++] = model->names[j];
    }
    const Design chosen = design_subset(&model->design, stays);
    design_free(&model->design);
    model->design = chosen;
    free(stays);
    require(FLAG_Copy(matrix_columns(R, all, 1), matrix_columns(R, size, 1)));
    return FLAG_Obj_view(R, 0, 0, FLAG_Obj_length(R), size + 1);
}

FLAG_Obj select_terms(FitModel *model, Selection selection, FLAG_Obj R, json_t *record)
{
    const int predictors = model->design.terms - model->intercept;
    if (selection.predictors > predictors)
        refuse("--select asks for more predictors than the %d of %s", predictors,
               model->sample.path);
    const Search search = search_of(model, selection.method, R);
    if (search.rank < model->design.terms)
        warn_of_collinear(&search);
    const FLAG_Dim size = choose_size(&search, selection);
    add_results(record, results_of(&search, selection.method, size));

    const FLAG_Obj chosen = narrow(model, R, search.path, size);
    free(search.ranked);
    require(FLAG_Stepwise_free(search.path));
    return chosen;
}
