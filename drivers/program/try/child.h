/* The process in which a user's code runs, so that nothing it does can end the program. CUDA does
   not survive a fork, so the parent must not have started the library. */
#ifndef DRIVERS_CHILD_H
#define DRIVERS_CHILD_H

#include "finding.h"

typedef void ChildWork(void *context);
typedef void ChildListener(void *context, json_t *message); /* takes the message over */

/* Does the work in a child, whose standard output goes to standard error, and passes each of its
   messages to `listen`. The finding says how the child came to grief, if it did. If the child
   refuses its work, so does the parent, and its warnings go into the parent's JSON. */
Finding child_run(ChildWork *work, ChildListener *listen, void *context);

/* ---- For the child ---- */

/* These stand around the user's code, which may take this many seconds. */
void child_enter(const Case *where, double seconds);
void child_leave(void);

/* Takes the message over. */
void child_send(json_t *message);

/* Ends the work early. */
_Noreturn void child_finish(void);

#endif
