/* FLAG_Solve for one matrix, within the caller's scope. */
#ifndef FLAG_ALGORITHMS_SOLVE_H
#define FLAG_ALGORITHMS_SOLVE_H

#include "core/call.h"
#include "report.h"

/* Another way to solve A X = B. Unless it returns true, it leaves X and the findings alone. */
typedef bool flag_other_way(flag_call *call, FLAG_Method method, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X,
                            flag_findings *found);

/* With FLAG_REFINE, for checked operands. Before it warns, it tries the `other` way, unless that is
   NULL. */
flag_findings flag_solve_refined(flag_call *call, FLAG_Method method, FLAG_Obj A, FLAG_Obj B,
                                 FLAG_Obj X, bool reports, flag_other_way *other);

#endif
