/* A watch on the code of a user's operation, which runs in the program's own process. If that code
   crashes, calls exit or does not end, the program says so and ends. */
#ifndef DRIVERS_USER_WATCH_H
#define DRIVERS_USER_WATCH_H

#include "core/program.h"

/* These stand around the code, and cost a timed call nothing that shows. `what` names the code, and
   must last. `code` is for the program's exit. */
void watch_enter(const char *what, ExitCode code, double flops);
void watch_leave(void);

/* The seconds that a call may take, in place of a limit that grows with its flops. */
void watch_set_limit(double seconds);

/* That of a call with so many flops. */
double watch_limit(double flops);

#endif
