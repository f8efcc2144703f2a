/* For the algorithms of the indefinite factorization. */
#ifndef FLAG_OPS_LDL_H
#define FLAG_OPS_LDL_H

#include "core/call.h"

/* Checks the operands, and gives the OP_LDL that factors the lower triangle of A. */
flag_op flag_ldl_op(flag_call *call, FLAG_Conj conj, FLAG_Pivoting pivoting, FLAG_Obj A, FLAG_Obj e,
                    FLAG_Obj p);

#endif
