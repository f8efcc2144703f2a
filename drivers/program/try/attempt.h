/* What the child processes of `flag try` and of `flag run NAME.c` do: a sweep with users' code.
   The context of their work is an Attempt. */
#ifndef DRIVERS_ATTEMPT_H
#define DRIVERS_ATTEMPT_H

#include "candidate.h"
#include "core/arguments.h"
#include "measure/sweep.h"

typedef struct Attempt {
    const Arguments *arguments;
    const Operation *operation;
    Candidate candidate[MAX_OWN_VARIANTS];
    int count;
    int checked;       /* so many have passed their checks */
    Candidate *faulty; /* for attempt_draw */
} Attempt;

/* Checks the other candidates, and then times them all. It prints what `flag run` prints as text.
   It sends each row, and before those the members that all rows share, and {"checked": true}.
   Without candidates it goes on after a failing reference, and sends {"unsound": true}. */
void attempt_time(void *context);

/* Prints the steps of the faulty candidate, as far as it gets. */
void attempt_draw(void *context);

#endif
