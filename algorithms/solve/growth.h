/* The growth of LU: the largest element of U, over the 1-norm of A. F holds the factors, and may be
   a band. */
#ifndef FLAG_ALGORITHMS_GROWTH_H
#define FLAG_ALGORITHMS_GROWTH_H

#include "core/call.h"

/* Only special matrices have more. */
#define FLAG_LARGE_GROWTH 8.0

/* Call it before the verdict of LU, whose failure the growth may have caused. Gives 0 for a norm
   that is zero or not finite. */
double flag_measure_growth(flag_call *call, FLAG_Obj F, double norm);

/* For asynchronous mode: growth that costs many digits fails like the checks of finite.h. */
void flag_check_growth(flag_call *call, FLAG_Obj A, FLAG_Obj F);

#endif
