/* The rules for the description of an operation, as far as they can be checked without running it.
 */
#ifndef DRIVERS_USER_DESCRIPTION_H
#define DRIVERS_USER_DESCRIPTION_H

#include "core/text.h"
#include "measure/operation.h"

/* Refuses a description that breaks one, and names the member. */
void description_validate(const Operation *operation);

/* The name of the operation in a file NAME.c, unless it sets one. */
Text description_name_of(const char *path);

/* Whether it may name an operation. */
bool description_is_name(const char *name);

#define DESCRIPTION_NAME_RULE "up to 31 letters, digits, - and _, with a letter first"

#endif
