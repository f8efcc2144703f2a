/* What figures read from a row of results. */
#ifndef DRIVERS_PLOT_ROW_H
#define DRIVERS_PLOT_ROW_H

#include <jansson.h>

#include "chart.h"

/* NaN if the row lacks it. */
double row_number(const json_t *row, const char *key);

typedef struct Span {
    double least, most; /* NaN if there is no value */
} Span;

/* The times of the fastest and the slowest run, over their median, by their keys. */
Span runs_of(const json_t *row, const char *median, const char *least, const char *most);

/* For a row of flag run: a multiple of its time, and its speed, with their error bars. */
Point time_at(double x, double time, const json_t *row);
Point speed_at(double x, const json_t *row);

#endif
