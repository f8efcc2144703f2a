/* Which columns of a table are the response and the predictors. A failure ends the program. */
#ifndef DRIVERS_ROLES_H
#define DRIVERS_ROLES_H

#include "table.h"

typedef enum Role {
    ROLE_PREDICTOR,
    ROLE_RESPONSE,
    ROLE_IGNORED,   /* by --ignore */
    ROLE_INDEX,     /* a first column whose title, or lack of one, is that of row names */
    ROLE_ROW_NAMES, /* a first column with a name of its own, which must then hold no number */
    ROLE_EMPTY      /* a later column without a name, which must hold nothing */
} Role;

/* A role for each column, for free(). `ignore` is the text of --ignore, or NULL. It looks ahead, so
   it comes before the first row. */
Role *roles_of(Table *table, const char *response, const char *ignore);

/* "--ignore" and the list of all columns with ROLE_IGNORED, as a shell takes it, for free(). */
char *ignore_option(const Table *table, const Role *roles);

#endif
