/* The levels of a column of words. A failure ends the program. */
#ifndef DRIVERS_CATEGORY_H
#define DRIVERS_CATEGORY_H

#include <jansson.h>
#include <stdbool.h>

#include "core/text.h"

enum { MAX_CATEGORY_LEVELS = 1000, NO_LEVEL = -1 };

typedef struct Level {
    char *name;        /* its commonest spelling */
    char *key;         /* for sorting: without letter case or repeated blanks */
    size_t rows, used; /* that have it: all, and those in the fit */
    size_t spelled;    /* the rows with that spelling */
} Level;

/* Starts as {0}. The levels are numbered as they appear, until they are sorted. */
typedef struct Category {
    Level *levels;
    int count;
    bool is_literal;   /* each spelling is a level */
    json_t *spellings; /* to [level, rows] */
    json_t *keys;      /* to the first level with that key */
} Category;

/* Counts a row with a spelling that is known, and gives its level. Otherwise gives NO_LEVEL. */
int category_count(Category *category, const char *text);

/* Makes a spelling known. Words of three letters or more that differ only in case or in blanks are
   one level. Returns the level that has the same key, or NO_LEVEL. */
int category_learn(Category *category, const char *text);

/* Whether most rows have a word of their own. */
bool category_names_rows(const Category *category);

/* Drops the levels that are not used, and sorts the others: as numbers if they all are, or else by
   their keys. Returns the new number of each level, or NO_LEVEL, for free(). */
int *category_sort(Category *category);

/* The words after the number that starts each level, such as "kg", if all have the same. */
const char *category_unit(const Category *category);

void category_free(Category *category);

#endif
