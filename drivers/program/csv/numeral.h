/* Numbers as people write them: 1234.5, 1234,5, 1,234.5, 1.234,5, 1 234,5 and 1.2345E+03. */
#ifndef DRIVERS_NUMERAL_H
#define DRIVERS_NUMERAL_H

#include <stdbool.h>

/* What a number shows of the decimal mark: nothing in 1024, and either one in 1,024 or 1.024. */
typedef enum Mark { MARK_NONE = 0, MARK_POINT = 1, MARK_COMMA = 2, MARK_EITHER = 3 } Mark;

/* Returns whether the whole text is a finite number. *value is correctly rounded, and *shown is
   what the text shows. If it reads either way, the decimal mark is the comma only if so
   `assumed`. */
bool numeral_read(const char *text, Mark assumed, double *value, Mark *shown);

bool is_numeral(const char *text);

#endif
