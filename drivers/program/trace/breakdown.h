/* Where the time of a traced run went: diagonal blocks, transfers and updates. */
#ifndef DRIVERS_BREAKDOWN_H
#define DRIVERS_BREAKDOWN_H

#include <stdint.h>

#include "core/report.h"

typedef struct Share {
    double seconds;
    int64_t count;
} Share;

typedef struct Breakdown {
    Share diagonal, transfer, update;
    int64_t bytes; /* of the transfers */
} Breakdown;

/* From the context's finished trace, and its counts since the trace began. */
Breakdown breakdown_of_trace(void);

/* Adds that breakdown to a row. For a run that was not traced or failed, `traced_seconds` is NaN
   and the keys are null. */
void breakdown_add_keys(json_t *row, double traced_seconds);

/* The text table of such rows. */
extern const Column breakdown_columns[];

#endif
