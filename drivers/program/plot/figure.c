#include "figure.h"

#include <stdlib.h>
#include <string.h>

#include "axis.h"
#include "core/output.h"
#include "core/program.h"
#include "draw.h"
#include "gnuplot.h"
#include "row.h"

/* clang-format off */
const char *const figure_numbers[] = {
    "gflops", "ratio", "model_seconds", "seconds", "min_seconds", "max_seconds", "step_seconds",
    "diagonal_seconds", "transfer_seconds", "update_seconds",
    "flag_ms", "flag_min_ms", "flag_max_ms", "peer_ms", "peer_min_ms", "peer_max_ms",
    "m", "n", "nb", "kl", "ku", "batch", "block_threads", "order", "count", NULL};
/* clang-format on */
const char *const figure_words[] = {"op",   "variant", "peer",    "diag",    "type", "uplo",
                                    "case", "device",  "threads", "storage", "code", NULL};
const char *const figure_truths[] = {"passed", "lookahead", "transfers", NULL};

/* Rows are of the first kind whose first key they have. They need a value for each of its keys. */
typedef struct Kind {
    const char *keys[2];
    void (*draw)(Figure *figure);
} Kind;

static const Kind kinds[] = {{{"model_seconds", "n"}, draw_transfer},
                             {{"step_seconds", "n"}, draw_steps_by_threads},
                             {{"order", "ratio"}, draw_sweep},
                             {{"ratio", "ratio"}, draw_bench},
                             {{"gflops", "n"}, draw_run}};

static const Kind *kind_of(const json_t *row)
{
    for (const Kind *kind = kinds; kind < kinds + LENGTH(kinds); kind++)
        if (json_object_get(row, kind->keys[0]) && json_object_get(row, kind->keys[1]))
            return kind;
    refuse("nothing to draw: the rows of flag run have n and gflops, and those of flag bench have "
           "ratio");
}

static json_t *usable_rows(const json_t *rows, const Kind *kind)
{
    json_t *usable = json_array();
    for (size_t k = 0; k < json_array_size(rows); k++) {
        json_t *row = json_array_get(rows, k);
        if (!json_is_false(json_object_get(row, "passed")) && row_number(row, kind->keys[0]) >= 0 &&
            row_number(row, kind->keys[1]) >= 0 &&
            json_array_append_new(usable, json_copy(row)) != 0)
            refuse("no memory for the plot");
    }
    const size_t left_out = json_array_size(rows) - json_array_size(usable);
    if (left_out > 0)
        warning("the plot leaves out %zu of %zu rows, for a failed check or a missing value",
                left_out, json_array_size(rows));
    return usable;
}

void figure_check(const char *option, const char *path)
{
    const char *extension = strrchr(path, '.');
    if (!extension || strcasecmp(extension, ".svg") != 0)
        refuse("%s: the picture is SVG, so the name '%s' must end in .svg", option, path);
    output_check(option, path, NULL);
}

void figure_save(const json_t *rows, const char *path)
{
    if (json_array_size(rows) == 0)
        refuse("nothing to draw: there are no rows");
    const Kind *kind = kind_of(json_array_get(rows, 0));
    Figure figure = {.rows = usable_rows(rows, kind)};
    figure.axis = axis_choose(figure.rows);
    text_print(&figure.axis_name, "matrix size %s", figure.axis.bytes);
    draw_choose_width(&figure);
    figure.legend = legend_of(figure.rows);
    kind->draw(&figure);
    if (figure.count == 0)
        refuse("nothing to draw: no row has a result");

    const Text picture = gnuplot_draw(figure.chart, figure.count);
    output_write(path, picture.bytes, picture.length);

    free(picture.bytes);
    free(figure.axis.bytes);
    free(figure.axis_name.bytes);
    for (int k = 0; k < figure.count; k++)
        free(figure.chart[k]);
    legend_free(&figure.legend);
    json_decref(figure.rows);
}

void figure_save_results(const json_t *rows, const char *path)
{
    for (size_t k = 0; k < json_array_size(rows); k++) {
        if (!json_is_false(json_object_get(json_array_get(rows, k), "passed"))) {
            figure_save(rows, path);
            return;
        }
    }
    warning("%s is not written, because no row passed its check", path);
}
