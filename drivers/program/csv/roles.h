/* Which columns of a table are the response and the predictors. A failure ends the program. */
#ifndef DRIVERS_ROLES_H
#define DRIVERS_ROLES_H

typedef struct Table Table;

typedef enum Role {
    ROLE_PREDICTOR,
    ROLE_RESPONSE,
    ROLE_WEIGHTS,
    ROLE_IGNORED,   /* by --ignore */
    ROLE_UNLISTED,  /* in --predictors */
    ROLE_INDEX,     /* a first column whose title, or lack of one, is that of row names */
    ROLE_ROW_NAMES, /* a first column with a name of its own, which must then hold no number */
    ROLE_EMPTY      /* a later column without a name, which must hold nothing */
} Role;

/* The texts of the options, or NULL. The last three are lists. */
typedef struct ColumnOptions {
    const char *response, *weights, *predictors, *ignore, *categories;
} ColumnOptions;

/* A role for each column, for free(). It looks ahead, so it comes before the first row. */
Role *roles_of(Table *table, ColumnOptions options);

/* For each column, its place in the option's list, from 1, or else 0. For free(). */
int *places_in_list(const Table *table, const char *option, const char *list);

/* "--ignore" and the list of all columns with ROLE_IGNORED, as a shell takes it, for free(). */
char *ignore_option(const Table *table, const Role *roles);

#endif
