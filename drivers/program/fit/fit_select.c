#include "fit_select.h"

#include <flag.h>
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

/* The intercept or a column, with all its terms. */
typedef struct Predictor {
    int column;
    FLAG_Dim terms; /* of the model that ends with it, but for the collinear ones */
} Predictor;

/* A size is a number of predictors. It counts the intercept here, and not in the results. */
typedef struct Search {
    const FitModel *model;
    FLAG_Stepwise_path *path;
    bool forward;
    FLAG_Dim rows;
    FLAG_Dim kept;        /* 1 if a constant term takes up the offsets, and so must stay */
    FLAG_Dim all, useful; /* the predictors, and those that add to the rank */
    Predictor *ranked;    /* by their places in the path */
    const char **names;   /* in that order */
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

static double penalty_of(const Search *search, Rule rule)
{
    return rule == RULE_BIC ? log((double)search->rows) : 2;
}

/* The terms of a predictor are neighbours in the path, unless they are collinear. */
static void rank_predictors(Search *search)
{
    const Design *design = &search->model->design;
    const FLAG_Dim rank = FLAG_Stepwise_rank(search->path);
    bool *is_ranked = allocate((size_t)design->sample->predictors + 1, sizeof *is_ranked);
    search->ranked = allocate((size_t)design->terms, sizeof *search->ranked);
    search->names = allocate((size_t)design->terms, sizeof *search->names);
    for (FLAG_Dim place = 0; place < design->terms; place++) {
        const int k = term_of(design, FLAG_Stepwise_column(search->path, place));
        const int column = design->term[k].column;
        if (!is_ranked[column - ONES]) {
            is_ranked[column - ONES] = true;
            search->names[search->all] = predictor_of(search->model, k);
            search->ranked[search->all++] = (Predictor){column, rank};
        }
        if (place < rank) {
            search->useful = search->all;
            search->ranked[search->all - 1].terms = place + 1;
        }
    }
    free(is_ranked);
}

static FLAG_Dim terms_at(const Search *search, FLAG_Dim size)
{
    return size > 0 ? search->ranked[size - 1].terms : 0;
}

static Search search_of(const FitModel *model, Selection selection, FLAG_Obj R)
{
    const Design *design = &model->design;
    Search search = {model, .forward = selection.method == FLAG_STEPWISE_FORWARD,
                     .rows = design->rows, .kept = design->constant != NO_TERM};
    if (search.kept && !model->intercept)
        warning("the first constant column stays in every model, to take up a huge offset");
    FLAG_Obj X = candidates_of(design, R);
    FLAG_Dim *labels = allocate((size_t)design->terms, sizeof *labels);
    for (int j = 0; j < design->terms; j++)
        labels[j] = design->term[term_of(design, j)].column;
    progress("selecting among %d predictors", model->sample->predictors);
    require(FLAG_Stepwise_groups(selection.method, X, matrix_columns(R, design->terms, 1),
                                 search.kept, design_tolerance(design), labels, search.rows,
                                 penalty_of(&search, selection.rule), &search.path));
    free(labels);
    require(FLAG_Obj_free(&X));
    rank_predictors(&search);
    return search;
}

static void warn_of_collinear(const Search *search)
{
    const int terms = search->model->design.terms;
    Text names = {0};
    show_names(&names, search->names + search->useful, (int)(search->all - search->useful));
    warning("the rank is %lld of %d%s; collinear with %s terms, and %s: %s",
            (long long)FLAG_Stepwise_rank(search->path), terms,
            search->rows < terms ? ", as there are fewer rows than terms" : "",
            search->all < terms ? "other" : "earlier",
            search->forward ? "never added" : "dropped first", names.bytes);
    free(names.bytes);
}

static FLAG_Dim choose_size(const Search *search, Selection selection)
{
    const bool intercept = search->model->intercept;
    if (selection.rule == RULE_SIZE) {
        if (selection.predictors + intercept < search->kept)
            refuse("--select 0 would drop the constant column, which must stay");
        if (selection.predictors + intercept <= search->useful)
            return selection.predictors + intercept;
        warning("the model has %lld of the %lld predictors asked for, as all others are "
                "collinear with those",
                (long long)(search->useful - intercept), selection.predictors);
        return search->useful;
    }
    const FLAG_Dim terms =
        FLAG_Stepwise_stop_size(search->path, search->rows, penalty_of(search, selection.rule));
    if (terms == search->rows && terms > intercept)
        warning("AIC and BIC cannot judge a model with as many terms as rows; give the number "
                "of predictors with --select K");
    FLAG_Dim size = 0;
    while (terms_at(search, size) < terms)
        size++;
    return size;
}

/* ---- Results ---- */

/* Of the predictors at places first .. end - 1. */
static json_t *names_of(const Search *search, FLAG_Dim first, FLAG_Dim end, bool reversed)
{
    json_t *names = json_array();
    for (FLAG_Dim k = first; k < end; k++)
        append_result(names, quote_json(search->names[reversed ? first + end - 1 - k : k]));
    return names;
}

/* The response's scale adds to the logarithm of every RSS. */
static json_t *criterion_of(const Search *search, FLAG_Dim size, Rule rule)
{
    return report_number(FLAG_Stepwise_criterion(search->path, terms_at(search, size), search->rows,
                                                 penalty_of(search, rule)) +
                         2 * (double)search->rows * log(design_unscale(&search->model->design, 1)));
}

static json_t *step_to(const Search *search, FLAG_Dim size, const char *term)
{
    const double residual = sqrt(FLAG_Stepwise_rss(search->path, terms_at(search, size)));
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
    const FLAG_Dim least = search->kept, most = search->all;
    json_t *steps = json_array();
    append_result(steps, step_to(search, search->forward ? least : most, NULL));
    for (FLAG_Dim k = least; search->forward && k < search->useful; k++)
        append_result(steps, step_to(search, k + 1, search->names[k]));
    for (FLAG_Dim k = most - 1; !search->forward && k >= least; k--)
        append_result(steps, step_to(search, k, search->names[k]));
    return steps;
}

static json_t *results_of(const Search *search, FLAG_Stepwise_method method, FLAG_Dim size)
{
    const FitModel *model = search->model;
    /* clang-format off */
    return json_pack("{ss sI so so* so so}",
        "method",    choice_name((int)method, method_names),
        "size",      (json_int_t)(size - model->intercept),
        "dropped",   names_of(search, size, search->all, true),
        "added",     search->forward ? names_of(search, model->intercept, size, false) : NULL,
        "collinear", names_of(search, search->useful, search->all, true),
        "path",      steps_of(search));
    /* clang-format on */
}

/* ---- The chosen model ---- */

/* For free(). Only the first category needs a term for its first level. */
static bool *chosen_terms(const Search *search, FLAG_Dim size)
{
    const Design *design = &search->model->design;
    bool *is_chosen = allocate((size_t)design->sample->predictors + 1, sizeof *is_chosen);
    for (FLAG_Dim k = 0; k < size; k++)
        is_chosen[search->ranked[k].column - ONES] = true;
    bool *stays = allocate((size_t)design->terms, sizeof *stays), has_category = false;
    for (int k = 0; k < design->terms; k++) {
        const Term *term = &design->term[k];
        stays[k] = is_chosen[term->column - ONES] &&
                   (term->level != 0 || !has_category || k == design->constant);
        has_category |= stays[k] && term->level == 0;
    }
    free(is_chosen);
    return stays;
}

/* The terms keep their order. */
static FLAG_Obj narrow(FitModel *model, FLAG_Obj R, const bool *stays)
{
    const int all = model->design.terms;
    int size = 0;
    for (int j = 0; j < all; j++) {
        if (!stays[j]) {
            free(model->names[j]);
            continue;
        }
        require(FLAG_Copy(matrix_columns(R, j, 1), matrix_columns(R, size, 1)));
        model->names[size++] = model->names[j];
    }
    const Design chosen = design_subset(&model->design, stays);
    design_free(&model->design);
    model->design = chosen;
    require(FLAG_Copy(matrix_columns(R, all, 1), matrix_columns(R, size, 1)));
    return FLAG_Obj_view(R, 0, 0, FLAG_Obj_length(R), size + 1);
}

FLAG_Obj select_terms(FitModel *model, Selection selection, FLAG_Obj R, json_t *record)
{
    const int predictors = model->sample->predictors;
    if (selection.predictors > predictors)
        refuse("--select asks for more predictors than the %d of %s", predictors,
               model->sample->path);
    const Search search = search_of(model, selection, R);
    if (search.useful < search.all)
        warn_of_collinear(&search);
    const FLAG_Dim size = choose_size(&search, selection);
    add_results(record, results_of(&search, selection.method, size));

    bool *stays = chosen_terms(&search, size);
    const FLAG_Obj chosen = narrow(model, R, stays);
    free(stays);
    free(search.names);
    free(search.ranked);
    require(FLAG_Stepwise_free(search.path));
    return chosen;
}
