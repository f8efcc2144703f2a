/* CSV files as people save them: with commas, semicolons or tabs, decimal commas, quoted fields,
   title rows above the header, and a column of row names. A failure ends the program with the
   file, the line and the cause. */
#ifndef DRIVERS_TABLE_H
#define DRIVERS_TABLE_H

#include <jansson.h>

#include "text.h"

enum { NO_COLUMN = -1 };

typedef struct Table {
    const char *path;
    int columns;
    size_t rows;
    json_t *names;     /* of the columns */
    json_t *records;   /* for each row, its "line" and its "cells" */
    char decimal_mark; /* of a number that reads both ways, such as 1,024; 0 if nothing tells */
} Table;

/* Parses what text_of_file read from `path`. The header is the first row that has one of the
   `expected` names, which end with NULL. */
Table table_parse(const Text *text, const char *path, const char *const *expected);
void table_free(Table *table);

/* The place of a column, in any letter case, or NO_COLUMN. */
int table_column(const Table *table, const char *name);

long long table_line(const Table *table, size_t row);

/* A cell without the spaces around it, or NULL for a missing value: empty, NA, null and so on. */
const char *table_text(const Table *table, size_t row, int column);

/* NaN for a missing value. Refuses any other cell that is not a number. */
double table_number(const Table *table, size_t row, int column);

#endif
