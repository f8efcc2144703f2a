/* The settings of a factorization as the points of a grid. */
#ifndef DRIVERS_TUNE_GRID_H
#define DRIVERS_TUNE_GRID_H

#include "core/command.h"
#include "core/list.h"
#include "measure/operation.h"
#include "search.h"

/* As FLAG_Tuning_set takes them. */
typedef struct Settings {
    const char *variant;
    FLAG_Dim nb;
    FLAG_Strategy strategy;
    bool lookahead;
} Settings;

/* TSQR's blocks are of rows, and have an axis of their own. */
enum { AXIS_NB, AXIS_VARIANT, AXIS_ROWS, AXIS_LOOKAHEAD, AXIS_DIAG, AXES };

typedef struct Grid {
    const Operation *operation;
    Shape shape;
    List levels[AXES]; /* a variant is its place among the operation's */
} Grid;

bool settings_are_equal(Settings a, Settings b);

/* What the options allow, for any shape. */
Grid grid_parse(const Operation *operation, const Arguments *arguments);

/* The part of that which suits the shape, with the block sizes that the options left open. Refuses
   if no variant does. */
Grid grid_for_shape(const Grid *allowed, Shape shape, Settings built_in);

void grid_describe(const Grid *grid, Objective *objective);
void grid_canonize(const Grid *grid, Point *point);
Settings grid_settings(const Grid *grid, const Point *point);

/* Returns whether the grid has those settings. */
bool grid_locate(const Grid *grid, Settings settings, Point *point);

#endif
