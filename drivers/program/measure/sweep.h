/* A sweep times and checks every combination of types, shapes, storage, triangles, variants,
 * strategies, look-ahead, block sizes and thread blocks. */
#ifndef DRIVERS_SWEEP_H
#define DRIVERS_SWEEP_H

#include "core/report.h"
#include "shapes.h"
#include "trace/timeline.h"

typedef struct Sweep {
    const Operation *operation;
    List variants, strategies, lookaheads, types, storages, uplos, block_sizes;
    List thread_blocks; /* x and y in turn, for the variants that take them; may be empty */
    Shapes shapes;
    const char *input; /* a file that takes the place of random matrices, or NULL */
    bool keeps_type;   /* of that file */
    bool unblocked, batched, transfers;
    bool peer, raw, compare; /* further rows */
    bool steps, breakdown;   /* looks inside each row */
    const char *trace;       /* the file for a timeline, or NULL */

    const Problem *band; /* the one that the dense rows of a comparison stand for, or NULL */
    Report report;
    Timeline timeline;
} Sweep;

/* The variant that item k of the sweep's list stands for. */
const Variant *sweep_variant(const Sweep *sweep, int k);

/* Prints the rows, and returns them for json_decref. */
json_t *sweep_run(Sweep *sweep, Format format);

#endif
