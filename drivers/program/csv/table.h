/* CSV files as people save them, a row at a time: with commas, semicolons or tabs, decimal commas,
   quoted fields, title rows above the header, and summaries among the data. A failure ends the
   program with the file, the line and the cause. */
#ifndef DRIVERS_TABLE_H
#define DRIVERS_TABLE_H

#include "numeral.h"
#include "record.h"
#include "summary.h"

enum { NO_COLUMN = -1 };

typedef struct Table {
    Lines *lines;
    const char *path;
    const char **names; /* empty for a column without one, such as R's row names */
    Record row;
    int columns;

    /* The columns of numbers */
    int *numeric;    /* their places */
    Cell *cells;     /* of the row */
    Numbers numbers; /* of the rows so far */

    /* The reader's own state */
    int named; /* the columns up to the last with a name */
    Text name_bytes;
    Summaries summaries;
    struct Usage *usage; /* of each column */
    double last_count;   /* under a short header, the last row's number if the rows are counted */
    Text doubt; /* the message for the first number like 1,024, should the marks disagree */
    Mark given, assumed, shown; /* the decimal mark for such numbers, and all that numbers showed */
    int fields;                 /* of the rows so far */
    long long hashed_line;      /* the first row of data that starts with #, or 0 */
    char separator;
    bool has_unhashed; /* some row of data does not */
    bool short_header; /* the file has no cell in its header for the first column */
    bool has_decimal_option;
} Table;

/* Reads the header: the row that has one of the `expected` names, which
   end with NULL. */
Table table_open(Lines *lines, const char *const *expected);
void table_close(Table *table);

/* The place of a column, or NO_COLUMN. Letter case counts only among names that it tells apart. */
int table_column(const Table *table, const char *name);

/* For a command with --decimal: the mark that it gives, or MARK_NONE. */
void table_set_decimal(Table *table, Mark mark);

/* After that, and before the first row: names the columns that give numbers, and looks ahead in
   them for the file's decimal mark. Without `kinds` they hold plain numbers. */
void table_expect_numbers(Table *table, const int *columns, const ColumnKind *kinds, int count);

/* Goes to the next row of data, past any summaries, and returns whether there is one. The caller
   gives the cells of dates and categories their values, and then adds the row to the numbers. */
bool table_next(Table *table);

/* The same for looking ahead from a mark in the lines: it leaves the row unchecked, and no
   trace. */
bool table_peek(Table *table);

/* A cell of that row, or NULL for a missing value: empty, NA, null and so on. */
const char *table_text(const Table *table, int column);

/* Returns whether the cell is a number or a truth value, or is missing, which gives NaN. */
bool table_number(const Table *table, int column, double *value);

/* Appends "FILE:LINE: 'CELL' in column NAME". */
void table_show_cell(Text *text, const Table *table, int column);

#endif
