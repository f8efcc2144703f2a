/* Timing. A timed variant is one way to compute an operation: a variant of FLAG's, or a peer. */
#ifndef DRIVERS_TIMED_VARIANT_H
#define DRIVERS_TIMED_VARIANT_H

#include "operation.h"
#include "peer.h"

typedef struct TimedVariant {
    const Operation *operation;
    const Problem *problem;
    const Variant *variant; /* NULL for another library's routine */
    const Peer *peer;
    void *state;
    char name[PEER_NAME_BYTES];
    bool transfers; /* the matrix starts and ends in host memory */
    bool failed;    /* the last run left no result */
} TimedVariant;

TimedVariant timed_of_variant(const Operation *operation, const Problem *problem,
                              const Variant *variant);

/* The backend's peer in its fastest form, warmed up, and for a band LAPACK's. Refuses if there is
   none. */
TimedVariant timed_of_peer(const Operation *operation, const Problem *problem);

/* The same from LAPACK on the CPU, whatever the backend. */
TimedVariant timed_of_lapack(const Operation *operation, const Problem *problem);

/* A blocked variant written with raw cuBLAS calls, for the problem's block size. Refuses if there
   is none. */
TimedVariant timed_of_raw_calls(const Operation *operation, const Problem *problem,
                                const Variant *variant);

bool timed_peer_is_lapack(const Operation *operation);

/* Refuses an operation that has no peer. */
void timed_require_peer(const Operation *operation, bool batched);

void timed_close(TimedVariant *timed);

/* Runs once on a copy of the input, and returns the seconds from an idle device to the finished
   result. A numerical failure is reported and gives NaN. */
double timed_time(TimedVariant *timed);

/* The same, and leaves the context with the trace and the counts of that run alone. */
double timed_trace(TimedVariant *timed);

/* The iterations of the last run, or 1 unless the operation has any. */
double timed_steps(const TimedVariant *timed);

/* The scaled residual of the last run, or NaN if it failed. */
double timed_residual(const TimedVariant *timed);

#endif
