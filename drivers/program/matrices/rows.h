/* The rows of a matrix in a text file, cut into cells, without the comments. A failure ends the
   program. */
#ifndef DRIVERS_ROWS_H
#define DRIVERS_ROWS_H

#include "csv/record.h"

typedef struct Dialect {
    char separator;  /* a space stands for any run of blanks */
    bool is_doubled; /* as in 1::2 */
    int margin;      /* the empty columns on the left */
    unsigned marks;  /* those of the entries in the first rows */
} Dialect;

typedef struct Rows {
    Lines *lines;
    Dialect dialect;

    Record raw, row; /* the row in hand, with and without its margin and doubled separators */
    bool last_quoted;
    long long bare_line; /* the last so far with nothing but separators, or 0 */
} Rows;

/* Looks ahead for the dialect: that in which the first rows have most numbers and fewest words. */
Rows rows_open(Lines *lines);
void rows_close(Rows *rows);

/* Returns whether there is another row. */
bool rows_next(Rows *rows);

#endif
