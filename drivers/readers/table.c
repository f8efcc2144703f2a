#include "table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "header.h"
#include "program.h"

enum { MAX_BYTES_AHEAD = 1 << 22 };

static const char *const missing_words[] = {"",     "-",   ".",    "?",   "NA",   "<NA>", "N/A",
                                            "#N/A", "NaN", "-nan", "\\N", "null", "None", NULL};

static const char *const total_words[] = {"Total", "Total:",  "Totals", "Grand total", "Subtotal",
                                          "Sum",   "Average", "Mean",   NULL};

static const char comma_hint[] = "; a comma within a field needs quotes";

/* ---- Records ---- */

/* A table that was copied from Markdown ends with its fence. */
static bool looks_like_comment(const Record *row)
{
    const char *first = row->cell[0];
    return (*first == '#' && !is_among(first, missing_words)) || strcmp(first, "```") == 0;
}

/* With all its fields a row may be data with a name like #2, unless a spreadsheet has padded it. */
static bool is_comment(const Table *table)
{
    const Record *row = &table->row;
    return looks_like_comment(row) &&
           (row->count < table->named || (row->extent == 1 && table->named > 1));
}

/* Files that were joined repeat their header. */
static bool is_header(const Table *table)
{
    for (int k = table->short_header; k < table->columns; k++) {
        const char *cell = record_cell(&table->row, k - table->short_header);
        if (strcmp(uncommented(cell), uncommented(table->names[k])) != 0)
            return false;
    }
    return table->row.extent + table->short_header == table->named;
}

bool table_peek(Table *table)
{
    while (record_read(&table->row, table->lines, table->separator)) {
        if (table->row.open_quote)
            refuse("%s:%lld: a quote opens and never closes", table->path, table->row.line);
        if (!is_comment(table) && !is_header(table))
            return true;
    }
    return false;
}

/* ---- The header ---- */

/* Leaves room for one more name. */
static void keep_names(Table *table)
{
    table->columns = table->row.count;
    table->named = table->row.extent;
    for (int k = 0; k < table->columns; k++)
        text_append(&table->name_bytes, table->row.cell[k], strlen(table->row.cell[k]) + 1);
    table->names = allocate((size_t)table->columns + 1, sizeof *table->names);
    const char *name = table->name_bytes.bytes;
    for (int k = 0; k < table->columns; k++, name += strlen(name) + 1)
        table->names[k] = name;
}

/* R writes row names with no cell for them in the header. A decimal comma without quotes makes rows
   as long, so a bare number is a name only if it counts the rows. */
static void detect_short_header(Table *table)
{
    const Record *row = &table->row;
    lines_mark(table->lines);
    table->short_header = table_peek(table) && row->extent == table->columns + 1 &&
                          (row->first_quoted || !is_numeral(row->cell[0]) ||
                           (table->columns > 1 && strcmp(row->cell[0], "1") == 0));
    lines_rewind(table->lines);
    if (!table->short_header)
        return;
    say("%s:%lld: the rows have one field more than the header; the first is taken for their names",
        table->path, row->line);
    memmove(table->names + 1, table->names, (size_t)table->columns * sizeof *table->names);
    table->names[0] = "";
    table->columns++;
    table->named++;
}

Table table_open(Lines *lines, const char *const *expected)
{
    Table table = {.lines = lines, .path = lines_path(lines)};
    table.separator = header_read(&table.row, lines, expected);
    keep_names(&table);
    detect_short_header(&table);
    return table;
}

void table_close(Table *table)
{
    record_free(&table->row);
    free(table->names);
    free(table->name_bytes.bytes);
    free(table->doubt.bytes);
}

static int find_column(const Table *table, const char *name,
                       int (*compare)(const char *, const char *))
{
    int found = NO_COLUMN;
    for (int k = 0; k < table->columns; k++) {
        if (compare(name, table->names[k]) != 0)
            continue;
        if (found != NO_COLUMN)
            refuse("%s: columns %d and %d are both named %s", table->path, found + 1, k + 1, name);
        found = k;
    }
    return found;
}

int table_column(const Table *table, const char *name)
{
    const int exact = find_column(table, name, strcmp);
    return exact != NO_COLUMN ? exact : find_column(table, name, strcasecmp);
}

/* ---- Rows ---- */

/* The row's first word, if that makes it a spreadsheet's line of totals. */
static const char *total_label(const Record *row)
{
    int k = 0;
    while (!*row->cell[k])
        k++;
    for (const char *const *word = total_words; *word; word++)
        if (strcasecmp(row->cell[k], *word) == 0)
            return *word;
    return NULL;
}

static bool only_totals_follow(Table *table)
{
    while (table_peek(table))
        if (!total_label(&table->row))
            return false;
    return true;
}

/* Totals end the table only if no data follows any of them. Otherwise they may be names or
   categories, and stay. */
