/* The process in which a user's code runs, so that nothing it does can end the program. CUDA does
   not survive a fork, so the parent must not have started the library. */
#ifndef DRIVERS_CHILD_H
#define DRIVERS_CHILD_H

#include "finding.h"

typedef void ChildWork(void *context);
typedef void ChildListener(void *context, json_t *message); /* takes the message over */

/* Does the work in a child, and passes each of its messages to `listen`. The finding says how the
   child came to grief, if it did. If the child refuses its work, so does the parent, and its
   warnings go into the parent's JSON. */
Finding child_run(ChildWork *work, ChildListener *listen, void *context);

/* The variant that the latest child announced last, or NULL. */
const char *child_last_variant(void);

/* ---- For the child ---- */

/* Names the variant and the case of the calls that follow, each of which may take this many
   seconds. The name must be in memory that the parent has too. */
void child_announce(const char *variant, const Case *where, double seconds);
const Case *child_case(void);

/* These stand around the user's code, whose standard output goes to standard error. */
void child_enter(void);
void child_leave(void);

/* Has this done first if the user's code crashes or calls exit. */
void child_on_grief(ChildWork *last_words, void *context);

/* Takes the message over. */
void child_send(json_t *message);

/* Ends the work with a finding, which child_run returns. */
_Noreturn void child_give_up(const Finding *finding);

#endif
