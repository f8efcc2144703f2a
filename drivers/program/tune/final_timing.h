/* Timing the settings of one problem. Each runs as users will get it: as an entry of the context's
   tuning table, under the default call. */
#ifndef DRIVERS_TUNE_CONTEST_H
#define DRIVERS_TUNE_CONTEST_H

#include "grid.h"
#include "measure/timed_variant.h"
#include "methods.h"

enum { MAX_ENTRANTS = 32 };

typedef struct Contest {
    Grid grid;
    Contender contender;
    Settings built_in;
} Contest;

typedef struct Entrant {
    Settings settings;
    double seconds, residual;
    double upper_quartile; /* of its seconds in the last race */
    bool passed;
    const char *origin;        /* the method that found it, or where else it comes from */
    int evaluations, failures; /* of that search */
} Entrant;

/* Makes the settings the table's entry for the problem. */
void contest_enter(const Contest *contest, Settings settings);

/* The best settings that a method finds, starting from the built-in ones. */
Entrant contest_search(Contest *contest, Method method, int budget, uint32_t seed);

/* Checks again those that have passed, and times them afresh and in turn, so that neither luck nor
   a drift of the clock rate favours any. */
void contest_race(Contest *contest, Entrant *entrants, int count);

/* The first of the fastest that have passed, or NULL. */
const Entrant *contest_winner(const Entrant *entrants, int count);

#endif
