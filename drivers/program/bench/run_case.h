/* Timing and checking one case of flag bench. */
#ifndef DRIVERS_BENCH_RUN_CASE_H
#define DRIVERS_BENCH_RUN_CASE_H

#include <jansson.h>

#include "case.h"

/* How many runs a case gets, and how many of them are checked. */
typedef struct Effort {
    bool quick;    /* the fewest runs */
    bool is_sweep; /* the first runs alone are checked, and a long one is not repeated */
} Effort;

/* Refuses a case that the free memory cannot hold. */
void case_require_room(const BenchCase *bench);

/* Returns its row, for report_add. */
json_t *case_run(const BenchCase *bench, Effort effort);

#endif
