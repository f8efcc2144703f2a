/* The growth of LU or LDL: the largest element of U, or the largest pivot, over the 1-norm of A. F
   holds the factors of LU, and may be a band. */
#ifndef FLAG_ALGORITHMS_GROWTH_H
#define FLAG_ALGORITHMS_GROWTH_H

#include "factor/system.h"

/* Only special matrices have more. */
#define FLAG_LARGE_GROWTH 8.0

/* It costs many digits. */
#define FLAG_HARMFUL_GROWTH 1024.0

/* Queues the search for that element. */
FLAG_Error flag_find_grown(flag_call *call, const flag_system *M, FLAG_Obj largest);

/* The growth for that quotient. It is 0 for a norm that is zero or not finite. */
double flag_growth(double quotient, double norm);

/* Both, for one matrix. Call it before the verdict on the factors, which growth may have spoiled.
 */
double flag_measure_growth(flag_call *call, const flag_system *M, double norm);

/* For asynchronous mode: harmful growth fails like the checks of finite.h. */
void flag_check_growth(flag_call *call, FLAG_Obj A, FLAG_Obj F);

#endif
