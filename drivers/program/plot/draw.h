/* The charts that the rows of each command get. */
#ifndef DRIVERS_PLOT_DRAW_H
#define DRIVERS_PLOT_DRAW_H

#include "core/text.h"
#include "legend.h"

enum { MAX_CHARTS = 4 };

typedef struct Figure {
    json_t *rows;
    Legend legend;
    Text axis, axis_name;   /* of the key "n", as in "k" and "matrix size k" */
    const char *width_name; /* of the key "width" in the rows of bands */
    Chart *chart[MAX_CHARTS];
    int count;
} Figure;

/* Bands are drawn against one "width": kl, or ku if that alone varies. Unless the two are always
   equal, the other one tells curves apart. */
void draw_choose_width(Figure *figure);

/* Each adds its charts: for flag run OP, flag run transfer, flag run cg, flag bench and its
   --sweep. */
void draw_run(Figure *figure);
void draw_transfer(Figure *figure);
void draw_steps_by_threads(Figure *figure);
void draw_bench(Figure *figure);
void draw_sweep(Figure *figure);

#endif
