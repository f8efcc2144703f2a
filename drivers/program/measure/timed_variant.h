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
    const Problem *held; /* the one in whose layout the operands start and end, or NULL */
    Problem *stand_in;   /* what the peer solves, if it is that of another operation */
    bool on_cpu;         /* it is a peer from LAPACK */
    bool transfers;      /* the matrix starts and ends in host memory */
    bool failed;         /* the last run left no result */
} TimedVariant;

TimedVariant timed_of_variant(const Operation *operation, const Problem *problem,
                              const Variant *variant);

void timed_close(TimedVariant *timed);

/* Runs once on a copy of the input, and returns the seconds from an idle device to the finished
   result. A numerical failure is reported and gives NaN. */
double timed_time(TimedVariant *timed);

/* The same, and may leave a peer's result where it is. */
double timed_time_alone(TimedVariant *timed);

/* The same, and leaves the context with the trace and the counts of that run alone. */
double timed_trace(TimedVariant *timed);

/* The iterations of the last run, or 1 unless the operation has any. */
double timed_steps(const TimedVariant *timed);

/* The scaled residual of the last run, or NaN if it failed. */
double timed_residual(const TimedVariant *timed);

/* Whether such a residual passes. */
bool timed_passes(const TimedVariant *timed, double residual);

#endif
