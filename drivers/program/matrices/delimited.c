#include "delimited.h"

#include <ctype.h>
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
    bool all_pairs;       /* each row is also one number, like 1,5 or 1 024 */
    bool has_padded_pair; /* like 1,05 or -0,5, as nobody writes two */
    bool all_end_empty;
    Text pair;
} Reading;

/* In the earlier files of this run. */
static bool has_met_decimal_commas;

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
    const Record *row = &reading->rows.row;
    reading->all_pairs &= row->count == 2;
    if (!reading->all_pairs)
        return;
    const char *const second = row->cell[1];
    reading->pair.length = 0;
    text_print(&reading->pair, "%s%c%s", row->cell[0], reading->rows.dialect.separator, second);
    reading->all_pairs = is_numeral(reading->pair.bytes);
    reading->has_padded_pair |=
        (second[0] == '0' && isdigit((unsigned char)second[1])) || strcmp(row->cell[0], "-0") == 0;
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
    reading->all_end_empty &= rows->row.count > labels->width;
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
}

/* Only a square A leaves no doubt. */
static void check_pairs(const Reading *reading, bool is_right_side)
{
    const bool at_commas = reading->rows.dialect.separator == ',';
    if (reading->all_pairs && at_commas && (has_met_decimal_commas || reading->has_padded_pair))
        refuse("%s may be two columns, or one with decimal commas or thousands marks; put tabs "
               "between columns, or write numbers like 1234.5",
               reading->name);
    if (reading->all_pairs &&
        (reading->labels.has_short_header || is_right_side || reading->array.m != 2))
        warning("%s is taken for two columns; if it is one, write its numbers like 1234.5",
                reading->name);
    has_met_decimal_commas |= shows(reading->marks, MARK_COMMA);
}

/* A column of missing values looks like a margin, and a fraction or a time like two numbers. */
static void check_columns(const Reading *reading)
{
    const Dialect dialect = reading->rows.dialect;
    if (!reading->labels.has_header && (dialect.margin > 0 || reading->all_end_empty))
        warning("%s: column %d is empty, and is left out", reading->name,
                reading->all_end_empty ? dialect.margin + reading->labels.width + 1 : 1);
    if (!strchr(",;\t| ", dialect.separator) && !dialect.is_doubled)
        warning("%s: '%c' is taken to separate the columns", reading->name, dialect.separator);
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
    check_columns(reading);
    if (reading->rows.dialect.separator != ',' && has_coordinates(&reading->array)) {
        if (strstr(reading->name, ".mtx"))
            refuse("%s %s", reading->name, bannerless);
        warning("%s %s, but is taken for three columns", reading->name, bannerless);
    }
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
    reading.all_pairs = strchr(", ", dialect.separator) && array->n == 2 &&
                        (!reading.labels.has_header || reading.labels.has_short_header);
    reading.all_end_empty = true;
    while (rows_next(&reading.rows)) {
        read_row(&reading);
        if (array->count > SAMPLE_NUMBERS && lines_share(lines) > 0)
            array_require_room(array, (double)array->count / lines_share(lines), reading.name);
    }
    check_whole(&reading);
    check_pairs(&reading, rows_due > 0);
    labels_settle(&reading.labels, reading.name, rows_due, array);
    rows_close(&reading.rows);
    free(reading.doubt.bytes);
    free(reading.pair.bytes);
    return *array;
}
