/* What a cell of a CSV file may hold besides a numeral, and the digits that a number shows. */
#ifndef DRIVERS_CELL_H
#define DRIVERS_CELL_H

#include "numeral.h"

/* What the cells of a column are. An amount is a number with a currency or a percent sign. */
typedef enum ColumnKind {
    COLUMN_NUMBERS,
    COLUMN_AMOUNTS,
    COLUMN_DATES,
    COLUMN_CATEGORY,
    COLUMN_KINDS
} ColumnKind;

/* A cell in a column of numbers. */
typedef struct Cell {
    const char *text;
    double value;     /* NaN unless it holds a number or a truth value */
    const char *unit; /* of an amount. Equal units are the same pointer */
} Cell;

/* Empty, NA, null and so on. */
bool is_missing(const char *text);

/* #N/A, #DIV/0! and the like, at the start of the text. */
bool is_spreadsheet_error(const char *text);

/* Returns whether the text is true or false, in any letter case. *value is then 1 or 0. */
bool truth_read(const char *text, double *value);

/* Like numeral_read, for a cell such as $1,200, -$5, ($5), 12,50 € or 7%. It sets the unit too. */
bool amount_read(Cell *cell, Mark assumed, Mark *shown);

/* A numeral or a truth value. */
bool is_value(const char *text);

/* A number as it is written: whole 10^exponent. Up to 19 digits are exact. */
typedef struct Digits {
    long double whole;
    int exponent;
    int count, zeros; /* the digits from the first that is not 0, and the zeros that end them */
} Digits;

/* The cell must have a value. */
Digits digits_of(Cell cell);

/* a - b, which is rounded only after the leading digits have cancelled. */
double digits_difference(Digits a, Digits b);

#endif
