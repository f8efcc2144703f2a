/* The parameters of a command. A mistake in one ends the program. */
#ifndef DRIVERS_TUNE_PARAMETER_H
#define DRIVERS_TUNE_PARAMETER_H

#include <jansson.h>

#include "search.h"

typedef struct Parameter {
    char *name;             /* for free() */
    json_t *list;           /* its values, or NULL for a range */
    json_int_t first, step; /* of a range */
    Axis axis;
} Parameter;

typedef struct Parameters {
    int count;
    Parameter parameter[MAX_AXES];
} Parameters;

/* Adds NAME=LO:HI, NAME=LO:HI:STEP NAME=NUMBER or NAME=A,B,... */
void parameters_add(Parameters *parameters, const char *text);
void parameters_free(Parameters *parameters);

/* Between a point and a new JSON object of names and values. The way back returns whether the
   object is such a point. */
json_t *parameters_at(const Parameters *parameters, const Point *point);
bool parameters_locate(const Parameters *parameters, const json_t *values, Point *point);

/* One of those values as the command gets it, for free(). */
char *value_text(const json_t *value);

/* The words with each {NAME} replaced, up to a NULL. One that this leaves empty is dropped. ${NAME}
   stays, for a shell to take from the environment. */
char **command_with(json_t *values, char *const *words, int count);
void words_free(char **words);

#endif
