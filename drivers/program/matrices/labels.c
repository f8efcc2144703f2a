#include "labels.h"

#include <stdlib.h>
#include <string.h>

#include "core/program.h"
#include "csv/header.h"
#include "csv/statistic.h"
#include "entry.h"

enum { MAX_TITLES = 1000, MAX_COUNT_DIGITS = 18 };

static const char digits[] = "0123456789";

static bool is_whole(const char *cell)
{
    cell += *cell == '-';
    return *cell && !cell[strspn(cell, digits)];
}

static void count_on(Count *count, const char *cell)
{
    const bool fits = is_whole(cell) && strlen(cell) <= MAX_COUNT_DIGITS;
    const long long number = fits ? strtoll(cell, NULL, 10) : 0;
    count->first = count->length == 0 ? number : count->first;
    count->is_broken |= !fits || number != count->first + count->length;
    count->length++;
}

static bool counts_from(Count count, long long first)
{
    return count.length > 0 && !count.is_broken && count.first == first;
}

/* ---- Above the data ---- */

/* What a row shows. Its corner is its first cell. */
typedef struct Outline {
    long long line; /* 0 for no row */
    int count, fields, words, numbers;
    bool corner_is_empty, corner_is_word, corner_names_index;
    bool corner_is_quoted, corner_alone_is_quoted; /* and is a word or a whole number */
    bool may_be_data;                              /* with a fault */
    bool is_first_of_r;                            /* the corner is V1 */
    Count all, rest;
} Outline;

static Outline next_outline(Rows *rows)
{
    static const char *const index_names[] = {"Unnamed: 0", "index", "row", "row.names",
                                              "rownames",   "...1",  NULL};
    if (!rows_next(rows))
        return (Outline){0};
    const char *const corner = rows->row.cell[0];
    Outline row = {rows->row.line,
                   rows->row.extent,
                   rows->row.count,
                   .corner_is_empty = !*corner,
                   .corner_is_word = is_label(corner),
                   .corner_names_index = is_among(corner, index_names),
                   .may_be_data = true};
    row.corner_is_quoted = rows->row.first_quoted && (row.corner_is_word || is_whole(corner));
    row.corner_alone_is_quoted = row.corner_is_quoted && !rows->last_quoted && row.count > 1;
    for (int k = 0; k < rows->row.extent; k++) {
        Entry entry;
        const char *const cell = rows->row.cell[k];
        row.words += is_label(cell);
        row.numbers += entry_read(cell, MARK_POINT, &entry);
        row.may_be_data &= strspn(cell + strspn(cell, "(+-.$"), digits) > 0;
        count_on(&row.all, cell);
        if (k > 0)
            count_on(&row.rest, cell);
    }
    row.is_first_of_r = strcmp(corner, "V1") == 0;
    row.may_be_data |= row.numbers > 0;
    return row;
}

static bool is_heading(Outline row)
{
    return row.words > 0 && (row.numbers == 0 || row.words > 1 || !row.corner_is_word);
}

/* R and pandas may write their default names with no cell for the names of the rows. */
static bool is_short_header(Outline row, Outline below)
{
    return row.count + 1 == below.count && (row.is_first_of_r || counts_from(row.all, 0));
}

/* Whether a row of numbers is shown to be a header, by its length, its corner or its quotes. */
static bool heads(Outline row, Outline below)
{
    if (below.line == 0)
        return false;
    if (is_short_header(row, below))
        return true;
    if (row.corner_is_empty)
        return !below.corner_is_empty;
    if (row.corner_is_word)
        return row.corner_names_index || (!below.corner_is_word && counts_from(row.rest, 0));
    return row.corner_is_quoted && !row.corner_alone_is_quoted &&
           (!below.corner_is_quoted || below.corner_alone_is_quoted) && !row.rest.is_broken;
}

static Names names_under(Outline header, Outline row)
{
    const bool is_full = header.count == row.count;
    if (row.count == 1)
        return NAMES_NONE;
    if (row.corner_alone_is_quoted || (is_full && header.corner_names_index))
        return NAMES_ANY;
    if (is_short_header(header, row))
        return row.corner_is_word ? NAMES_ANY : NAMES_COUNTED;
    if (is_full && header.corner_is_empty)
        return header.words > 0 || row.corner_is_word || counts_from(header.rest, 0)
                   ? NAMES_ANY
                   : NAMES_COUNTED;
    if (row.corner_is_word)
        return NAMES_WORDS;
    if (is_full && header.corner_is_word && header.words == 1 && header.numbers > 0)
        return NAMES_ANY;
    return NAMES_NONE;
}

/* A heading as wide as the data that has numbers is rather a row of data with a fault, which
   reading it will show. */
