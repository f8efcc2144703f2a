/* The numbers of a table in host memory. A column with a large offset, such as a time in
   microseconds, is kept as differences from its first number. They are taken in decimal, so they
   have the digits that a double would lose. A failure ends the program. */
#ifndef DRIVERS_NUMBERS_H
#define DRIVERS_NUMBERS_H

#include "cell.h"
#include "core/lines.h"

typedef struct Origin {
    Digits digits;
    double value; /* 0 for a column without an offset */
    bool is_set;
    bool has_long;  /* some number has so many digits that it may have been rounded to them */
    bool has_finer; /* some number has digits that no double would be printed with */
} Origin;

typedef struct Numbers {
    int columns;
    size_t rows;
    double *values; /* by rows, each less its column's origin; NaN where missing */
    Origin *origins;

    size_t capacity;   /* in rows */
    size_t free_bytes; /* for all `copies` of the values. There is no bound at first */
    int copies;
} Numbers;

Numbers numbers_create(int columns);
void numbers_free(Numbers *numbers);

/* Adds a row, which was just read from `lines`. It refuses as soon as they show that the whole file
   cannot fit. */
void numbers_add(Numbers *numbers, const Cell *cells, const Lines *lines);

/* With its origin. */
double numbers_at(const Numbers *numbers, size_t row, int column);

/* Whether the column's offset has cost its differences no digit, here or when it was saved. */
bool numbers_are_exact(const Numbers *numbers, int column);

/* Before the first row: the column's values are not its cells' digits, so it gets no origin. */
void numbers_forgo_origin(Numbers *numbers, int column);

#endif
