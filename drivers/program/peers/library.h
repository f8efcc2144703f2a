/* The machine's LAPACK and its BLAS, which load at run time. */
#ifndef DRIVERS_PEERS_LIBRARY_H
#define DRIVERS_PEERS_LIBRARY_H

#include "measure/peer.h"

typedef struct Routine {
    void *function;
    char name[16];       /* as in dpotrf */
    const char *variety; /* follows the name */
} Routine;

/* Whether there is such a library. */
bool lapack_loads(void);

/* Finds the routine for that type whose name ends in `stem`. Returns the cause of a failure, or
   NULL. */
const char *routine_find(Routine *routine, FLAG_Datatype type, const char *stem);

/* A peer's `choose`, for a state that starts with its Routine. Form k has half the threads of form
   k - 1. */
bool choose_threads(void *state, int form, char name[static PEER_NAME_BYTES]);

enum { BAND_ROUTINES = 3, SPECTRAL_ROUTINES = 5 };
extern const Peer band_peers[BAND_ROUTINES], spectral_peers[SPECTRAL_ROUTINES];

#endif
