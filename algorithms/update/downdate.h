/* Taking rows out of a triangle. */
#ifndef FLAG_ALGORITHMS_DOWNDATE_H
#define FLAG_ALGORITHMS_DOWNDATE_H

#include "update.h"

/* The upper triangle R := the factor of R^H R - W^H W, where W = op(X). A member that has none
   beyond doubt fails, and keeps its R. This waits. */
void flag_downdate(flag_call *call, const flag_update *u);

#endif
