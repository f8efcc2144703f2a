/* Tuning one problem: each group's search, the comparison of their winners, and their entries. */
#ifndef DRIVERS_TUNE_WINNERS_H
#define DRIVERS_TUNE_WINNERS_H

#include <jansson.h>

#include "final_timing.h"
#include "tune/tune.h"

typedef struct Tuning {
    const Plan *plan;
    const Operation *operation;
    Grid allowed;
    Group groups[MAX_GROUPS]; /* FLAG's comes first, if it is searched */
    int count;
    bool saves;
    FLAG_Context *direct_context; /* if any variant is called directly */
} Tuning;

typedef struct Outcome {
    json_t *rows;
    bool passed;      /* each search found settings that pass the check */
    FLAG_Error saved; /* or why the table could not be */
} Outcome;

/* How many methods there is room for, with so many groups. */
int winners_most_methods(int groups);

/* The table gets the winners at once, so an interrupt loses little. */
Outcome winners_find(const Tuning *tuning, FLAG_Datatype type, Shape shape);

/* A row with every key, and null in all but those of the problem. */
json_t *winners_blank_row(const Operation *operation, FLAG_Datatype type, Shape shape);

#endif
