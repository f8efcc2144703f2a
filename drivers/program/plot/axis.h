/* The size that a figure's charts have along their axis. */
#ifndef DRIVERS_PLOT_AXIS_H
#define DRIVERS_PLOT_AXIS_H

#include <jansson.h>

#include "core/text.h"

/* Whether a key that comes between n and nb in a row is a size of the operation, as k is. */
bool axis_is_size(const char *key);

/* An object with those sizes of a row, for json_decref. */
json_t *axis_sizes(json_t *row);

/* Names n, or if that is constant, the first other size that varies. Each row then has it as "n",
   and under "other_sizes" has words for the sizes that neither follow it nor are m. */
Text axis_choose(json_t *rows);

#endif
