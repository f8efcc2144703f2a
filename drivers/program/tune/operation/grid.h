/* The settings of a group as the points of a grid. */
#ifndef DRIVERS_TUNE_GRID_H
#define DRIVERS_TUNE_GRID_H

#include "core/command.h"
#include "group.h"
#include "tune/search.h"

/* TSQR's blocks are of rows, and have an axis of their own. */
enum { AXIS_NB, AXIS_VARIANT, AXIS_ROWS, AXIS_LOOKAHEAD, AXIS_DIAG, AXES };

typedef struct Grid {
    const Group *group;
    List levels[AXES]; /* a variant is its place in the group */
    FLAG_Dim whole;    /* from this block size on, all loops are alike */
    struct {
        int block_axis;      /* AXES if it takes no block size */
        unsigned strategies; /* a bit for each level of AXIS_DIAG under which it serves */
    } traits[FLAG_MAX_VARIANTS];
} Grid;

/* What --nb, --diag and --lookahead allow, for any group and problem. */
Grid grid_parse(const Arguments *arguments);

/* That, with the group's variants that serve the problem. Refuses if none does. Finding out
   overwrites the problem's entry in the context's table. */
Grid grid_of_group(const Grid *allowed, const Group *group, FLAG_Datatype type, Shape shape);

/* Adds the block sizes that the options left open. `usual` is among them, unless it is 0. */
void grid_complete(Grid *grid, const Problem *problem, FLAG_Dim usual);

void grid_describe(const Grid *grid, Objective *objective);
void grid_canonize(const Grid *grid, Point *point);
Settings grid_settings(const Grid *grid, const Point *point);

/* Returns whether the grid has those settings. */
bool grid_locate(const Grid *grid, Settings settings, Point *point);

#endif
