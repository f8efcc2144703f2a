/* One level of a recursive leaf: the first k columns of c are factored, the others brought up to
   date, and those factored in turn. `run` takes each of these operations. */
#ifndef FLAG_SPLIT_H
#define FLAG_SPLIT_H

#include "backend.h"

/* For OP_CHOL, OP_LU and OP_QR. */
FLAG_Error flag_split(flag_device *device, const flag_op *op, FLAG_Dim k, flag_kernel *run);

#endif
