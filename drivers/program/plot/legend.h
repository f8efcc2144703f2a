/* Names and looks for rows of results. What all rows share goes in a title, and what tells them
   apart goes in their labels. */
#ifndef DRIVERS_LEGEND_H
#define DRIVERS_LEGEND_H

#include <jansson.h>

#include "chart.h"

typedef struct Legend {
    Label shared;
    int timed_variants; /* the number of different labels */
    unsigned varying;   /* a bit for each trait in which rows differ */
    json_t *places;     /* for each group of names, the order in which they came */
} Legend;

Legend legend_of(const json_t *rows);
void legend_free(Legend *legend);

/* Writes a row's label. The first trait that varies gives its colour, and the rest its pattern. */
Look legend_name(Legend *legend, const json_t *row, Label label);

/* A colour of its own for each name in a group. */
Look legend_look(Legend *legend, const char *group, const char *name);

#endif
