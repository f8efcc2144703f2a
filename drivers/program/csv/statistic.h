/* The statistics that people put below a column, and the words that they label them with. */
#ifndef DRIVERS_STATISTIC_H
#define DRIVERS_STATISTIC_H

#include "numbers.h"

typedef enum Statistic {
    STATISTIC_SUM,
    STATISTIC_MEAN,
    STATISTIC_DEVIATION,
    STATISTIC_VARIANCE,
    STATISTIC_POPULATION_DEVIATION,
    STATISTIC_POPULATION_VARIANCE,
    STATISTIC_STANDARD_ERROR,
    STATISTIC_MEDIAN,

    /* Sorted or numbered rows reach these all the time, so they prove nothing */
    STATISTIC_MINIMUM,
    STATISTIC_MAXIMUM,
    STATISTIC_RANGE,
    STATISTIC_COUNT,

    /* These are tried only where a label names them */
    STATISTIC_LOWER_QUARTILE,
    STATISTIC_UPPER_QUARTILE,
    STATISTIC_INTERQUARTILE_RANGE,
    STATISTIC_MODE,
    STATISTIC_GEOMETRIC_MEAN,
    STATISTIC_RELATIVE_DEVIATION,
    STATISTIC_SKEWNESS,
    STATISTIC_KURTOSIS,
    STATISTICS
} Statistic;

typedef unsigned StatisticSet;

static inline StatisticSet only(Statistic statistic)
{
    return 1U << statistic;
}

static inline Statistic first_of(StatisticSet set)
{
    return (Statistic)__builtin_ctz(set);
}

const char *statistic_name(Statistic statistic);

/* Those that a word of a short text names, as in "North total" or "Std. dev.". */
StatisticSet statistics_named(const char *label);

/* Running sums of a column. Starts as {0}. */
typedef struct Moments {
    long double sum, squares; /* of the differences from the first number */
    double first, least, most;
    size_t count;
    bool has_fractions;
} Moments;

/* Skips a NaN. */
void moments_add(Moments *moments, double value);

/* A column, from some row to the last. */
typedef struct Series {
    const Numbers *numbers;
    int column;
    size_t first_row;
    const Moments *moments;
} Series;

/* NaN or infinite if the series is too short. The median and those that need a label
   take a sort, and the others constant time. */
double statistic_of(Statistic statistic, Series series);

#endif
