/* The parent's side of an attempt: it starts the children, and prints their rows and faults. */
#ifndef DRIVERS_RESULTS_H
#define DRIVERS_RESULTS_H

#include "attempt.h"

/* For `flag try`, and without candidates for `flag run` on an operation's file. */
ExitCode results_of(Attempt *attempt);

#endif
