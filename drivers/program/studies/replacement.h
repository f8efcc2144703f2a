/* `flag run block-lu`: replacing columns of a random basis, with a solve after each, by the
   block-LU update and by refactoring. */
#ifndef DRIVERS_REPLACEMENT_H
#define DRIVERS_REPLACEMENT_H

#include "core/list.h"
#include "core/report.h"

#define REPLACEMENT_NAME "block-lu"

/* The words update, unrefined and refactor. */
extern const Choice replacement_variants[];

/* Makes `count` replacements for each type, order and variant. Prints the rows, and returns them
   for json_decref. */
json_t *replacement_run(const List *types, const List *orders, const List *ways, FLAG_Dim count,
                        Format format);

#endif
