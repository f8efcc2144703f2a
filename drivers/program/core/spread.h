/* The times of repeated runs: their median, and how far they lie apart. */
#ifndef DRIVERS_SPREAD_H
#define DRIVERS_SPREAD_H

#include "report.h"

typedef struct Spread {
    double median, least, most; /* NaN if a run failed, or there was none */
    int runs;
} Spread;

/* Sorts the times. */
Spread spread_of(double *seconds, int runs);

/* The slowest less the fastest, in percent of the median. A single run gives NaN. */
double spread_percent(Spread spread);

/* Adds min_seconds, max_seconds, spread_percent and runs to a row that has `seconds`, and returns
   the row. */
json_t *spread_add_keys(json_t *row, Spread spread);

#define SPREAD_COLUMN(key)                                                                         \
    {                                                                                              \
        key, "spread", 6, "%.1f%%"                                                                 \
    }

#endif
