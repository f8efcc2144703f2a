/* The checks that a user's variant must pass before it is timed. */
#ifndef DRIVERS_CHECKS_H
#define DRIVERS_CHECKS_H

#include "candidate.h"
#include "core/list.h"

/* Tries awkward sizes from the smallest up, with many block sizes, in each of the types and under
   each strategy; then matrices with a zero pivot. Stops at the first fault. */
Finding checks_run(const Candidate *candidate, const List *types);

#endif
