/* The process in which a user's code runs, so that nothing it does can end the program. CUDA does
   not survive a fork, so the parent must not have started the library. */
#ifndef DRIVERS_CHILD_H
#define DRIVERS_CHILD_H

#include "finding.h"

typedef void ChildWork(void *context);
typedef void ChildListener(void *context, json_t *message); /* takes the message over */

/* Does the work in a child, and passes each of its messages to `listen`. The finding says how the
   child failed, if it did. If the child refuses its work, so does the parent, and its
   warnings go into the parent's JSON. */
Finding child_run(ChildWork *work, ChildListener *listen, void *context);

/* The variant that the latest child announced last. NULL if it failed outside any. */
const char *child_last_variant(void);

/* The seconds that a call may take, in place of a limit that grows with its flops. */
void child_set_limit(double seconds);

/* ---- For the child. Names must be in memory that the parent has too. ---- */

/* Names the variant, the case and the flops of the calls that follow. */
void child_announce(const char *variant, const Case *where, double flops);
const Case *child_case(void);

/* These stand around the user's code, whose standard output goes to standard error. The second is
   for a function of an operation's file, which it names. */
void child_enter(void);
void child_enter_file(const char *function, double flops);
void child_leave(void);

/* Has this done first if the user's code crashes or calls exit. */
void child_on_crash(ChildWork *work, void *context);

/* Takes the message over. */
void child_send(json_t *message);

/* Ends the work with a finding, which child_run returns. */
_Noreturn void child_give_up(const Finding *finding);

#endif
