/* The kept status, for the files that set it aside and report it. */
#ifndef FLAG_KEPT_H
#define FLAG_KEPT_H

#include "status.h"

/* Those of the current context, or of the thread if it has none. */
flag_status *flag_kept(void);
flag_history *flag_kept_history(void);

/* Whether the call in hand is the program's own: neither an algorithm's nor a loop's. */
bool flag_is_outermost(void);

/* Clears the kept status, and gives what it was. */
flag_status flag_forget(void);

/* Keeps an error, or notes it as a later one. */
void flag_record_error(const flag_status *status);

#endif
