/* The rules for the description of an operation, as far as they can be checked without running it.
 */
#ifndef DRIVERS_USER_DESCRIPTION_H
#define DRIVERS_USER_DESCRIPTION_H

#include "measure/operation.h"

/* Refuses a description that breaks one, and names the member. */
void description_validate(const Operation *operation);

/* Whether it may name an operation. */
bool description_is_name(const char *name);

#define DESCRIPTION_NAME_RULE "up to 31 letters, digits, - and _, with a letter first"

#endif
