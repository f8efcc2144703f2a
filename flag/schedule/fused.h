/* Queuing the fused steps of solvers. Each is one event of the trace, and does nothing once the
   call has failed. */
#ifndef FLAG_FUSED_H
#define FLAG_FUSED_H

#include "backend/accuracy.h"
#include "backend/cg.h"
#include "backend/factored.h"
#include "backend/simplex.h"
#include "backend/stepwise.h"
#include "core/call.h"

void flag_submit_simplex(flag_call *call, const flag_simplex_op *op);
void flag_submit_cg(flag_call *call, const flag_cg_op *op);
void flag_submit_accuracy(flag_call *call, const flag_accuracy_op *op);

/* Returns whether the backend takes the operation as one step. If not, it has done nothing. */
bool flag_submit_factored(flag_call *call, const flag_factored_op *op);

/* The first choice and then `steps` steps, whose two states take turns. */
void flag_submit_stepwise(flag_call *call, flag_stepwise_op op, FLAG_Dim steps);

/* An operation on the teaching kernels that FLAG_Set_CG_kernels has chosen, and that choice. */
void flag_submit_teaching(flag_call *call, flag_op op);
flag_cg_kernels flag_teaching_kernels(const flag_call *call);

#endif
