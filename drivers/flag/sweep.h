/* A sweep times and checks every combination of types, sizes, triangles, variants, strategies,
   look-ahead, block sizes and thread blocks. */
#ifndef DRIVERS_SWEEP_H
#define DRIVERS_SWEEP_H

#include "list.h"
#include "operation.h"
#include "report.h"
#include "timeline.h"

/* Stands for `default_variant` in a list of places in `variants`. */
enum { DEFAULT_VARIANT = -1 };

typedef struct Sweep {
    const Operation *operation;
    List variants, strategies, lookaheads, types, uplos, block_sizes;
    List thread_blocks; /* x and y in turn, for the variants that take them; may be empty */
    List rows, columns; /* without rows, matrices are square */
    const char *input;  /* a file that takes the place of random matrices, or NULL */
    bool keeps_type;    /* of that file */
    bool unblocked, transfers;
    bool peer, raw;        /* further rows */
    bool steps, breakdown; /* looks inside each row */
    const char *trace;     /* the file for a timeline, or NULL */

    Report report;
    Timeline timeline;
} Sweep;

/* The variant that item k of the sweep's list stands for. */
const Variant *sweep_variant(const Sweep *sweep, int k);

/* Prints the rows, and returns them for json_decref. */
json_t *sweep_run(Sweep *sweep, Format format);

#endif
