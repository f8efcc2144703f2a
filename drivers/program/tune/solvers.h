/* The solvers that the methods are made of. Each works until the search pauses. */
#ifndef DRIVERS_TUNE_SOLVERS_H
#define DRIVERS_TUNE_SOLVERS_H

#include "search.h"

/* Where a local solver stands, so that it can go on after a pause. */
typedef struct Descent {
    Point point;
    int step[MAX_AXES]; /* each is at least one level */
    int axis;           /* the next that the pattern search polls */
} Descent;

/* Returns whether it has converged. */
typedef bool LocalSolver(Search *search, Descent *descent);

/* pattern.c */
LocalSolver pattern_search;

/* nlopt.c */
LocalSolver nelder_mead, subplex;
void direct(Search *search);

#endif
