/* Checks that wait for nothing and allocate nothing, and so serve in a graph too. Each leaves
   FLAG_ERROR_SINGULAR to FLAG_Status, with the index 0 for a number that is not finite. */
#ifndef FLAG_ALGORITHMS_FINITE_H
#define FLAG_ALGORITHMS_FINITE_H

#include "core/call.h"

/* That `region` of a dense A holds no NaN and no infinity. */
void flag_check_elements(flag_call *call, FLAG_Obj A, flag_region region);

/* That the diagonal of a factor F, which may be a band, is finite and holds no zero. */
void flag_check_factor(flag_call *call, FLAG_Obj F);

/* The same for a column that stands for that diagonal; and that it holds no zero and no NaN. */
void flag_check_divisors(flag_call *call, flag_view column, FLAG_Obj F);
void flag_check_nonzero(flag_call *call, flag_view column, FLAG_Obj F);

/* What keeps the failure of a result X from the factors F: F if it keeps any, and otherwise X. */
FLAG_Obj flag_keeper(FLAG_Obj F, FLAG_Obj X);

/* That a solution X from the factors F is finite. Any other NaN or infinity in F, or one in the
   right-hand sides, has spread to it. */
void flag_check_solution(flag_call *call, FLAG_Obj F, FLAG_Obj X);

/* The same for a view that tells of X. */
void flag_check_view(flag_call *call, flag_view v, FLAG_Obj F, FLAG_Obj X);

/* Whether there is cause to go on after a step on A with this outcome. In a batch, a numerical
   failure leaves the other members to serve. */
static inline bool flag_goes_on(FLAG_Obj A, FLAG_Error outcome)
{
    return outcome == FLAG_SUCCESS ||
           (FLAG_Obj_is_batch(A) && outcome >= FLAG_ERROR_NOT_POSITIVE_DEFINITE);
}

#endif
