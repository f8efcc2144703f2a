/* flag plot: the picture of results that were saved as CSV or JSON. */
#include <stdlib.h>
#include <string.h>

#include "command.h"
#include "figure.h"
#include "table.h"

enum { OUTPUT };

typedef json_t *CellReader(const Table *table, size_t row, int column);

static json_t *read_number(const Table *table, size_t row, int column)
{
    return report_number(table_number(table, row, column));
}

static json_t *read_words(const Table *table, size_t row, int column)
{
    const char *text = table_text(table, row, column);
    return text ? json_string(text) : json_null();
}

static json_t *read_truth(const Table *table, size_t row, int column)
{
    static const char *const words[][2] = {{"false", "true"}, {"no", "yes"}, {"0", "1"}};
    const char *text = table_text(table, row, column);
    if (!text)
        return json_null();
    for (size_t k = 0; k < LENGTH(words); k++)
        for (int truth = 0; truth < 2; truth++)
            if (strcasecmp(text, words[k][truth]) == 0)
                return json_boolean(truth);
    refuse("%s:%lld: '%s' in column %d is neither true nor false", table->path,
           table_line(table, row), text, column + 1);
}

static void copy_columns(const Table *table, const char *const *keys, CellReader *read,
                         json_t *rows)
{
    for (; *keys; keys++) {
        const int column = table_column(table, *keys);
        for (size_t row = 0; column != NO_COLUMN && row < table->rows; row++)
            if (json_object_set_new(json_array_get(rows, row), *keys, read(table, row, column)))
                refuse("no memory for the rows of %s", table->path);
    }
}

static json_t *rows_of_csv(const Text *text, const char *path)
{
    static const char *const expected[] = {"gflops", "ratio", "model_seconds", NULL};
    Table table = table_parse(text, path, expected);
    json_t *rows = json_array();
    for (size_t row = 0; row < table.rows; row++)
        json_array_append_new(rows, json_object());
    copy_columns(&table, figure_numbers, read_number, rows);
    copy_columns(&table, figure_words, read_words, rows);
    copy_columns(&table, figure_truths, read_truth, rows);
    table_free(&table);
    return rows;
}

static json_t *rows_of_json(const Text *text, const char *path)
{
    json_error_t error;
    json_t *rows = json_loads(text->bytes, JSON_DECODE_INT_AS_REAL, &error);
    if (!rows)
        refuse("%s:%d: %s", path, error.line, error.text);
    return rows;
}

static bool is_json(const char *text)
{
    char brace = 0;
    return sscanf(text, " [ %c", &brace) == 1 && brace == '{';
}

static ExitCode plot(const Arguments *arguments)
{
    const char *output = arguments->option[OUTPUT];
    if (!output)
        refuse("name the picture with -o F.svg; see 'flag plot --help'");
    const bool to_file = strcmp(output, "-") != 0;
    if (to_file)
        figure_check("-o", output);

    json_t *rows = json_array();
    for (int k = 0; k < arguments->operands; k++) {
        const char *path = arguments->operand[k];
        const Text text = text_of_file(path);
        json_t *more = is_json(text.bytes) ? rows_of_json(&text, path) : rows_of_csv(&text, path);
        if (json_array_size(more) == 0)
            refuse("%s has no rows", path);
        if (json_array_extend(rows, more) != 0)
            refuse("no memory for the rows of %s", path);
        json_decref(more);
        free(text.bytes);
    }

    figure_save(rows, output);
    if (to_file && arguments->format == FORMAT_JSON)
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
               "--plot does: speed against size and against block size. Several files make one\n"
               "picture, and - is standard input. It needs gnuplot.",
    .examples = "  flag plot chol.csv -o chol.svg\n"
                "  flag plot gpu.csv cpu.csv -o both.svg\n"
                "  flag run chol -n 512:2048:512 --nb 64,128,256 --csv | flag plot - -o chol.svg",
    .options = {[OUTPUT] = {"output", 'o', "F.svg", "the picture, or - for standard output"}},
    .main = plot,
};
