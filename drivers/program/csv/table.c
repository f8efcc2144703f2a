#include "table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/program.h"
#include "header.h"

enum { MAX_BYTES_AHEAD = 1 << 22 };

typedef struct Usage {
    ColumnKind kind;
    bool is_numeric;
    bool has_gap; /* it is empty in some row of data */
    Mark mark;    /* that its cell in the row shows */
} Usage;

static const char comma_hint[] = "; a comma within a field needs quotes";

/* ---- Records ---- */

/* A table that was copied from Markdown ends with its fence. */
static bool looks_like_comment(const Record *row)
{
    const char *first = row->cell[0];
    return (*first == '#' && !is_missing(first)) || strcmp(first, "```") == 0;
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
    warning(
        "%s:%lld: the rows have one field more than the header; the first is taken for their names",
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
    numbers_free(&table->numbers);
    summaries_free(&table->summaries);
    free(table->numeric);
    free(table->cells);
    free(table->usage);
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

/* ---- Cells ---- */

const char *table_text(const Table *table, int column)
{
    const char *text = record_cell(&table->row, column);
    return is_missing(text) ? NULL : text;
}

void table_show_cell(Text *text, const Table *table, int column)
{
    text_print(text, "%s:%lld: '", table->path, table->row.line);
    text_show(text, record_cell(&table->row, column));
    text_print(text, "' in column ");
    text_show(text, table->names[column]);
}

static Cell cell_of(const Table *table, int column, Mark *shown)
{
    Cell cell = {record_cell(&table->row, column), .value = NAN};
    if (table->usage[column].kind > COLUMN_AMOUNTS)
        return cell;
    if (numeral_read(cell.text, table->assumed, &cell.value, shown) ||
        (table->usage[column].kind == COLUMN_AMOUNTS && amount_read(&cell, table->assumed, shown)))
        return cell;
    *shown = MARK_NONE;
    cell.value = NAN;
    truth_read(cell.text, &cell.value);
    return cell;
}

bool table_number(const Table *table, int column, double *value)
{
    Mark shown = MARK_NONE;
    *value = cell_of(table, column, &shown).value;
    return !isnan(*value) || !table_text(table, column);
}

/* ---- Decimal marks ---- */

void table_set_decimal(Table *table, Mark mark)
{
    table->has_decimal_option = true;
    table->given = table->shown = mark;
}

static void look_for_mark(Table *table)
{
    lines_mark(table->lines);
    while (!table->shown && lines_bytes_ahead(table->lines) < MAX_BYTES_AHEAD &&
           table_peek(table)) {
        for (int j = 0; j < table->numbers.columns; j++) {
            Mark mark = MARK_NONE;
            cell_of(table, table->numeric[j], &mark);
            if (mark != MARK_EITHER)
                table->shown |= mark;
        }
    }
    lines_rewind(table->lines);
    table->assumed = !table->shown && table->separator == ',' ? MARK_POINT : table->shown;
}

static void check_given_mark(const Table *table, int column, Mark mark)
{
    if (mark != (MARK_EITHER ^ table->given))
        return;
    Text cell = {0};
    table_show_cell(&cell, table, column);
    refuse("%s is not written with the decimal %s that --decimal gives", cell.bytes,
           table->given == MARK_POINT ? "point" : "comma");
}

/* A number such as 1,024 stands only while one decimal mark is assumed and no other is shown.
   Between commas 1.024 is plain, but a spreadsheet of either kind writes "1,024". */
static void weigh_mark(Table *table, int column, Mark mark)
{
    if (mark != MARK_EITHER)
        table->shown |= mark;
    const bool is_open = mark == MARK_EITHER && !table->shown &&
                         (!table->assumed || strchr(record_cell(&table->row, column), ','));
    if (is_open || (mark == MARK_EITHER && !table->doubt.bytes)) {
        table->doubt.length = 0;
        table_show_cell(&table->doubt, table, column);
    }
    if (table->doubt.bytes && (table->assumed | table->shown) == MARK_EITHER)
        refuse("%s may have a decimal mark or a thousands mark, as the file has both kinds; write "
               "its numbers with one decimal mark",
               table->doubt.bytes);
    if (is_open)
        refuse("%s may have a decimal mark or a thousands mark; %s", table->doubt.bytes,
               table->has_decimal_option ? "give the decimal mark with --decimal . or --decimal ,"
                                         : "write it with more or fewer than three decimals");
}

/* ---- Summaries ---- */

void table_expect_numbers(Table *table, const int *columns, const ColumnKind *kinds, int count)
{
    table->numbers = numbers_create(count);
    table->numeric = allocate((size_t)count, sizeof *table->numeric);
    table->cells = allocate((size_t)count, sizeof *table->cells);
    table->usage = allocate((size_t)table->columns, sizeof *table->usage);
    for (int j = 0; j < count; j++) {
        table->numeric[j] = columns[j];
        Usage *usage = &table->usage[columns[j]];
        usage->kind = kinds ? kinds[j] : COLUMN_NUMBERS;
        usage->is_numeric = usage->kind <= COLUMN_AMOUNTS;
        if (!usage->is_numeric)
            numbers_forgo_origin(&table->numbers, j);
    }
    look_for_mark(table);
}

static bool read_candidate(void *source, Candidate *row)
{
    Table *table = source;
    if (!table_peek(table))
        return false;
    *row = (Candidate){table->cells, .line = table->row.line};
    for (int j = 0; j < table->numbers.columns; j++) {
        const int k = table->numeric[j];
        table->cells[j] = cell_of(table, k, &table->usage[k].mark);
        if (isnan(table->cells[j].value) && table->usage[k].is_numeric && table_text(table, k)) {
            row->named |= statistics_named(table->cells[j].text);
            row->stands_out = true;
        }
    }
    for (int k = 0; k < table->columns; k++) {
        if (table->usage[k].is_numeric)
            continue;
        const char *text = record_cell(&table->row, k);
        row->named |= statistics_named(text);
        row->stands_out |= !*text && !table->usage[k].has_gap;
        row->has_level |= *text && table->usage[k].kind == COLUMN_CATEGORY;
    }
    return true;
}

/* A summary needs a label if it lacks fields. */
static bool read_data_row(Table *table, Candidate *row)
{
    for (bool is_summary = true; is_summary;) {
        lines_mark(table->lines);
        if (!read_candidate(table, row))
            return false;
        const size_t length = lines_bytes_ahead(table->lines);
        is_summary = (row->named || table->row.count >= table->named) &&
                     summaries_take(&table->summaries, &table->numbers, table->path, *row,
                                    read_candidate, table);
        if (lines_bytes_ahead(table->lines) > length) {
            lines_rewind(table->lines);
            read_candidate(table, row);
        }
    }
    lines_unmark(table->lines);
    return true;
}

/* ---- Rows ---- */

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

static void check_fields(Table *table)
{
    const Record *row = &table->row;
    const bool is_long =
        row->extent > table->columns || (table->short_header && !has_row_name(table));
    if (is_long || row->count < table->named)
        refuse("%s:%lld: the header has %d fields, but this row has %d%s", table->path, row->line,
               is_long ? table->columns - table->short_header : table->named, row->count,
               is_long && table->separator == ',' ? comma_hint : "");
    check_padding(table);
}

bool table_next(Table *table)
{
    Candidate row;
    if (!read_data_row(table, &row)) {
        summaries_tell(&table->summaries, table->path);
        return false;
    }
    check_fields(table);
    tell_of_hashes(table);
    for (int k = 0; k < table->columns; k++) {
        table->usage[k].has_gap |= !*record_cell(&table->row, k);
        if (table->given)
            check_given_mark(table, k, table->usage[k].mark);
        else
            weigh_mark(table, k, table->usage[k].mark);
    }
    summaries_add_data(&table->summaries, &table->numbers, row);
    return true;
}
