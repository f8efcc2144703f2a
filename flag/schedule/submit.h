/* The one way from a checked call to a backend. */
#ifndef FLAG_SUBMIT_H
#define FLAG_SUBMIT_H

#include "core/call.h"

/* Queues the operation unless the call has failed or c is empty, and returns the call's outcome.
   An operand that the backend cannot reach, or an input that overlaps c, is replaced by a copy.
   A band that overlaps c fails the call. */
FLAG_Error flag_submit(flag_call *call, flag_op op);

/* Queues an element-wise operation that has c and alpha alone. */
FLAG_Error flag_submit_update(flag_call *call, flag_op_kind kind, flag_scalar alpha, flag_view c,
                              flag_region region);

/* Queues a reduction of a into the 1 x 1 object `result`, of a's real type. */
FLAG_Error flag_submit_norm(flag_call *call, flag_op_kind kind, flag_view a, FLAG_Obj result);

#endif
