/* The evaluations of a command, on disk as soon as they are made. A failure ends the program. */
#ifndef DRIVERS_TUNE_JOURNAL_H
#define DRIVERS_TUNE_JOURNAL_H

#include <jansson.h>

#include "core/text.h"

typedef struct Journal {
    char *path;
    int descriptor;
    bool temporary; /* it is gone once the search is complete */
    json_t *trials; /* those of the file, in their order */
} Journal;

/* Takes over `subject`, an object with all that the values depend on. A journal with trials of
   another subject is refused, unless the search is to `restart`. Without a path, each subject and
   working folder has a temporary journal in the user's state folder. */
Journal journal_open(const char *path, json_t *subject, bool restart);

/* Takes the trial over. */
void journal_add(Journal *journal, json_t *trial);

/* For a search that is complete, or has no trials to lose. */
void journal_close(Journal *journal);

#endif
