/* Numbers as people write them: 1234.5, 1234,5, 1,234.5, 1.234,5, 1 234,5 and 1.2345E+03. */
#ifndef DRIVERS_NUMERAL_H
#define DRIVERS_NUMERAL_H

#include <stdbool.h>

/* Reads a finite number whose decimal mark is `mark`, a point or a comma. Its other marks must
   stand between groups of three digits. Returns whether the whole text is such a number. */
bool numeral_read(const char *text, char mark, double *value);

#endif
