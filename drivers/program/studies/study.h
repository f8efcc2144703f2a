/* Studies: what flag run times beside the operations, each with options and rows of its own. */
#ifndef DRIVERS_STUDY_H
#define DRIVERS_STUDY_H

#include "core/command.h"
#include "core/list.h"

typedef struct Study {
    const char *name;
    const char *summary;
    const Choice *variants; /* NULL if it has none to list */
    unsigned options;       /* a bit for each that it takes */
    json_t *(*run)(const char *const *option, Format format);
} Study;

extern const Study studies[]; /* ends with a NULL name */

/* NULL if there is none of that name. */
const Study *study_find(const char *name);

/* Prints the rows, and returns them for json_decref. `command` names the options. */
json_t *study_run(const Study *study, const Command *command, const Arguments *arguments);

#endif
