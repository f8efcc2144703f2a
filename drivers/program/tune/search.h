/* The search for the least value of a costly function on a grid. No point is measured twice. */
#ifndef DRIVERS_TUNE_SEARCH_H
#define DRIVERS_TUNE_SEARCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_AXES = 512, MAX_EVALUATIONS = 100000 };

typedef struct Axis {
    int levels;       /* its coordinate runs from 0 to levels - 1 */
    bool categorical; /* the levels have no order */
} Axis;

typedef struct Point {
    int at[MAX_AXES];
} Point;

typedef struct Objective {
    int axes;
    Axis axis[MAX_AXES];

    /* Anything but a finite value is a failure, and is worse than any value. */
    double (*measure)(const Point *point, void *data);

    /* Replaces a point with the one that stands for all that mean the same. May be NULL. */
    void (*canonize)(Point *point, void *data);
    void *data;
} Objective;

typedef struct Evaluation {
    double value; /* INFINITY for a failure */
    size_t bytes;
    int at[]; /* the canonical point */
} Evaluation;

typedef struct Search {
    const Objective *objective;
    int budget;
    int pause; /* the count at which the solver in charge must stop */

    int count, failures;
    Evaluation **evaluations; /* in their order */
    void *index;              /* the same by point, for tsearch */

    Point best;   /* the first point with the least value */
    double least; /* INFINITY until a measurement succeeds */
    unsigned short random[3];
} Search;

Search search_open(const Objective *objective, int budget, uint32_t seed);
void search_close(Search *search);

bool search_knows(const Search *search, const Point *point);

/* The value at a point. One that is new is measured, unless the search is paused: then NaN. */
double search_value(Search *search, const Point *point);

static inline bool search_is_paused(const Search *search)
{
    return search->count >= search->pause;
}

/* Takes note of an earlier measurement. It counts against the budget. */
void search_recall(Search *search, const Point *point, double value);

Point search_point(const Search *search, const Evaluation *evaluation);

/* Moves the point onwards through the grid, like an odometer, until it is new. Returns false if no
   point is. */
bool search_find_new(const Search *search, Point *point);

/* Uniform in 0 .. count - 1. */
int search_draw(Search *search, int count);

#endif
