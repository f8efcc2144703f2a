/* Whether a row's numbers are a statistic of the rows above, and how easily data could be so. */
#ifndef DRIVERS_COINCIDENCE_H
#define DRIVERS_COINCIDENCE_H

#include "statistic.h"

/* The rows of data from one on. */
typedef struct Group {
    size_t first_row;
    Moments *moments; /* for each column */
} Group;

/* A cell for each column of the numbers, beside a group of their rows. */
typedef struct Comparison {
    const Numbers *numbers;
    Group group;
    const Cell *cells;
} Comparison;

/* Those of `candidates` that the cells have a number for, and that each such number equals to the
   digits shown. */
StatisticSet statistics_shown(Comparison comparison, StatisticSet candidates);

/* Whether some numbers are sums and the others means, as in the totals of amounts and of rates. */
bool shows_sums_and_means(Comparison comparison);

/* A generous estimate of the chance that a row of data would show a statistic as these cells do. */
double chance_of(Comparison comparison, Statistic statistic);

#endif
