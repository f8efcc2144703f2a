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
    flag_status warning; /* why the user's table was not */
} flag_tuning;

/* Reads the user's table, if there is one, into a new context that is current. */
void flag_tuning_open(FLAG_Context *context);

/* Whether the table has a choice for the problem that suits the user's options. */
bool flag_find_tuned(const struct flag_call *call, flag_problem problem, flag_choice *choice);

/* Checks the constants of a problem. */
bool flag_check_problem(struct flag_call *call, flag_problem problem);

#endif
