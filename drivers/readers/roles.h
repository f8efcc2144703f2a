/* Which columns of a table are the response and the predictors. A failure ends the program. */
#ifndef DRIVERS_ROLES_H
#define DRIVERS_ROLES_H

#include "table.h"

typedef enum Role {
    ROLE_PREDICTOR,
    ROLE_RESPONSE,
    ROLE_IGNORED,
    ROLE_ROW_NAMES, /* a first column with a name of its own, which must then hold no number */
    ROLE_EMPTY      /* a later column without a name, which must hold nothing */
} Role;

/* A role for each column, for free(). `ignore` is the text of --ignore, or NULL. It looks ahead, so
   it comes before the first row. */
Role *roles_of(Table *table, const char *response, const char *ignore);

/* Appends what --ignore calls a column: its name, or column3 for a third without one. */
void show_column(Text *text, const Table *table, int column);

#endif
