/* The columns that a fit uses, and how their cells become numbers. A failure ends the program. */
#ifndef DRIVERS_VARIABLE_H
#define DRIVERS_VARIABLE_H

#include "category.h"
#include "cell.h"
#include "date.h"

typedef struct Table Table;

typedef struct FitVariable {
    char *name;
    int column; /* of the table */
    ColumnKind kind;
    const char *unit;  /* of amounts */
    DayOrder order;    /* of dates */
    Category category; /* whose values are the numbers of its levels */
    char *first_cell;  /* of a category, as messages show it */
    bool has_told_of_spelling;
} FitVariable;

/* Looks ahead, and gives each variable the kind of most of its cells, unless it is a category
   already. Only the first `predictors` can hold dates or words. */
void variables_classify(FitVariable *variables, int count, int predictors, Table *table);

/* Gives the row's cell its value, if that is a date or a level. Returns what is wrong with the
   cell, or NULL. */
const char *variable_read(FitVariable *variable, const Table *table, Cell *cell);

void variable_free(FitVariable *variable);

#endif
