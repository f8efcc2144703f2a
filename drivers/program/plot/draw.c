#include "draw.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/program.h"
#include "core/report.h"
#include "row.h"

static const char speed[] = "GFLOP/s", block_size[] = "block size nb";

static Span span_of(const Figure *figure, const char *key)
{
    Span span = {NAN, NAN};
    for (size_t place = 0; place < json_array_size(figure->rows); place++) {
        const double value = row_number(json_array_get(figure->rows, place), key);
        span = (Span){fmin(span.least, value), fmax(span.most, value)};
    }
    return span;
}

static bool varies(const Figure *figure, const char *key)
{
    const Span span = span_of(figure, key);
    return span.least < span.most;
}

/* The title says what all rows share, then the chart's `n` and `nb` unless they are NaN. */
static Chart *start_chart(const Figure *figure, const char *x_label, const char *y_label, double n,
                          double nb)
{
    Chart *chart = chart_create(figure->legend.shared, x_label, y_label);
    label_append_number(chart->title, figure->axis.bytes, n);
    label_append_number(chart->title, "nb", nb);
    return chart;
}

static void keep_if(Figure *figure, Chart *chart, bool worth_drawing)
{
    if (worth_drawing && chart->series_count > 0)
        figure->chart[figure->count++] = chart;
    else
        free(chart);
}

static double only_value(const Figure *figure, const char *key)
{
    return varies(figure, key) ? NAN : span_of(figure, key).most;
}

/* ---- flag run ---- */

/* The dense routines of a comparison are far slower than the rest. */
static Chart *start_speed_chart(const Figure *figure, const char *x_label, double n, double nb)
{
    const bool compares = json_is_string(json_object_get(json_array_get(figure->rows, 0), "code"));
    Chart *chart = start_chart(figure, x_label,
                               compares ? "GFLOP/s, counting the band's work alone" : speed, n, nb);
    chart->log_y = compares && *x_label;
    return chart;
}

/* A variant or peer that is alone gets a curve for each value of `key`. */
static Look name_curve(Figure *figure, const json_t *row, const char *key, Label label)
{
    if (figure->legend.timed_variants > 1 || !varies(figure, key))
        return legend_name(&figure->legend, row, label);
    label[0] = '\0';
    label_append_number(label, strcmp(key, "n") == 0 ? figure->axis.bytes : key,
                        row_number(row, key));
    return legend_look(&figure->legend, key, label);
}

static void draw_speed_by_size(Figure *figure)
{
    Chart *chart =
        start_speed_chart(figure, figure->axis_name.bytes, NAN, only_value(figure, "nb"));
    if (figure->legend.timed_variants > 1 && varies(figure, "nb"))
        label_append(chart->title, ", ", "best nb");
    for (size_t place = 0; place < json_array_size(figure->rows); place++) {
        const json_t *row = json_array_get(figure->rows, place);
        Label label;
        const Look look = name_curve(figure, row, "nb", label);
        chart_add(chart, label, look, speed_at(row_number(row, "n"), row));
    }
    keep_if(figure, chart, varies(figure, "n"));
}

static void draw_speed_by_width(Figure *figure)
{
    const double n =
        figure->legend.timed_variants > 1 ? span_of(figure, "n").most : only_value(figure, "n");
    Chart *chart = start_speed_chart(figure, figure->width_name, n, only_value(figure, "nb"));
    if (varies(figure, "nb"))
        label_append(chart->title, ", ", "best nb");
    for (size_t place = 0; place < json_array_size(figure->rows); place++) {
        const json_t *row = json_array_get(figure->rows, place);
        if (!isnan(n) && row_number(row, "n") != n)
            continue;
        Label label;
        const Look look = name_curve(figure, row, "n", label);
        chart_add(chart, label, look, speed_at(row_number(row, "width"), row));
    }
    keep_if(figure, chart, chart_has_curve(chart));
}

/* The other charts show the widest band. A matrix that is too small for it has it in full. */
static void keep_widest(Figure *figure)
{
    const double widest = span_of(figure, "width").most;
    for (size_t place = json_array_size(figure->rows); place-- > 0;) {
        const json_t *row = json_array_get(figure->rows, place);
        if (row_number(row, "width") <
            fmin(widest, fmin(row_number(row, "m"), row_number(row, "n")) - 1))
            json_array_remove(figure->rows, place);
    }
    if (!isnan(widest))
        label_append_number(figure->legend.shared, strchr(figure->width_name, 'k'), widest);
}

