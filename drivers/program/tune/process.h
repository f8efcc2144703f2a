/* One run of a user's command, of which no process is left at the end. */
#ifndef DRIVERS_TUNE_PROCESS_H
#define DRIVERS_TUNE_PROCESS_H

#include "core/text.h"

typedef enum Ending {
    ENDED_BY_EXIT,   /* the code is the exit status */
    ENDED_BY_SIGNAL, /* the code is the signal */
    ENDED_BY_TIMEOUT,
    ENDED_BY_USER, /* the code is a signal for this program, which has yet to act on it */
    NEVER_STARTED  /* the code is an errno */
} Ending;

typedef struct Outcome {
    Ending ending;
    int code;
    double seconds;
    Text output, messages; /* all of standard output and error, or at least their last megabyte */
} Outcome;

/* The command's standard input is empty, and it has no terminal. `environment` is its whole
   environment. */
Outcome process_run(char *const *command, char *const *environment, double timeout);
void outcome_free(Outcome *outcome);

#endif
