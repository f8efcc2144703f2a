/* Trying a user's operation on a small problem, before it judges any variant. */
#ifndef DRIVERS_USER_VERIFY_OPERATION_H
#define DRIVERS_USER_VERIFY_OPERATION_H

#include "measure/operation.h"

/* Refuses a type that it does not take, or in which its residual passes a wrong result. Returns
   whether its reference passes, and if not, says so. A built-in operation always passes. The
   library must have started. */
bool operation_is_sound(const Operation *operation, const List *types);

/* The same, but refuses a reference that fails too. */
void operation_verify(const Operation *operation, const List *types);

#endif
