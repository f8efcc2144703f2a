/* Telling the titles, the header and the names of rows from a matrix in a text file. What stays
   ambiguous gets a warning, or ends the program. */
#ifndef DRIVERS_LABELS_H
#define DRIVERS_LABELS_H

#include "array.h"
#include "rows.h"

typedef enum Names {
    NAMES_NONE,
    NAMES_ANY,    /* the header or the quotes show that the first column has names */
    NAMES_WORDS,  /* only its words do */
    NAMES_COUNTED /* only its place does, so its numbers must count the rows */
} Names;

/* Cells that may be whole numbers, each one more than the last. Starts as {0}. */
typedef struct Count {
    long long first, length;
    bool is_broken;
} Count;

typedef struct Labels {
    Names names;
    int width;                         /* of a row, with its name */
    long long first_line;              /* of the data */
    bool has_header, has_short_header; /* the second lacks one cell */

    /* Of the rows so far */
    Text first_name;
    Count top, side;                /* the first row and column of the matrix */
    Count index;                    /* the names */
    bool whole_below, whole_beside; /* some other row, or column, has a number like 12 */
    long long summary_line;         /* the last row, if it has a name like Total */
} Labels;

/* Reads what is above the data, whose first row is then the next. */
Labels labels_read(Rows *rows);

/* Takes note of each row of data. */
void labels_note(Labels *labels, const Rows *rows);

/* Judges a first row or column like 0, 1, 2, which pandas writes as labels. `rows_due` is the
   number of rows that the matrix should have, or 0. This frees the labels. */
void labels_settle(Labels *labels, const char *name, FLAG_Dim rows_due, Array *array);

#endif
