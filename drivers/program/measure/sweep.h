/* A sweep times and checks every combination of types, shapes, storage, triangles, variants,
 * strategies, look-ahead, block sizes and thread blocks. */
#ifndef DRIVERS_SWEEP_H
#define DRIVERS_SWEEP_H

#include "core/report.h"
#include "shapes.h"
#include "timed_variant.h"
#include "trace/timeline.h"

/* The places of users' variants in a sweep's list follow those of its operation's. */
enum { MAX_OWN_VARIANTS = 16, FIRST_OWN_VARIANT = FLAG_MAX_VARIANTS };

typedef struct Sweep {
    const Operation *operation;
    List variants, strategies, lookaheads, types, storages, uplos, block_sizes;
    List thread_blocks; /* x and y in turn, for the variants that take them; may be empty */
    Shapes shapes;
    const char *input; /* a file that takes the place of random matrices, or NULL */
    FLAG_Obj matrix;   /* from that file */
    bool keeps_type;   /* of that file */
    bool unblocked, batched, transfers;
    bool peer, raw, compare; /* further rows */
    bool steps, breakdown;   /* looks inside each row */
    const char *trace;       /* the file for a timeline, or NULL */

    const Variant *own[MAX_OWN_VARIANTS]; /* users' */
    int own_count;

    /* Is called for each row if it is not NULL, in place of adding sweep_row to the report. */
    void (*add_row)(struct Sweep *sweep, TimedVariant *timed);

    const Problem *band; /* the one that the dense rows of a comparison stand for, or NULL */
    Report report;
    Timeline timeline;
} Sweep;

/* The variant that item k of the sweep's list stands for. */
const Variant *sweep_variant(const Sweep *sweep, int k);

/* Reads the file. Refuses what would be refused on the way, and lose the rows before it. */
void sweep_prepare(Sweep *sweep);

/* Times and checks one combination, and looks inside it if the sweep asks for that. */
json_t *sweep_row(Sweep *sweep, TimedVariant *timed);

/* Adds the context's finished trace of that row to the timeline, and prints its steps up to `limit`
   events, as far as the sweep asks for those. */
void sweep_show_trace(Sweep *sweep, const Problem *problem, const json_t *row, FLAG_Dim limit);

/* Prints the rows of a prepared sweep, and returns them for json_decref. */
json_t *sweep_run(Sweep *sweep, Format format);

#endif
