/* The proportions among an operation's sizes that the checks try. Aspect 0 has them all equal. */
#ifndef DRIVERS_ASPECT_H
#define DRIVERS_ASPECT_H

#include "measure/operation.h"

/* With more than one size, those of the last aspect all differ. */
int aspect_count(const Operation *operation);

/* The shape of that aspect whose least size is `least`. */
Shape aspect_shape(const Operation *operation, int aspect, FLAG_Dim least);

/* Whether the operation takes sizes that are all equal. */
bool aspect_has_square(const Operation *operation);

#endif
