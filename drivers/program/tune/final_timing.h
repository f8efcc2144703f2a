/* Timing the settings of one problem. Each runs as users will get it: as an entry of the context's
   tuning table, under the default call. */
#ifndef DRIVERS_TUNE_FINAL_TIMING_H
#define DRIVERS_TUNE_FINAL_TIMING_H

#include "core/spread.h"
#include "grid.h"
#include "measure/timed_variant.h"
#include "methods.h"

enum { MAX_CANDIDATES = 32 };

typedef struct FinalTiming {
    Grid grid;
    TimedVariant timed;
    Settings built_in;
} FinalTiming;

typedef struct TimedSettings {
    Settings settings;
    double seconds, residual;
    double upper_quartile; /* of its seconds in the last comparison */
    Spread times;          /* likewise */
    bool passed;
    const char *origin;        /* the method that found it, or where else it comes from */
    int evaluations, failures; /* of that search */
} TimedSettings;

/* Makes the settings the table's entry for the problem. */
void final_timing_enter(const FinalTiming *timing, Settings settings);

/* The best settings that a method finds, starting from the built-in ones. */
TimedSettings final_timing_search(FinalTiming *timing, Method method, int budget, uint32_t seed);

/* Checks again those that have passed, and times them afresh and in turn, so that neither luck nor
   a drift of the clock rate favours any. */
void final_timing_compare(FinalTiming *timing, TimedSettings *candidates, int count);

/* The first of the fastest that have passed, or NULL. */
const TimedSettings *final_timing_winner(const TimedSettings *candidates, int count);

#endif