static bool read_data_row(Table *table)
{
    lines_mark(table->lines);
    const bool found = table_peek(table);
    const char *label = found && !table->keeps_totals ? total_label(&table->row) : NULL;
    if (!label) {
        lines_unmark(table->lines);
        return found;
    }

    const long long line = table->row.line;
    if (only_totals_follow(table)) {
        warning("%s:%lld: the row named %s is left out%s", table->path, line, label,
                table->row.line > line ? ", and so are the totals below it" : "");
        return false;
    }
    warning("%s:%lld: the row named %s is taken as data, as are any more such, since data "
            "follows it",
            table->path, line, label);
    table->keeps_totals = true;
    lines_rewind(table->lines);
    return table_peek(table);
}

/* Under a short header, bare numbers must rise. */
static bool has_row_name(Table *table)
{
    const char *name = table->row.cell[0];
    if (table->row.first_quoted || !is_numeral(name))
        return true;
    const double before = table->last_count;
    table->last_count = strtod(name, NULL);
    return table->last_count > before;
}

/* Empty fields may follow the last column. Between commas their number must not vary, or a comma in
   a number could shift a row unseen. */
static void check_padding(Table *table)
{
    const int fields = table->row.count > table->columns ? table->row.count : table->columns;
    if (table->separator == ',' && table->fields > 0 && fields != table->fields)
        refuse("%s:%lld: this row has %d fields, but those above have %d%s", table->path,
               table->row.line, fields, table->fields, comma_hint);
    table->fields = fields;
}

/* If all rows start with #, none has been commented out. */
static void tell_of_hashes(Table *table)
{
    const bool told = table->hashed_line > 0 && table->has_unhashed;
    if (!looks_like_comment(&table->row) || table->row.first_quoted)
        table->has_unhashed = true;
    else if (table->hashed_line == 0)
        table->hashed_line = table->row.line;
    if (!told && table->hashed_line > 0 && table->has_unhashed)
        warning("%s:%lld: the row starts with # but has every field, so it is taken as data, "
                "as are any more such",
                table->path, table->hashed_line);
}

bool table_next(Table *table)
{
    if (!read_data_row(table))
        return false;
    const Record *row = &table->row;
    const bool is_long =
        row->extent > table->columns || (table->short_header && !has_row_name(table));
    if (is_long || row->count < table->named)
        refuse("%s:%lld: the header has %d fields, but this row has %d%s", table->path, row->line,
               is_long ? table->columns - table->short_header : table->named, row->count,
               is_long && table->separator == ',' ? comma_hint : "");
    check_padding(table);
    tell_of_hashes(table);
    return true;
}

/* ---- Cells ---- */

void table_expect_numbers(Table *table, const int *columns, int count)
{
    lines_mark(table->lines);
    while (!table->shown && lines_bytes_ahead(table->lines) < MAX_BYTES_AHEAD &&
           table_peek(table)) {
        for (int k = 0; k < count; k++) {
            double value = 0;
            Mark mark = MARK_NONE;
            if (numeral_read(record_cell(&table->row, columns[k]), MARK_NONE, &value, &mark) &&
                mark != MARK_EITHER)
                table->shown |= mark;
        }
    }
    lines_rewind(table->lines);
    table->assumed = !table->shown && table->separator == ',' ? MARK_POINT : table->shown;
}

const char *table_text(const Table *table, int column)
{
    const char *text = record_cell(&table->row, column);
    return is_among(text, missing_words) ? NULL : text;
}

void table_show_cell(Text *text, const Table *table, int column)
{
    text_print(text, "%s:%lld: '", table->path, table->row.line);
    text_show(text, record_cell(&table->row, column));
    text_print(text, "' in column ");
    text_show(text, table->names[column]);
}

/* Between commas 1.024 is plain, but a spreadsheet of either kind writes "1,024". */
static void tell_of_guess(Table *table, int column)
{
    if (table->shown || table->told_of_guess || !strchr(record_cell(&table->row, column), ','))
        return;
    Text cell = {0};
    table_show_cell(&cell, table, column);
    warning("%s is taken to have a thousands mark, as are any more such; if it has a decimal "
            "comma, write it with more or fewer than three decimals",
            cell.bytes);
    free(cell.bytes);
    table->told_of_guess = true;
}

/* A number such as 1,024 stands only while one decimal mark is assumed and no other is shown. */
static void weigh_mark(Table *table, int column, Mark mark)
{
    if (mark != MARK_EITHER)
        table->shown |= mark;
    else if (!table->doubt.bytes)
        table_show_cell(&table->doubt, table, column);

    const Mark marks = table->assumed | table->shown;
    if (table->doubt.bytes && (!table->assumed || marks == MARK_EITHER))
        refuse("%s may have a decimal mark or a thousands mark%s; write it with more or fewer than "
               "three decimals",
               table->doubt.bytes, marks == MARK_EITHER ? ", as the file has both kinds" : "");
    if (mark == MARK_EITHER)
        tell_of_guess(table, column);
}

bool table_number(Table *table, int column, double *value)
{
    Mark mark = MARK_NONE;
    if (numeral_read(record_cell(&table->row, column), table->assumed, value, &mark)) {
        weigh_mark(table, column, mark);
        return true;
    }
    *value = NAN;
    return !table_text(table, column);
}
