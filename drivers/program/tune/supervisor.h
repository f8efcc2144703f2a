/* The process between the tuner and one run of a command. It times the run, adopts what the run
   leaves behind and ends it, and does so even if the tuner is killed. */
#ifndef DRIVERS_TUNE_SUPERVISOR_H
#define DRIVERS_TUNE_SUPERVISOR_H

#include <signal.h>

#include "process.h"

typedef struct Launch {
    char *const *command, *const *environment;
    double timeout;
    int output, messages; /* the command's descriptors */
    sigset_t mask;        /* the command's */
    sigset_t watched;     /* SIGCHLD and the signals that end the run, all of them blocked */
} Launch;

/* Returns the supervisor, or -1 with errno set. Before it exits, it gives the outcome its ending,
   code and seconds, so that must lie in shared memory. */
pid_t supervisor_start(const Launch *launch, Outcome *outcome);

#endif
