#include "table.h"

#include <csv.h>
#include <math.h>
#include <string.h>

#include "numeral.h"
#include "program.h"

static const char separators[] = ",;\t|";
static const char *const missing_words[] = {"",    "-",    "NA",   "N/A", "#N/A",
                                            "NaN", "null", "None", NULL};

static const char *const total_words[] = {"Total", "Total:",  "Totals", "Grand total",
                                          "Sum",   "Average", NULL};

static bool is_among(const char *word, const char *const *words)
{
    while (*words && strcasecmp(word, *words) != 0)
        words++;
    return *words;
}

static json_t *cells_of(const json_t *record)
{
    return json_object_get(record, "cells");
}

static long long line_of(const json_t *record)
{
    return json_integer_value(json_object_get(record, "line"));
}

static const char *cell_at(const json_t *cells, size_t k)
{
    return k < json_array_size(cells) ? json_string_value(json_array_get(cells, k)) : "";
}

/* The number of cells up to the last that holds anything. */
static size_t extent(const json_t *cells)
{
    size_t count = json_array_size(cells);
    while (count > 0 && !*cell_at(cells, count - 1))
        count--;
    return count;
}

/* ---- From text to records ---- */

typedef struct Split {
    char separator;
    json_t *records, *cells;
    long long line, record_line; /* where the parser is, and where its record began */
    bool open_quote;
    size_t header, width; /* the header's place in `records` and its extent, or a width of 0 */
} Split;

static void append(json_t *array, json_t *value)
{
    if (json_array_append_new(array, value) != 0)
        refuse("no memory for the table");
}

/* The bytes of the blank at `text`, or 0. */
static size_t blank_at(const char *text)
{
    static const char hard_space[] = "\u00A0";
    if (strncmp(text, hard_space, strlen(hard_space)) == 0)
        return strlen(hard_space);
    return *text == ' ' || *text == '\t' || *text == '\n';
}

static void end_cell(void *bytes, size_t count, void *context)
{
    const Split *split = context;
    const char *start = count > 0 ? bytes : "";
    while (blank_at(start))
        start += blank_at(start);
    const char *end = start;
    for (const char *at = start; *at; at += blank_at(at) ? blank_at(at) : 1)
        end = blank_at(at) ? end : at + 1;
    append(split->cells, json_stringn(start, (size_t)(end - start)));
}

static void end_record(int terminator, void *context)
{
    (void)terminator;
    Split *split = context;
    if (extent(split->cells) > 0)
        append(split->records,
               json_pack("{sI sO}", "line", (json_int_t)split->record_line, "cells", split->cells));
    json_decref(split->cells);
    split->cells = json_array();
    split->record_line = split->line + 1;
}

static int is_space(unsigned char letter)
{
    return letter == ' ';
}

static Split split_at(char separator, const Text *text)
{
    Split split = {separator, json_array(), json_array(), .line = 1, .record_line = 1};
    struct csv_parser parser;
    csv_init(&parser, CSV_APPEND_NULL | CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)separator);
    csv_set_space_func(&parser, is_space);
    for (const char *at = text->bytes; *at; split.line++) {
        const char *const end = strchrnul(at, '\n');
        const size_t count = (size_t)(end - at) + (*end == '\n');
        if (csv_parse(&parser, at, count, end_cell, end_record, &split) != count)
            refuse("no memory for the table");
        at += count;
    }
    csv_set_opts(&parser, CSV_APPEND_NULL | CSV_STRICT | CSV_STRICT_FINI);
    split.open_quote = csv_fini(&parser, end_cell, end_record, &split) != 0;
    csv_free(&parser);
    json_decref(split.cells);
    return split;
}

static void find_header(Split *split, const char *const *expected)
{
    for (split->header = 0; split->header < json_array_size(split->records); split->header++) {
        const json_t *cells = cells_of(json_array_get(split->records, split->header));
        for (size_t k = 0; k < json_array_size(cells); k++) {
            if (is_among(cell_at(cells, k), expected)) {
                split->width = extent(cells);
                return;
            }
        }
    }
}

/* The separator is the one that gives the widest header. */
static Split split_best(const Text *text, const char *const *expected)
{
    Split best = {0};
    for (const char *separator = separators; *separator; separator++) {
        Split split = split_at(*separator, text);
        find_header(&split, expected);
        const bool better = split.width > best.width;
        json_decref(better ? best.records : split.records);
        best = better ? split : best;
    }
    return best;
}

/* ---- From records to rows ---- */

