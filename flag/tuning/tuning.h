/* The tuning table of a context. */
#ifndef FLAG_INTERNAL_TUNING_H
#define FLAG_INTERNAL_TUNING_H

#include <limits.h>

#include "core/status.h"
#include "table.h"

struct flag_call;

typedef struct flag_tuning {
    flag_table table;
    char path[PATH_MAX]; /* where it was read, or empty */
    flag_status warning; /* why the user's table was not, or an entry is not followed */
} flag_tuning;

/* Reads the user's table, if there is one, into a new context that is current. */
void flag_tuning_open(FLAG_Context *context);

/* Gives the table an entry that has been checked, for the next save. */
void flag_put_tuned(struct flag_call *call, flag_tuned entry);

/* Whether the table has any entries. */
bool flag_has_tuned(const struct flag_call *call);

/* The nearest entry, if it suits the user's options, with the look-ahead that those leave. It is
   valid until the table changes. */
const flag_tuned *flag_find_tuned(const struct flag_call *call, const flag_key *key,
                                  bool *lookahead);

#endif