/* A variant or peer that takes no block size is a level line. */
static void draw_speed_by_block_size(Figure *figure)
{
    const Span nb = span_of(figure, "nb");
    const double n =
        figure->legend.timed_variants > 1 ? span_of(figure, "n").most : only_value(figure, "n");
    Chart *chart = start_speed_chart(figure, block_size, n, NAN);
    for (size_t place = 0; place < json_array_size(figure->rows); place++) {
        const json_t *row = json_array_get(figure->rows, place);
        if (!isnan(n) && row_number(row, "n") != n)
            continue;
        Label label;
        Look look = name_curve(figure, row, "n", label);
        const bool level = isnan(row_number(row, "nb"));
        look.stroke = level ? STROKE_LINE : STROKE_JOINED;
        chart_add(chart, label, look, speed_at(level ? nb.least : row_number(row, "nb"), row));
        if (level)
            chart_add(chart, label, look, speed_at(nb.most, row));
    }
    keep_if(figure, chart, nb.least < nb.most);
}

static void draw_speed_bars(Figure *figure)
{
    Chart *chart = start_speed_chart(figure, "", only_value(figure, "n"), only_value(figure, "nb"));
    for (size_t place = 0; place < json_array_size(figure->rows); place++) {
        const json_t *row = json_array_get(figure->rows, place);
        Label name;
        legend_name(&figure->legend, row, name);
        const bool peer = json_is_string(json_object_get(row, "peer"));
        chart_add_bar(chart, peer ? "peer" : "FLAG", peer, name, speed_at(0, row));
    }
    keep_if(figure, chart, true);
}

/* At the largest size: a curve for each part if the block size varies, and else stacked bars. */
static void draw_breakdown(Figure *figure)
{
    static const struct {
        const char *key, *name;
    } parts[] = {{"diagonal_seconds", "diagonal blocks"},
                 {"transfer_seconds", "transfers"},
                 {"update_seconds", "updates"}};
    const double n = span_of(figure, "n").most;
    Chart *chart = start_chart(figure, block_size, "milliseconds", n, only_value(figure, "nb"));
    const bool curves = chart->log_y = varies(figure, "nb");
    for (size_t place = 0; place < json_array_size(figure->rows); place++) {
        const json_t *row = json_array_get(figure->rows, place);
        for (int k = 0; k < (int)LENGTH(parts) && row_number(row, "n") == n; k++) {
            Label label;
            const Look look = {legend_name(&figure->legend, row, label).colour, .pattern = k};
            const Point time = {.x = row_number(row, "nb"),
                                .y = 1e3 * row_number(row, parts[k].key)};
            if (curves) {
                label_append(label, ": ", parts[k].name);
                chart_add(chart, label, look, time);
            } else {
                chart_add_bar(chart, parts[k].name, k, label, time);
            }
        }
    }
    keep_if(figure, chart, true);
}

void draw_run(Figure *figure)
{
    draw_speed_by_width(figure);
    keep_widest(figure);
    draw_speed_by_size(figure);
    draw_speed_by_block_size(figure);
    if (figure->count == 0)
        draw_speed_bars(figure);
    draw_breakdown(figure);
}

void draw_choose_width(Figure *figure)
{
    bool equal = true;
    for (size_t place = 0; place < json_array_size(figure->rows); place++) {
        const json_t *row = json_array_get(figure->rows, place);
        equal &= !islessgreater(row_number(row, "kl"), row_number(row, "ku"));
    }
    const bool by_upper = varies(figure, "ku") && !varies(figure, "kl");
    const char *key = by_upper ? "ku" : "kl", *other = by_upper ? "kl" : "ku";
    figure->width_name = equal      ? "half-width kl = ku"
                         : by_upper ? "upper width ku"
                                    : "lower width kl";
    for (size_t place = 0; place < json_array_size(figure->rows); place++) {
        json_t *row = json_array_get(figure->rows, place);
        json_object_set_new(row, "width", report_number(row_number(row, key)));
        if (!equal && !isnan(row_number(row, other)))
            json_object_set_new(row, "other_width",
                                json_sprintf("%s = %.0f", other, row_number(row, other)));
    }
}

/* ---- flag run transfer ---- */

/* imp1 has no block size, so its cost is a level line. */
void draw_transfer(Figure *figure)
{
    const Span nb = span_of(figure, "nb");
    Chart *chart =
        start_chart(figure, block_size, "microseconds of transfers per column", NAN, NAN);
    chart->log_y = true;
    for (size_t place = 0; place < json_array_size(figure->rows); place++) {
        const json_t *row = json_array_get(figure->rows, place);
        Label measured, model = "";
        const Look look = legend_name(&figure->legend, row, measured);
        label_append(model, "", measured);
        label_append(measured, ", ", "measured");
        label_append(model, ", ", "model");

        const bool level = isnan(row_number(row, "nb"));
        const double scale = 1e6 / row_number(row, "n");
        const double ends[] = {level ? nb.least : row_number(row, "nb"), nb.most};
        for (int k = 0; k <= level; k++) {
            chart_add(chart, measured,
                      level ? (Look){look.colour, 1, STROKE_LINE}
                            : (Look){look.colour, 0, STROKE_MARKS},
                      time_at(ends[k], scale * row_number(row, "seconds"), row));
            chart_add(chart, model, (Look){look.colour, .stroke = STROKE_LINE},
                      (Point){.x = ends[k], .y = scale * row_number(row, "model_seconds")});
        }
    }
    keep_if(figure, chart, true);
}

