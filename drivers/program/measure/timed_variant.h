/* Timing. A contender is one way to compute an operation: a variant of FLAG's, or a peer. */
#ifndef DRIVERS_CONTENDER_H
#define DRIVERS_CONTENDER_H

#include "operation.h"
#include "peer.h"

typedef struct Contender {
    const Operation *operation;
    const Problem *problem;
    const Variant *variant; /* NULL for another library's routine */
    const Peer *peer;
    void *state;
    char name[PEER_NAME_BYTES];
    bool transfers; /* the matrix starts and ends in host memory */
    bool failed;    /* the last run left no result */
} Contender;

Contender contender_of_variant(const Operation *operation, const Problem *problem,
                               const Variant *variant);

/* The backend's peer in its fastest form, warmed up, and for a band LAPACK's. Refuses if there is
   none. */
Contender contender_of_peer(const Operation *operation, const Problem *problem);

/* The same from LAPACK on the CPU, whatever the backend. */
Contender contender_of_lapack(const Operation *operation, const Problem *problem);

/* A blocked variant written with raw cuBLAS calls, for the problem's block size. Refuses if there
   is none. */
Contender contender_of_raw_calls(const Operation *operation, const Problem *problem,
                                 const Variant *variant);

bool contender_peer_is_lapack(const Operation *operation);

/* Refuses an operation that has no peer. */
void contender_require_peer(const Operation *operation, bool batched);

void contender_close(Contender *contender);

/* Runs once on a copy of the input, and returns the seconds from an idle device to the finished
   result. A numerical failure is reported and gives NaN. */
double contender_time(Contender *contender);

/* The same, and leaves the context with the trace and the counts of that run alone. */
double contender_trace(Contender *contender);

/* The iterations of the last run, or 1 unless the operation has any. */
double contender_steps(const Contender *contender);

/* The scaled residual of the last run, or NaN if it failed. */
double contender_residual(const Contender *contender);

#endif
