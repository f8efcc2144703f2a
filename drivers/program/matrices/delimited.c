#include "delimited.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/program.h"
#include "entry.h"
#include "labels.h"

/* After so many numbers, the size of the file tells how many it has. */
enum { SAMPLE_NUMBERS = 1 << 20 };

typedef struct Reading {
    const char *name;
    Rows rows;
    Labels labels;
    Array array;
    Mark assumed;   /* for numbers like 1,024 */
    unsigned marks; /* of all entries so far */
    Text doubt;     /* the place of the first number like 1,024 */
    bool doubt_has_comma;
    bool all_pairs, has_padded_pair; /* rows like 1,5 and like 1,05 */
} Reading;

/* An earlier file of this run had decimal commas. */
static bool has_met_commas;

/* ---- Entries ---- */

static Text place_of(const Reading *reading, int column)
{
    const Rows *rows = &reading->rows;
    Text place = {0};
    text_print(&place, "%s:%lld: '", reading->name, rows->row.line);
    text_show(&place, rows->row.cell[column]);
    text_print(&place, "' in column %d", rows->dialect.margin + column + 1);
    return place;
}

static void read_entry(Reading *reading, int column)
{
    const char *const cell = reading->rows.row.cell[column];
    Entry entry;
    if (!entry_read(cell, reading->assumed, &entry))
        refuse("%s %s", place_of(reading, column).bytes, entry_fault(cell));
    reading->marks |= entry.marks;
    if (shows(reading->marks, MARK_POINT) && shows(reading->marks, MARK_COMMA))
        refuse("%s: the file has both decimal points and decimal commas",
               place_of(reading, column).bytes);
    if (shows(entry.marks, MARK_EITHER)) {
        if (!reading->doubt.bytes)
            reading->doubt = place_of(reading, column);
        reading->doubt_has_comma |= strchr(cell, ',') != NULL;
    }
    array_append(&reading->array, entry.value, entry.is_complex, reading->name);
}

static void note_pair(Reading *reading)
{
    const Rows *rows = &reading->rows;
    const char *const second = rows->row.cell[rows->row.extent - 1];
    reading->all_pairs &= rows->row.count == 2 && !second[strspn(second, "0123456789")];
    reading->has_padded_pair |= second[0] == '0' && second[1];
}

static void read_row(Reading *reading)
{
    const Rows *rows = &reading->rows;
    const Labels *labels = &reading->labels;
    for (int k = labels->names != NAMES_NONE; k < rows->row.count && k < labels->width; k++)
        read_entry(reading, k);
    if (rows->row.extent != labels->width)
        refuse("%s:%lld: this row has %d %s, but that of line %lld has %d", reading->name,
               rows->row.line, rows->row.extent, rows->row.extent == 1 ? "cell" : "cells",
               labels->first_line, labels->width);
    labels_note(&reading->labels, rows);
    note_pair(reading);
    reading->array.m++;
}

/* ---- What only the whole file shows ---- */

/* Where no number shows the mark, 1.024 has a decimal point, unless a spreadsheet may have put it
   among whole numbers. */
static void check_marks(const Reading *reading)
{
    const bool may_group =
        strchr(";\t", reading->rows.dialect.separator) && shows(reading->marks, MARK_NONE);
    const bool is_unshown =
        !shows(reading->marks, MARK_POINT) && !shows(reading->marks, MARK_COMMA);
    if (reading->doubt.bytes && (is_unshown ? may_group || reading->doubt_has_comma
                                            : !shows(reading->marks, reading->assumed)))
        refuse("%s may have a decimal mark or a thousands mark; save the numbers without thousands "
               "marks, and with other than three decimals",
               reading->doubt.bytes);
    if (reading->all_pairs && reading->marks == 1U << MARK_NONE &&
        (has_met_commas || reading->has_padded_pair))
        refuse(
            "%s may be two columns, or one with decimal commas; end each line with its separator, "
            "a comma or a semicolon",
            reading->name);
    has_met_commas |= shows(reading->marks, MARK_COMMA);
}

/* Whether the first row gives the sizes and the number of the entries that the others are. */
static bool has_coordinates(const Array *array)
{
    const double *const values = array->values;
    bool has =
        array->n == 3 && array->m > 1 && !array->is_complex && values[2] == (double)array->m - 1;
    for (size_t k = 0; has && k < array->count; k++)
        has = k % 3 == 2 ||
              (values[k] >= 1 && values[k] <= values[k % 3] && values[k] == floor(values[k]));
    return has;
}

static void check_whole(const Reading *reading)
{
    static const char bannerless[] = "looks like Matrix Market without its first line, "
                                     "'%%MatrixMarket matrix coordinate ...'";
    check_marks(reading);
    if (reading->rows.dialect.separator != ',' && has_coordinates(&reading->array)) {
        if (strstr(reading->name, ".mtx"))
            refuse("%s %s", reading->name, bannerless);
        warning("%s %s, but is taken for three columns", reading->name, bannerless);
    }
    if (reading->all_pairs && reading->labels.has_short_header)
        warning("%s has one name for two columns; if they are one with decimal commas, end each "
                "line with a semicolon",
                reading->name);
    if (reading->rows.bare_line > 0)
        warning("%s:%lld: rows of empty cells, such as this, are left out", reading->name,
                reading->rows.bare_line);
}

Array delimited_read(Lines *lines, FLAG_Dim rows_due)
{
    Reading reading = {lines_path(lines), rows_open(lines), .array = array_create()};
    const Dialect dialect = reading.rows.dialect;
    Array *const array = &reading.array;
    reading.assumed = shows(dialect.marks, MARK_COMMA) ? MARK_COMMA : MARK_POINT;
    reading.labels = labels_read(&reading.rows);
    array->n = reading.labels.width - (reading.labels.names != NAMES_NONE);
    reading.all_pairs = dialect.separator == ',' && array->n == 2;
    while (rows_next(&reading.rows)) {
        read_row(&reading);
        if (array->count > SAMPLE_NUMBERS && lines_share(lines) > 0)
            array_require_room(array, (double)array->count / lines_share(lines), reading.name);
    }
    check_whole(&reading);
    labels_settle(&reading.labels, reading.name, rows_due, array);
    rows_close(&reading.rows);
    free(reading.doubt.bytes);
    return *array;
}