/* ---- flag run cg ---- */

/* A kernel that chooses its own threads is a level line. */
void draw_steps_by_threads(Figure *figure)
{
    const Span threads = span_of(figure, "block_threads");
    Chart *chart = start_chart(figure, "threads per block", "milliseconds per step",
                               only_value(figure, "n"), NAN);
    chart->log_y = true;
    for (size_t place = 0; place < json_array_size(figure->rows); place++) {
        const json_t *row = json_array_get(figure->rows, place);
        Label label;
        Look look = legend_name(&figure->legend, row, label);
        if (varies(figure, "n")) {
            label_append_number(label, "n", row_number(row, "n"));
            look.pattern += row_number(row, "n") < span_of(figure, "n").most;
        }
        const double own = row_number(row, "block_threads"),
                     time = 1e3 * row_number(row, "step_seconds");
        look.stroke = isnan(own) ? STROKE_LINE : STROKE_JOINED;
        chart_add(chart, label, look, time_at(isnan(own) ? threads.least : own, time, row));
        if (isnan(own))
            chart_add(chart, label, look, time_at(threads.most, time, row));
    }
    keep_if(figure, chart, threads.least < threads.most);
    if (figure->count == 0)
        draw_run(figure);
}

/* ---- flag bench ---- */

/* A case such as chol-d-1024 is the point at 1024 of the curve chol-d. One such as qr-d-31000x500
 * is on no curve. */
void draw_bench(Figure *figure)
{
    Chart *speeds = start_chart(figure, figure->axis_name.bytes, speed, NAN, NAN);
    Chart *ratios = start_chart(figure, "", "the peer's time over FLAG's", NAN, NAN);
    label_append(speeds->title, ": ", "FLAG and its peers");
    label_append(ratios->title, ": ", "FLAG against its peers");
    for (size_t place = 0; place < json_array_size(figure->rows); place++) {
        const json_t *row = json_array_get(figure->rows, place);
        const char *words = json_string_value(json_object_get(row, "case"));
        const double ratio = row_number(row, "ratio"), gflops = row_number(row, "gflops");
        const Span ours = runs_of(row, "flag_ms", "flag_min_ms", "flag_max_ms");
        const Span theirs = runs_of(row, "peer_ms", "peer_min_ms", "peer_max_ms");
        const char *file = json_string_value(json_object_get(row, "file"));
        Label name = "";
        label_append(name, "", file ? file : "");
        label_append(name, ": ", words ? words : "");
        chart_add_bar(ratios, ratio >= 1 ? "FLAG is faster" : "the peer is faster", ratio < 1, name,
                      chart_point(0, ratio, theirs.least / ours.most, theirs.most / ours.least));

        char *const dash = strrchr(name, '-');
        char *end = NULL;
        const double n = dash ? strtod(dash + 1, &end) : 0;
        if (dash && n > 0 && !*end) {
            *dash = '\0';
            const Look look = legend_look(&figure->legend, "case", name);
            chart_add(speeds, name, look, chart_point(n, gflops, 1 / ours.most, 1 / ours.least));
            label_append(name, ", ", "peer");
            chart_add(speeds, name, (Look){look.colour, .pattern = 1},
                      chart_point(n, gflops / ratio, 1 / theirs.most, 1 / theirs.least));
        }
    }
    keep_if(figure, speeds, chart_has_curve(speeds));
    keep_if(figure, ratios, true);
}

/* A mark for each case, with the colour of its operation, and a line where the two sides are level.
   A mark moves by a trifle, so that another at the same order cannot displace it. */
static void draw_ratios_by_order(Figure *figure, bool batches)
{
    Chart *chart = start_chart(figure, "order", "the peer's time over FLAG's", NAN, NAN);
    label_append(chart->title, ": ", batches ? "batches" : "single matrices");
    chart->log_y = true;
    Span orders = {NAN, NAN};
    for (size_t place = 0; place < json_array_size(figure->rows); place++) {
        const json_t *row = json_array_get(figure->rows, place);
        if ((row_number(row, "count") > 0) != batches)
            continue;
        const double order = row_number(row, "order");
        Label label;
        Look look = legend_name(&figure->legend, row, label);
        look.stroke = STROKE_MARKS;
        chart_add(chart, label, look,
                  (Point){.x = order + 1e-9 * (double)place, .y = row_number(row, "ratio")});
        orders = (Span){fmin(orders.least, order), fmax(orders.most, order)};
    }
    const Look level = {.colour = 3, .stroke = STROKE_LINE};
    chart_add(chart, "the peer", level, (Point){.x = orders.least, .y = 1});
    chart_add(chart, "the peer", level, (Point){.x = orders.most, .y = 1});
    keep_if(figure, chart, true);
}

void draw_sweep(Figure *figure)
{
    draw_ratios_by_order(figure, true);
    draw_ratios_by_order(figure, false);
}
