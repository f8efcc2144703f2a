/* The operations of the reductions in one stage. */
#ifndef FLAG_OPS_REDUCE_H
#define FLAG_OPS_REDUCE_H

#include "core/call.h"

/* The checked operands of the first steps of a reduction: an OP_TO_TRIDIAGONAL for the lower
   triangle, an OP_TO_BIDIAGONAL for a matrix of any shape, and an OP_TO_HESSENBERG. */
flag_op flag_tridiag_steps(flag_call *call, FLAG_Obj A, FLAG_Obj t);
flag_op flag_bidiag_steps(flag_call *call, FLAG_Obj A, FLAG_Obj tu, FLAG_Obj tv);
flag_op flag_hess_steps(flag_call *call, FLAG_Obj A, FLAG_Obj t);

#endif
