/* What the program's output should hold of a list in variants/variants.h, such as CHOL_VARIANTS. */
#ifndef TEST_LISTED_H
#define TEST_LISTED_H

#include "variants.h"

/* For a list's arguments: its names in one string, each with a space after it. */
#define ONCE(name, ...) name " "
#define TWICE(name, ...) name " " name " "
#define THRICE(name, ...) name " " name " " name " "

#define ONE_BYTE(...) "."
#define BLOCKED_COUNT(LIST) (sizeof "" LIST(ONE_BYTE, SKIP_VARIANT) - 1)
#define UNBLOCKED_COUNT(LIST) (sizeof "" LIST(SKIP_VARIANT, ONE_BYTE) - 1)

/* Every name, each after a space. */
#define SPACED(name, ...) " " name
#define NAMES_OF(LIST) LIST(SPACED, SPACED)

#endif
