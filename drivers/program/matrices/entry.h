/* An entry of a matrix in a text file: a numeral, a truth value, a number of Fortran, or a complex
   number as (1+2j), 1+2i or 1 + 2im. */
#ifndef DRIVERS_ENTRY_H
#define DRIVERS_ENTRY_H

#include "csv/numeral.h"

typedef struct Entry {
    double _Complex value;
    bool is_complex;
    unsigned marks; /* bit k: a part shows the Mark k */
} Entry;

/* Returns whether the text is a finite entry. */
bool entry_read(const char *text, Mark assumed, Entry *entry);

static inline bool shows(unsigned marks, Mark mark)
{
    return marks >> mark & 1;
}

/* Whether a cell is neither an entry nor stands for one, as NaN, Inf and an empty cell do. */
bool is_label(const char *text);

/* What to say after a text that is no entry. */
const char *entry_fault(const char *text);

#endif