/* R writes row names with no cell for them in the header. Its first row is named 1. */
static bool has_unnamed_first_column(const Split *split)
{
    const size_t count = json_array_size(split->records);
    for (size_t k = split->header + 1; k < count; k++)
        if (extent(cells_of(json_array_get(split->records, k))) != split->width + 1)
            return false;
    return strcmp(cell_at(cells_of(json_array_get(split->records, split->header + 1)), 0), "1") ==
           0;
}

/* Leaves out comments, and the headers of files that were joined. */
static void add_row(Table *table, json_t *record)
{
    const json_t *cells = cells_of(record);
    const size_t width = (size_t)table->columns, count = json_array_size(cells);
    if (json_equal(cells, table->names) || (extent(cells) < width && *cell_at(cells, 0) == '#'))
        return;
    if (count < width || extent(cells) > width)
        refuse("%s:%lld: the header has %zu fields, but this row has %zu", table->path,
               line_of(record), width, count);
    append(table->records, json_incref(record));
    table->rows++;
}

/* A spreadsheet's line of totals below the data is no row of it. */
static void drop_totals(Table *table)
{
    const json_t *last = json_array_get(table->records, table->rows - 1);
    if (table->rows < 2 || !is_among(cell_at(cells_of(last), 0), total_words))
        return;
    say("%s:%lld: the row named %s is left out", table->path, line_of(last),
        cell_at(cells_of(last), 0));
    json_array_remove(table->records, --table->rows);
}

/* The mark that the numbers which read one way only agree on. */
static char find_decimal_mark(const Table *table, char separator)
{
    bool points = false, commas = false;
    for (size_t row = 0; row < table->rows; row++) {
        const json_t *cells = cells_of(json_array_get(table->records, row));
        for (size_t k = 0; k < json_array_size(cells); k++) {
            double value = 0;
            const bool by_point = numeral_read(cell_at(cells, k), '.', &value);
            const bool by_comma = numeral_read(cell_at(cells, k), ',', &value);
            points |= by_point && !by_comma;
            commas |= by_comma && !by_point;
        }
    }
    if (points != commas)
        return points ? '.' : ',';
    return !commas && separator == ',' ? '.' : '\0';
}

Table table_parse(const Text *text, const char *path, const char *const *expected)
{
    const Split split = split_best(text, expected);
    if (!split.records)
        refuse("%s has no header with a column named %s", path, expected[0]);
    if (split.open_quote)
        refuse("%s:%lld: a quote opens and never closes", path, split.record_line);

    Table table = {
        .path = path,
        .names = json_incref(cells_of(json_array_get(split.records, split.header))),
        .records = json_array(),
    };
    if (has_unnamed_first_column(&split))
        json_array_insert_new(table.names, 0, json_string(""));
    table.columns = (int)extent(table.names);
    for (size_t k = split.header + 1; k < json_array_size(split.records); k++)
        add_row(&table, json_array_get(split.records, k));
    drop_totals(&table);
    table.decimal_mark = find_decimal_mark(&table, split.separator);
    json_decref(split.records);
    return table;
}

void table_free(Table *table)
{
    json_decref(table->names);
    json_decref(table->records);
}

/* ---- Cells ---- */

int table_column(const Table *table, const char *name)
{
    int found = NO_COLUMN;
    for (int k = 0; k < table->columns; k++) {
        if (strcasecmp(name, cell_at(table->names, (size_t)k)) != 0)
            continue;
        if (found != NO_COLUMN)
            refuse("%s: columns %d and %d are both named %s", table->path, found + 1, k + 1, name);
        found = k;
    }
    return found;
}

long long table_line(const Table *table, size_t row)
{
    return line_of(json_array_get(table->records, row));
}

const char *table_text(const Table *table, size_t row, int column)
{
    const char *text = cell_at(cells_of(json_array_get(table->records, row)), (size_t)column);
    return is_among(text, missing_words) ? NULL : text;
}

double table_number(const Table *table, size_t row, int column)
{
    const char *text = table_text(table, row, column);
    if (!text)
        return NAN;

    double with_point = 0, with_comma = 0;
    const bool by_point = numeral_read(text, '.', &with_point);
    const bool by_comma = numeral_read(text, ',', &with_comma);
    const bool ambiguous = by_point && by_comma && with_point != with_comma;
    if (ambiguous && table->decimal_mark)
        return table->decimal_mark == '.' ? with_point : with_comma;
    if (!ambiguous && (by_point || by_comma))
        return by_point ? with_point : with_comma;

    refuse("%s:%lld: '%s' in column %s %s", table->path, table_line(table, row), text,
           cell_at(table->names, (size_t)column),
           ambiguous ? "may have a decimal mark or a thousands mark; write it with more or fewer "
                       "than three decimals"
                     : "is not a number");
}
