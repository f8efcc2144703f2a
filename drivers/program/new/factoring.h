/* What a factorization with pivots or reflectors, or in a band, adds to a new variant. */
#ifndef DRIVERS_FACTORING_H
#define DRIVERS_FACTORING_H

#include "loop.h"

/* Refuses a loop that runs backward where these cannot, or an operand with a name of the window's.
 */
void factoring_require_possible(const Loop *loop);

/* Each prints nothing for other operations. They follow the declarations, the repartitioning and
   the loop. `rest` names the part of the first operand that shrinks, and `step` the block size. */
void factoring_print_start(Text *text, const Loop *loop);
void factoring_print_views(Text *text, const Loop *loop, const char *rest, const char *step);
void factoring_print_end(Text *text, const Loop *loop);

#endif
