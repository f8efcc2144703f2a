#include "fit_output.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/output.h"
#include "core/program.h"
#include "core/quote.h"
#include "csv/header.h"
#include "plot/gnuplot.h"
#include "plot/row.h"

/* A scatter chart has a mark for each cell of this grid that holds a point. */
enum { GRID_WIDTH = 160, GRID_HEIGHT = 86 };

/* ---- Fitted values ---- */

typedef struct Prediction {
    double fitted, residual; /* NaN if a value that they need is missing */
} Prediction;

/* For a row of the numbers. */
static Prediction predict(const Design *design, const Regression *fit, const double *row)
{
    const Term *response = &design->term[design->terms];
    double sum = 0;
    for (int k = 0; k < design->terms; k++)
        sum += fit->centred[k] * design_element(design, k, row);
    return (Prediction){
        ldexp(response->origin + (response->centre + sum), response->exponent),
        ldexp(design_element(design, design->terms, row) - sum, response->exponent)};
}

static void append_header(Text *csv, const char *label)
{
    static const char *const taken[] = {"", "line", "observed", "fitted", "residual", NULL};
    text_print(csv, "line");
    if (label) {
        text_print(csv, ",");
        quote_csv_if_needed(csv, is_among(label, taken) ? "name" : label);
    }
    text_print(csv, ",observed,fitted,residual\n");
}

static void append_number(Text *csv, double value)
{
    text_print(csv, isnan(value) ? "," : ",%.17g", value);
}

/* If terms are collinear, the data may not determine the value of a row outside the fit. */
void write_fitted(const FitModel *model, const Regression *fit, const char *path)
{
    const Sample *sample = model->sample;
    const Numbers *numbers = &sample->numbers;
    Text csv = {0};
    append_header(&csv, sample->label_name);
    const char *line = sample->labels.bytes;
    for (size_t i = 0, used = 0; i < numbers->rows; i++) {
        const double *row = numbers->values + i * (size_t)numbers->columns;
        const bool is_used = used < sample->rows && row == sample_row(sample, used);
        const Prediction prediction = is_used || fit->rank == model->design.terms
                                          ? predict(&model->design, fit, row)
                                          : (Prediction){NAN, NAN};
        const char *label = line + strlen(line) + 1;
        text_print(&csv, "%s%s", line, sample->label_name ? "," : "");
        quote_csv_if_needed(&csv, label);
        append_number(&csv, numbers_at(numbers, i, sample->predictors));
        append_number(&csv, prediction.fitted);
        append_number(&csv, prediction.residual);
        text_print(&csv, "\n");
        line = label + strlen(label) + 1;
        used += is_used;
    }
    output_write(path, csv.bytes, csv.length);
    free(csv.bytes);
}

/* ---- Pictures ---- */

static Chart *create_chart(const FitModel *model, const char *title, const char *x_label,
                           const char *y_label)
{
    Chart *chart = chart_create(title, x_label, y_label);
    label_append(chart->title, " ", model->sample->variables[model->sample->predictors].name);
    chart->negative_y = true;
    return chart;
}

static void save_chart(Chart *chart, const char *path)
{
    const Text picture = gnuplot_draw(&chart, 1);
    output_write(path, picture.bytes, picture.length);
    free(picture.bytes);
    free(chart);
}

static int cell_of(double value, double least, double most, int cells)
{
    const double share = (value / 2 - least / 2) / (most / 2 - least / 2);
    return share > 0 ? (int)(fmin(share, 1) * (cells - 1)) : 0;
}

/* However many rows there are, no outlier is lost. */
void plot_residuals(const FitModel *model, const Regression *fit, const char *path)
{
    const size_t rows = model->sample->rows;
    Prediction *points = allocate(rows, sizeof *points);
    Prediction least = {INFINITY, INFINITY}, most = {-INFINITY, -INFINITY};
    for (size_t i = 0; i < rows; i++) {
        const Prediction p = predict(&model->design, fit, sample_row(model->sample, i));
        least = (Prediction){fmin(least.fitted, p.fitted), fmin(least.residual, p.residual)};
        most = (Prediction){fmax(most.fitted, p.fitted), fmax(most.residual, p.residual)};
        points[i] = p;
    }
    Chart *chart = create_chart(model, "residuals of", "fitted value", "residual");
    chart->is_scatter = true;
    bool is_marked[GRID_WIDTH][GRID_HEIGHT] = {0};
    for (const Prediction *p = points; p < points + rows; p++) {
        bool *cell = &is_marked[cell_of(p->fitted, least.fitted, most.fitted, GRID_WIDTH)]
                               [cell_of(p->residual, least.residual, most.residual, GRID_HEIGHT)];
        if (!*cell || rows <= MAX_POINTS)
            chart_add_mark(chart, p->fitted, p->residual);
        *cell = true;
    }
    free(points);
    save_chart(chart, path);
}

/* Of too many steps, evenly spaced ones stand for all. */
void plot_path(const FitModel *model, const json_t *record, const char *path)
{
    static const char *const criteria[][2] = {{"aic", "AIC"}, {"bic", "BIC"}};
    const json_t *steps = json_object_get(record, "path");
    const size_t stride = json_array_size(steps) / MAX_POINTS + 1;
    Chart *chart = create_chart(model, "stepwise selection for", "predictors", "criterion");
    chart->counts_x = true;
    chart->rule_label = "chosen";
    chart->rule_x = row_number(record, "size");
    for (size_t k = 0; k < json_array_size(steps); k++) {
        const json_t *step = json_array_get(steps, k);
        const double size = row_number(step, "size");
        for (int c = 0; c < (int)LENGTH(criteria); c++) {
            const Point point = chart_point(size, row_number(step, criteria[c][0]), 1, 1);
            if (k % stride == 0)
                chart_add(chart, criteria[c][1], (Look){c, c, STROKE_JOINED}, point);
        }
    }
    save_chart(chart, path);
}
