/* flag plot: the picture of results that were saved as CSV or JSON. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "core/command.h"
#include "core/output.h"
#include "core/quote.h"
#include "csv/table.h"
#include "plot/axis.h"
#include "plot/figure.h"

enum { OUTPUT };

typedef json_t *CellReader(Table *table, int column);

static _Noreturn void refuse_cell(const Table *table, int column, const char *fault)
{
    Text cell = {0};
    table_show_cell(&cell, table, column);
    refuse("%s is %s", cell.bytes, fault);
}

static json_t *read_number(Table *table, int column)
{
    double value = 0;
    if (!table_number(table, column, &value))
        refuse_cell(table, column, "not a number");
    return report_number(value);
}

static json_t *read_words(Table *table, int column)
{
    return quote_json(table_text(table, column));
}

static json_t *read_truth(Table *table, int column)
{
    static const char *const words[][2] = {{"false", "true"}, {"no", "yes"}, {"0", "1"}};
    const char *text = table_text(table, column);
    if (!text)
        return json_null();
    for (size_t k = 0; k < LENGTH(words); k++)
        for (int truth = 0; truth < 2; truth++)
            if (strcasecmp(text, words[k][truth]) == 0)
                return json_boolean(truth);
    refuse_cell(table, column, "neither true nor false");
}

static void copy_cells(Table *table, const char *const *keys, CellReader *read, json_t *row)
{
    for (; *keys; keys++) {
        const int column = table_column(table, *keys);
        if (column != NO_COLUMN && json_object_set_new(row, *keys, read(table, column)) != 0)
            refuse("no memory for the rows of %s", table->path);
    }
}

/* An operation's further sizes are known by their place, between n and nb. */
static void copy_sizes(Table *table, json_t *row)
{
    const int n = table_column(table, "n"), nb = table_column(table, "nb");
    if (n == NO_COLUMN || nb < n)
        return;
    json_object_set_new(row, "n", json_null());
    double value = 0;
    for (int k = n + 1; k < nb; k++)
        if (axis_is_size(table->names[k]) && table_number(table, k, &value))
            json_object_set_new(row, table->names[k], report_number(value));
    json_object_set_new(row, "nb", json_null());
}

static void expect_numbers(Table *table)
{
    int *columns = allocate((size_t)table->columns, sizeof *columns), count = 0;
    for (const char *const *key = figure_numbers; *key; key++)
        if (table_column(table, *key) != NO_COLUMN)
            columns[count++] = table_column(table, *key);
    table_expect_numbers(table, columns, NULL, count);
    free(columns);
}

static json_t *rows_of_csv(Lines *lines)
{
    static const char *const expected[] = {"gflops", "ratio", "model_seconds", NULL};
    Table table = table_open(lines, expected);
    expect_numbers(&table);
    json_t *rows = json_array();
    while (table_next(&table)) {
        numbers_add(&table.numbers, table.cells, lines);
        json_t *row = json_object();
        copy_sizes(&table, row);
        copy_cells(&table, figure_numbers, read_number, row);
        copy_cells(&table, figure_words, read_words, row);
        copy_cells(&table, figure_truths, read_truth, row);
        if (json_array_append_new(rows, row) != 0)
            refuse("no memory for the rows of %s", table.path);
    }
    table_close(&table);
    return rows;
}

static json_t *rows_of_json(Lines *lines)
{
    Text text = {0};
    for (const Text *line; (line = lines_next(lines));)
        text_print(&text, "%s%s", text.bytes ? "\n" : "", line->bytes);
    json_error_t error;
    json_t *rows = json_loads(text.bytes, JSON_DECODE_INT_AS_REAL, &error);
    if (!rows)
        refuse("%s:%d: %s", lines_path(lines), error.line, error.text);
    free(text.bytes);
    return rows;
}

/* Whether the first two letters, apart from blanks, open an array of objects. */
static bool is_json(Lines *lines)
{
    const char *wanted = "[{", *at = "";
    lines_mark(lines);
    for (const Text *line; *wanted && !*at && (line = lines_next(lines));)
        for (at = line->bytes; *wanted && (*at == *wanted || isblank((unsigned char)*at)); at++)
            wanted += *at == *wanted;
    lines_rewind(lines);
    return !*wanted;
}

