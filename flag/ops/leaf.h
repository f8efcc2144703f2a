/* For algorithms that make a leaf of their own. */
#ifndef FLAG_LEAF_H
#define FLAG_LEAF_H

#include "core/call.h"

/* Runs a leaf on A where the strategy says, and leaves a numerical failure to FLAG_Status. */
FLAG_Error flag_submit_leaf(flag_call *call, FLAG_Obj A, flag_op op);

/* Notes that the device may have a failure to report, and gives the error of the call. */
FLAG_Error flag_expect_failure(const flag_call *call);

/* The same, and the message names a common eigenvalue unless another leaf may have failed. */
FLAG_Error flag_expect_singular_equation(const flag_call *call);

/* A whole factorization of the batch A as one leaf, which also starts the members' status anew. */
void flag_factor_batch(flag_call *call, FLAG_Obj A, flag_op op);

#endif