Labels labels_read(Rows *rows)
{
    const char *const name = lines_path(rows->lines);
    lines_mark(rows->lines);
    Outline header = {0}, doubtful = {0}, row = next_outline(rows);
    const long long top = row.line;
    for (int k = 0; k < MAX_TITLES && is_heading(row); k++) {
        doubtful = row.may_be_data && row.count > doubtful.count ? row : doubtful;
        header = row;
        row = next_outline(rows);
    }
    if (top == 0)
        refuse("%s: the file is empty, or has only comments", name);
    if (row.line == 0 && doubtful.line == 0)
        refuse("%s:%lld: there is no row of numbers here or below; expected Matrix Market, .npy, "
               "CSV or plain text",
               name, top);
    const Outline below = next_outline(rows);
    if (doubtful.line > 0 && (doubtful.count == row.count || row.line == 0)) {
        row = doubtful;
        header = (Outline){0};
    } else if (header.count != row.count && heads(row, below)) {
        header = row;
        row = below;
    }
    if (row.line > top && (header.line > top || header.count + 1 < row.count))
        warning("%s:%lld: the matrix starts here; the text above is taken for titles", name,
                row.line);

    lines_rewind(rows->lines);
    while (lines_number(rows->lines) + 1 < row.line)
        lines_next(rows->lines);
    rows->bare_line = 0;
    const bool lacks_last = header.count > row.count && header.count <= row.fields;
    return (Labels){names_under(header, row), lacks_last ? header.count : row.count, row.line,
                    .has_header = header.line > 0 && header.count + 1 >= row.count,
                    .has_short_header = header.line > 0 && header.count + 1 == row.count};
}

/* ---- Beside it ---- */

static void note_name(Labels *labels, const Rows *rows)
{
    const char *const cell = rows->row.cell[0], *const name = lines_path(rows->lines);
    if (rows->row.line == labels->first_line)
        text_show(&labels->first_name, cell);
    if (labels->names == NAMES_WORDS && !is_label(cell))
        refuse("%s:%lld: '%s' in column 1 is not a number, nor the name of a row, since line %lld "
               "has no name",
               name, labels->first_line, labels->first_name.bytes, rows->row.line);
    count_on(&labels->index, cell);
    if (labels->names == NAMES_COUNTED && !counts_from(labels->index, 0) &&
        !counts_from(labels->index, 1))
        refuse("%s: the first row lacks a cell, so either a value is missing, or that row and the "
               "first column are labels; fill it in, or save the matrix without labels",
               name);
    labels->summary_line = statistics_named(cell) ? rows->row.line : 0;
}

void labels_note(Labels *labels, const Rows *rows)
{
    const int first = labels->names != NAMES_NONE;
    const bool is_top = rows->row.line == labels->first_line;
    if (first > 0)
        note_name(labels, rows);
    count_on(&labels->side, rows->row.cell[first]);
    for (int k = first; k < rows->row.extent; k++) {
        const bool whole = is_whole(rows->row.cell[k]);
        if (is_top)
            count_on(&labels->top, rows->row.cell[k]);
        labels->whole_below |= whole && !is_top;
        labels->whole_beside |= whole && k > first;
    }
}

/* pandas writes 1.0 in a column of floats, and so its header of whole numbers stands out. The shape
   is the other witness. */
static void settle_top(const Labels *labels, const char *name, FLAG_Dim rows_due, Array *array)
{
    const long long line = labels->first_line;
    const bool stands_out = !labels->whole_below;
    const bool fits = array->m == (rows_due > 0 ? rows_due : array->n);
    if (!counts_from(labels->top, 0)) {
        if (stands_out && !labels->top.is_broken && array->n > 1 && !fits)
            warning("%s:%lld: these numbers are taken for data, not for a header", name, line);
    } else if (fits && (rows_due > 0 || !stands_out)) {
        if (stands_out || rows_due == 0)
            warning("%s:%lld: this row counts from 0 as a header of pandas does, but is taken for "
                    "data",
                    name, line);
    } else if (!fits && (stands_out || array->m - 1 == rows_due)) {
        warning("%s:%lld: this row counts from 0, and is taken for a header of pandas; if it is "
                "data, write its 0 as 0.0",
                name, line);
        array_drop_first_row(array);
    } else {
        refuse(
            "%s:%lld: this row counts from 0, so it may be data or a header of pandas; write its "
            "0 as 0.0, or save with header=False",
            name, line);
    }
}

static void settle_side(const Labels *labels, const char *name, const Array *array)
{
    if (counts_from(labels->side, 0) && array->m != array->n &&
        (!labels->whole_beside || array->m + 1 == array->n))
        refuse(
            "%s:%lld: column 1 counts from 0, so it may be data or an index of pandas; write its "
            "0 as 0.0, or save with index=False",
            name, labels->first_line);
    if ((counts_from(labels->side, 0) || counts_from(labels->side, 1)) &&
        (array->m != array->n || (!labels->whole_beside && array->m > 2)))
        warning("%s: column 1 counts the rows, but is taken for data, not for their names", name);
}

void labels_settle(Labels *labels, const char *name, FLAG_Dim rows_due, Array *array)
{
    if (array->m > 1 && !labels->has_header)
        settle_top(labels, name, rows_due, array);
    if (array->m > 1 && array->n > 1)
        settle_side(labels, name, array);
    if (labels->names == NAMES_WORDS)
        warning("%s:%lld: '%s' and the words below it are taken for the names of the rows", name,
                labels->first_line, labels->first_name.bytes);
    if (labels->summary_line > 0)
        warning("%s:%lld: this row is named like a summary, but is taken for data", name,
                labels->summary_line);
    free(labels->first_name.bytes);
}