/* What a row has measured, without the results. Returns a text for free(). */
static char *settings_of(json_t *row)
{
    static const char *const sizes[] = {"m", "n", "nb", "kl", "ku", "batch", "block_threads", NULL};
    static const char *const switches[] = {"lookahead", "transfers", NULL};
    Text text = {0};
    json_t *const further = axis_sizes(row), *value;
    const char *name;
    json_object_foreach (further, name, value)
        text_print(&text, "%s=%.17g,", name, json_number_value(value));
    json_decref(further);
    for (const char *const *key = sizes; *key; key++)
        text_print(&text, "%.17g,", json_number_value(json_object_get(row, *key)));
    for (const char *const *key = switches; *key; key++)
        text_print(&text, "%d,", json_is_true(json_object_get(row, *key)));
    for (const char *const *key = figure_words; *key; key++) {
        const char *word = json_string_value(json_object_get(row, *key));
        text_print(&text, "%s,", word ? word : "");
    }
    return text.bytes;
}

/* A chart keeps the fastest of such rows, which would hide a change between two files. */
static bool has_repeats(const json_t *rows)
{
    json_t *seen = json_object();
    for (size_t k = 0; k < json_array_size(rows); k++) {
        char *settings = settings_of(json_array_get(rows, k));
        json_object_set_new_nocheck(seen, settings, json_null());
        free(settings);
    }
    const bool repeats = json_object_size(seen) < json_array_size(rows);
    json_decref(seen);
    return repeats;
}

static ExitCode plot(const Arguments *arguments)
{
    const char *output = arguments->option[OUTPUT];
    if (!output)
        refuse("name the picture with -o F.svg; see 'flag plot --help'");
    const bool to_file = !output_is_piped(output, arguments->format);
    if (to_file)
        figure_check("-o", output);

    json_t *rows = json_array();
    for (int k = 0; k < arguments->operands; k++) {
        const char *path = arguments->operand[k];
        Lines *lines = lines_open(path);
        json_t *more = is_json(lines) ? rows_of_json(lines) : rows_of_csv(lines);
        if (json_array_size(more) == 0)
            refuse("%s has no rows", path);
        for (size_t place = 0; place < json_array_size(more); place++)
            json_object_set_new(json_array_get(more, place), "file", quote_json(path));
        if (has_repeats(more))
            warning("%s has rows with the same settings, of which the fastest is drawn", path);
        if (json_array_extend(rows, more) != 0)
            refuse("no memory for the rows of %s", path);
        json_decref(more);
        lines_close(lines);
    }

    if (arguments->operands == 1 || !has_repeats(rows))
        for (size_t place = 0; place < json_array_size(rows); place++)
            json_object_del(json_array_get(rows, place), "file");
    figure_save(rows, output);
    if (arguments->format == FORMAT_JSON)
        report_record(FORMAT_JSON, json_pack("{sI}", "rows", (json_int_t)json_array_size(rows)));
    json_decref(rows);
    return EXIT_DONE;
}

const Command plot_command = {
    .name = "plot",
    .operands = "RESULTS.csv...",
    .min_operands = 1,
    .max_operands = INT32_MAX,
    .summary = "draw saved results of run or bench",
    .details = "Draws what flag run or flag bench printed with --csv or --json, as their option\n"
               "--plot does: speed against size, block size and bandwidth. Several files make one\n"
               "picture, and - is standard input. It needs gnuplot.",
    .examples = "  flag plot chol.csv -o chol.svg\n"
                "  flag plot gpu.csv cpu.csv -o both.svg\n"
                "  flag run chol -n 512:2048:512 --nb 64,128,256 --csv | flag plot - -o chol.svg",
    .options = {[OUTPUT] = {"output", 'o', "F.svg", "the picture, or - for standard output"}},
    .main = plot,
};
