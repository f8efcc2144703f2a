#include "report.h"

#include <math.h>
#include <stdlib.h>

#include "program.h"
#include "quote.h"

enum { CELL_BYTES = 512, KEY_WIDTH = 13 };

json_t *report_number(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *made(json_t *value)
{
    if (!value)
        refuse("cannot put the results together");
    return value;
}

/* ---- JSON, which waits for the last warning ---- */

static json_t *warnings; /* as keys, which keep their order and are not repeated */
static json_t *result;

void report_warning(const char *message)
{
    json_t *const text = quote_json(message);
    if (!warnings)
        warnings = made(json_object());
    if (json_object_set_new(warnings, json_string_value(text), text) != 0)
        refuse("no memory for the results");
}

static void add_warnings(json_t *object)
{
    json_t *const list = made(json_array());
    const char *key = NULL;
    json_t *text = NULL;
    json_object_foreach (warnings, key, text) {
        json_array_append(list, text);
    }
    if (json_object_set_new(object, "warnings", list) != 0 ||
        json_array_size(list) != json_object_size(warnings))
        refuse("no memory for the results");
}

void report_flush(void)
{
    json_t *const whole = result;
    if (!whole)
        return;
    result = NULL;
    if (json_is_object(whole))
        add_warnings(whole);
    for (size_t k = 0; k < json_array_size(whole); k++)
        add_warnings(json_array_get(whole, k));
    progress_clear();
    json_dumpf(whole, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(17));
    putchar('\n');
    json_decref(whole);
}

/* ---- Text and CSV ---- */

/* A value in words for people, which may be put in `cell`. */
static const char *as_text(const json_t *value, const char *format, char cell[static CELL_BYTES])
{
    if (json_is_string(value))
        return json_string_value(value);
    if (json_is_boolean(value))
        return json_is_true(value) ? "yes" : format ? format : "NO";
    if (json_is_integer(value))
        snprintf(cell, CELL_BYTES, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_real(value))
        snprintf(cell, CELL_BYTES, format, json_real_value(value));
    return json_is_number(value) ? cell : "-";
}

/* Prints the titles when there is no row. */
static void print_text_line(const Column *columns, const json_t *row)
{
    for (const Column *column = columns; column->key; column++) {
        char cell[CELL_BYTES];
        const bool last = !column[1].key;
        printf("%*s%s", last && column->width < 0 ? 0 : column->width,
               row ? as_text(json_object_get(row, column->key), column->format, cell)
                   : column->title,
               last ? "\n" : "  ");
    }
}

static void print_csv_text(const char *text)
{
    Text field = {0};
    quote_csv_if_needed(&field, text);
    fputs(field.bytes, stdout);
    free(field.bytes);
}

/* The first row gives the columns their order. Prints its keys when there is no row. */
static void print_csv_line(json_t *first, const json_t *row)
{
    const char *key = NULL, *separator = "";
    const json_t *value = NULL;
    json_object_foreach (first, key, value) {
        fputs(separator, stdout);
        separator = ",";
        value = json_object_get(row, key);
        if (!row || json_is_string(value))
            print_csv_text(row ? json_string_value(value) : key);
        else if (value && !json_is_null(value))
            json_dumpf(value, stdout, JSON_ENCODE_ANY | JSON_REAL_PRECISION(17));
    }
    putchar('\n');
}

/* ---- Reports and records ---- */

Report report_open(Format format, const Column *columns)
{
    return (Report){format, columns, .rows = made(json_array())};
}

static void print_row(const Report *report, size_t k)
{
    json_t *row = json_array_get(report->rows, k);
    if (report->format == FORMAT_TEXT) {
        if (k == 0)
            print_text_line(report->columns, NULL);
        print_text_line(report->columns, row);
    } else if (report->format == FORMAT_CSV) {
        if (k == 0)
            print_csv_line(row, NULL);
        print_csv_line(json_array_get(report->rows, 0), row);
    }
}

void report_add(Report *report, json_t *row)
{
    if (json_array_append_new(report->rows, made(row)) != 0)
        refuse("no memory for the results");
    progress_clear();
    if (!report->waits)
        print_row(report, json_array_size(report->rows) - 1);
    fflush(stdout);
}

json_t *report_finish(Report *report)
{
    progress_clear();
    for (size_t k = 0; report->waits && k < json_array_size(report->rows); k++)
        print_row(report, k);
    if (report->format == FORMAT_JSON)
        result = json_incref(report->rows);
    fflush(stdout);
    return report->rows;
}

void report_close(Report *report)
{
    json_decref(report_finish(report));
}

void report_record(Format format, json_t *record)
{
    made(record);
    progress_clear();
    if (format == FORMAT_JSON) {
        result = json_incref(record);
    } else {
        const char *key = NULL;
        json_t *value = NULL;
        json_object_foreach (record, key, value) {
            char cell[CELL_BYTES];
            printf("%-*s %s\n", KEY_WIDTH, key, as_text(value, "%.3g", cell));
        }
    }
    json_decref(record);
}
