/* Right-looking loops as a reader of the textbook would write them: sequential, and with public
   calls alone. The benchmark shows what look-ahead makes of them. */
#ifndef DRIVERS_TEXTBOOK_H
#define DRIVERS_TEXTBOOK_H

#include "measure/operation.h"

extern const Variant textbook_chol, textbook_lu;

#endif
