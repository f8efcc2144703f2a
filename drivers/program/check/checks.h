/* The checks that a user's variant must pass before it is timed. */
#ifndef DRIVERS_CHECKS_H
#define DRIVERS_CHECKS_H

#include "core/list.h"
#include "try/candidate.h"

/* What they cover besides one matrix with its lower triangle. */
typedef struct Forms {
    List types;
    bool upper, batch;
} Forms;

/* Tries awkward sizes from the smallest up, with many block sizes, in each form and under each
   strategy. All sizes are equal at first. Matrices with a zero pivot follow, and then sizes that
   differ. Stops at the first fault. */
Finding checks_run(const Candidate *candidate, const Forms *forms);

/* Checks the case of a problem that was timed. */
Finding checks_again(const Candidate *candidate, Case timed, const Problem *problem);

#endif
