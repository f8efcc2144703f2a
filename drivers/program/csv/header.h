/* Finding the header of a CSV file below its titles, and with it the separator. */
#ifndef DRIVERS_HEADER_H
#define DRIVERS_HEADER_H

#include "record.h"

/* Reads the lines up to the header, which has one of the `expected` names. They end with NULL.
   Returns the separator. If there is no such row, it refuses with the names that the file has. */
char header_read(Record *header, Lines *lines, const char *const *expected);

/* The first cell of a header, less the "# " that NumPy's savetxt puts before a name of one word. */
const char *uncommented(const char *cell);

/* In any letter case. The words end with NULL. */
bool is_among(const char *word, const char *const *words);

/* Appends the names that are not empty, with commas between, and cuts a long list. */
void show_names(Text *text, const char *const *names, int count);

#endif
