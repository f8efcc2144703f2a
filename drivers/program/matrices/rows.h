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

    /* The row in hand, from the margin to its last cell that holds anything */
    long long line;
    const char **cell;
    int count;
    int fields; /* with the empty ones at its end */
    bool first_quoted, last_quoted;

    long long bare_line; /* the last so far with nothing but separators, or 0 */
    Record record;
    size_t capacity;
} Rows;

/* Looks ahead for the dialect: that in which the first rows have most numbers and fewest words. */
Rows rows_open(Lines *lines);
void rows_close(Rows *rows);

/* Returns whether there is another row. */
bool rows_next(Rows *rows);

#endif
