/* An operation that a user's C file describes. */
#ifndef DRIVERS_USER_OPERATION_FILE_H
#define DRIVERS_USER_OPERATION_FILE_H

#include "measure/operation.h"

/* Compiles, loads and validates it, and puts its functions under the watch. It does not start the
   library. A process has one such operation, which lasts. */
const Operation *operation_load(const char *path);

/* Why its last residual was NaN, if a call in it failed, and otherwise NULL. */
const char *operation_residual_error(void);

#endif
