/* What a cell of a CSV file may hold besides a numeral, and the digits that a number shows. */
#ifndef DRIVERS_CELL_H
#define DRIVERS_CELL_H

#include <stdbool.h>

/* A cell in a column of numbers. */
typedef struct Cell {
    const char *text;
    double value; /* NaN unless it holds a number or a truth value */
} Cell;

/* Empty, NA, null and so on. */
bool is_missing(const char *text);

/* Returns whether the text is true or false, in any letter case. *value is then 1 or 0. */
bool truth_read(const char *text, double *value);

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
