/* A variant of the program takes its operands alone. One in variants.h that takes anything else
   gets that from a caller. For the word X of its line, OBJECTS_X are the caller's parameters and
   ARGUMENTS_X what it passes on. */
#ifndef DRIVERS_CALLERS_H
#define DRIVERS_CALLERS_H

#include "catalog.h"

/* clang-format off */
/* For the lines of a list: the first two define the callers, and the others make their Variants. */
#define CALLER_OF_BLK(word, driver, operands, f) \
    static FLAG_Error driver(OBJECTS_##operands, FLAG_Dim nb) { return f(ARGUMENTS_##operands, nb); }
#define CALLER_OF_UNB(word, driver, operands, f) \
    static FLAG_Error driver(OBJECTS_##operands) { return f(ARGUMENTS_##operands); }
#define CALLED_BLK(word, driver, operands, f) BLK(word, driver, operands, driver)
#define CALLED_UNB(word, driver, operands, f) UNB(word, driver, operands, driver)
/* clang-format on */

#endif
