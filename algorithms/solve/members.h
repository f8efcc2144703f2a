/* The solve in one call, for a batch. All members go the usual way together. The few for which that
   settles nothing are then solved as matrices. */
#ifndef FLAG_ALGORITHMS_SOLVE_MEMBERS_H
#define FLAG_ALGORITHMS_SOLVE_MEMBERS_H

#include "outcomes.h"

typedef FLAG_Error flag_solver(FLAG_Method method, FLAG_Refinement refinement, FLAG_Obj A,
                               FLAG_Obj B, FLAG_Obj X, FLAG_Report *report);

typedef struct flag_request {
    FLAG_Method method;
    FLAG_Refinement refinement;
    FLAG_Obj A, B, X;
    flag_solver *alone; /* for one matrix */
    bool is_mixed;
} flag_request;

/* For checked operands, within the caller's scope. The reports are as in flag_outcomes. */
void flag_solve_members(flag_call *call, flag_request request, FLAG_Report *each,
                        FLAG_Report *worst);

#endif
