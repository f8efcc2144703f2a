/* Timing the settings of one problem. Each runs as users will get it: as an entry of the context's
   tuning table under the default call, or else as a call of the variant under those options. */
#ifndef DRIVERS_TUNE_FINAL_TIMING_H
#define DRIVERS_TUNE_FINAL_TIMING_H

#include "core/spread.h"
#include "grid.h"
#include "measure/timed_variant.h"
#include "tune/methods.h"

enum { MAX_CANDIDATES = 256 };

typedef struct FinalTiming {
    Problem *problem;
    Key key;                      /* that the default call follows */
    FLAG_Context *direct_context; /* apart, since options that were set win over a table */
} FinalTiming;

typedef struct TimedSettings {
    Settings settings;
    double seconds, residual;
    double upper_quartile; /* of its seconds in the last comparison */
    Spread times;          /* likewise */
    bool passed;
    const Group *group;        /* whose entry it may become, or NULL */
    const char *origin;        /* the method that found it, or where else it comes from */
    int evaluations, failures; /* of that search */
} TimedSettings;

/* The best settings that a method finds, starting from `start` if the grid has those. */
TimedSettings final_timing_search(const FinalTiming *timing, const Grid *grid, Settings start,
                                  Method method, int budget, uint32_t seed);

/* Checks again those that have passed, and times them afresh and in turn, so that neither luck nor
   a drift of the clock rate favours any. */
void final_timing_compare(const FinalTiming *timing, TimedSettings *candidates, int count);

/* The first of the fastest that have passed, or NULL. Unless `group` is NULL, only its own count.
 */
const TimedSettings *final_timing_winner(const TimedSettings *candidates, int count,
                                         const Group *group);

#endif
