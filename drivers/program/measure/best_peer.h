/* Finding the peer of a problem, and its fastest form. */
#ifndef DRIVERS_BEST_PEER_H
#define DRIVERS_BEST_PEER_H

#include "timed_variant.h"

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

/* Whether a peer takes that shape. For many members or small ones, a loop is none on a GPU. */
bool timed_has_rival(const Operation *operation, Shape shape);

/* Whether there is at least such a loop. The second refuses if not. */
bool timed_has_peer(const Operation *operation, Shape shape);
void timed_require_peer(const Operation *operation, Shape shape);

#endif
